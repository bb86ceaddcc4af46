android.duplicate-library:
  title: Two archives ship the same library
  advice: Ship it once, and build everything that needs it against that version.
  rank: 58
  patterns: ["(?:files found with path|found with OS independent path) 'lib/[^/]+/(?P<library>[^']+)'"]
  matches: ["2 files found with path 'lib/x86_64/libc++_shared.so' from inputs:"]
  misses: ["2 files found with path 'META-INF/LICENSE' from inputs:"]

android.uneven-abis:
  title: The ABIs hold different libraries
  advice: A device installs one ABI's libraries only. That is harmless if nothing loads this one there.

android.no-libraries:
  title: The archive has no native libraries
  advice: If it should have some, they belong in jni/ABI/ of an AAR, or lib/ABI/ of an APK.

android.no-manifest:
  title: The archive has no manifest
  advice: Android's build tools require one, and its minSdk says which devices to check for.
