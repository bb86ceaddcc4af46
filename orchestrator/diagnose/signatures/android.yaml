android.ndk-config:
  title: The NDK or the SDK is missing, or not the one that the build wants
  advice: Install the version that it names, and point ANDROID_NDK_HOME and ANDROID_HOME at it; or choose an API level that this NDK has. Run configure again after a change.
  advice-if:
    - evidence: 'licen[cs]e'
      advice: Accept the licences with sdkmanager --licenses, as the user who builds.
    - evidence: '-linux-android(?:eabi)?-(?:ar|ranlib|strip|nm|as|ld|objcopy|gcc|g\+\+|clang)\b|No toolchains found in the NDK|toolchains/\S*-4\.9'
      advice: The NDK lost GCC in r18 and GNU binutils in r23. Use llvm-ar and the like, and a clang with the API level in its name; or update the tool that asks for the old names.
    - evidence: 'Expected directory at|not supported by Bazel|major revision of the Android NDK|get_ndk_api_level|platforms'
      advice: Bazel's built-in rule knows NDKs up to r21, the last with a platforms folder. Use that NDK, or a version of the project that has rules_android_ndk.
    - evidence: 'source\.properties'
      advice: That NDK's folder is incomplete. Delete it, and install that version again with sdkmanager.
    - evidence: 'No compatible library|but library'
      advice: A Prefab package was built for another STL or a higher API level. Pass -DANDROID_STL=c++_shared, or raise minSdk; the lines below say which.
    - evidence: 'ndk-build'
      advice: Put the NDK's folder on the PATH, or call ndk-build by its full path. On Windows it is ndk-build.cmd.
  rank: 59
  exits: true
  recovered-by: ['{{built}}']
  patterns:
    - '\[CXX1(?:10[0-5]|110|300)\]|No version of NDK matched the requested version|NDK (?:is )?not (?:configured|installed|found)'
    - 'NDK at \S+ did not have a source\.properties|which disagrees with android\.ndkVersion|No toolchains found in the NDK toolchains folder'
    - 'Either the (?:path attribute of android_[ns]dk_repository|ANDROID_(?:NDK_)?HOME environment variable)'
    - 'no such (?:target|package) ''[^'']*(?:android[ns]dk|external:android/)|Repository ''@+android[ns]dk'' is not defined'
    - 'Unable to read the Android [NS]DK at|Expected directory at \S*(?:ndk|platforms)\S* but it is not a directory|while fetching @*android[ns]dk|fetch of repository ''android[ns]dk'
    - 'The path \S+ or its child file "source\.properties" does not exist|Android SDK api level \d+ was requested but it is not installed|Bazel requires Android build tools version|No android_sdk_repository rule'
    - '\b(?:ANDROID_NDK(?:_HOME|_ROOT|_PATH)?|NDK_(?:HOME|ROOT)|ANDROID_(?:HOME|SDK_ROOT|SDK_HOME))\b''?:? (?:environment variable |env var )?(?:is |was )?(?:not (?:set|defined|found)|undefined|must be set|unbound variable|does not exist)'
    - '(?:Could not|Cannot|Can''t|Failed to|Unable to) (?:find|locate|detect) (?:the |a |an |any |neither )?(?:valid )?(?:Android )?NDK\b'
    - 'Android: Neither the NDK or a standalone toolchain was found|Android: The API (?:specified|level) .* (?:is not supported|does not exist)'
    - 'Invalid Android (?:NDK revision|ABI|STL|platform)|Could not find toolchain file: \S*android\.toolchain\.cmake|is above the maximum supported version|Android NDK: (?:APP_STL .* no longer supported|The \S+ ABI is no longer supported)'
    - 'ABIs? \[[^\]]*\] (?:are|is) not supported for platform|Platform version \d+ is unsupported by this NDK'
    - 'SDK location not found|Failed to install the following (?:Android )?SDK (?:packages|components)|You have not accepted the license agreements|Failed to find (?:Build Tools revision|target with hash string)'
    - '(?:ndk-build|-linux-android(?:eabi)?\d*-[\w+.-]+): (?:command not found|not found|No such file)'
    - '(?:execvp\(|Cannot run program ")\S*(?:androidndk|/ndk)\S*.*No such file'
    # Tools that the NDK has moved or dropped.
    - '(?:Failed to find tool\. Is |failed to find tool |error: linker |starting process ''command |Could not start |Cannot run program |No such file or directory: )["'']\S*(?:-linux-android|ndk-build|/ndk/|android-ndk|ndk-bundle)'
    - '(?:-linux-android(?:eabi)?\d*-|ndk-build|/toolchains/llvm/prebuilt/)\S* is not (?:recognized as|a full path to an existing)'
    - 'Unknown host CPU architecture: |Android NDK: (?:Could not find application project|Host ''\w+'' tool|Your APP_BUILD_SCRIPT|Invalid )|^NDK is missing a "platforms"|No valid Android SDK|Unable to locate Android SDK'
    - '(?:^|\.mk:\d+: )Android NDK: (?:ERROR|\S+:\w+: LOCAL_|Module \S+ depends on undefined|Trying to define local module|NDK Application .* targets unknown ABI|Cannot find module)'
    - 'Installed Build Tools revision \S+ is corrupted|Failed to find Platform SDK with path|Could not find compile target android-|not using a supported native build system|NDK integration is deprecated|Requested NDK version .* did not match|Android SDK not found|Please set ANDROID_(?:NDK|HOME|SDK)'
    - '(?:must set|please set|need to set|must define|please define|please specify|must specify) (?:the )?(?:env(?:ironment)? )?(?:var(?:iable)? )?\W?(?:ANDROID_NDK|NDK_ROOT|NDK_HOME|ANDROID_HOME|ANDROID_SDK)|NDK (?:path |directory |root )?(?:does not exist|was not found|is invalid)|cmdline-tools component is missing'
    # CMake's own support for Android, and the scripts of python-for-android.
    - '^Android: (?:Unknown|The|No|CMAKE_|STL|Neither|Invalid)\b.*(?:CMAKE_|ANDROID_|NDK|toolchain|ABI)|Aidl not found, please install|Requested API target \d+ is not available'
    - '^ERROR: Failed to create toolchain'
    - 'could not exec the linker ''\S*(?:-linux-android|/ndk/)'
    - '^Android NDK: \S+: Cannot find module with tag'
    - '(?:build-tools|platform-tools|cmdline-tools)/\S+: (?:No such file|not found)'
    - '^process_begin: CreateProcess\(NULL, \S*(?:android-ndk|/ndk/|ndk-bundle|-linux-android)'
    - 'No compatible library (?:was )?found (?:for |\[)//|User is using a static STL but|User requested no STL but|User has minSdkVersion \d+ but library was built for'
    - '\bNDK r?\d[\w.]* (?:is |was )?not (?:found|installed)|failed to strip debug symbols from native libraries'
    - '\bno NDK \S+ on \$PATH|\$ANDROID_NDK\w* is not defined'
    - 'SDK Build Tools revision \S+ is too low|The SDK directory ''[^'']*'' does not exist|contain different paths to the SDK|Could not determine SDK root|No Android SDK found|This build requires an Android SDK'
    - 'as the license is not accepted|Failed to find package ''(?:ndk|platforms|build-tools|system-images|cmake);|\b(?:sdkmanager|avdmanager|aapt2?|zipalign|apksigner): (?:command )?not found'
    - 'failed to load include path \S*android\.jar|Unversioned target triples are not supported|Failed to read source\.properties|ANDROID_\w+ is set to invalid value|Android native API level\b.*(?:is not supported|Probably you have)'
    - 'Android SDK has no platforms installed|Android platform ''\S+'' does not exist in SDK|Please install Android target|^Invalid platform name: android-|No compiler for \w+ was found in the NDK'
    - 'You need the NDK ?r?\d+\w* or later|failed to run ndk-build'
  leads-to: ['in get_ndk_api_level', '^> java\.lang\.NullPointerException \(no error message\)']
  hints:
    - 'The NDK version in \S+ is \d+, which is not supported by Bazel|The major revision of the Android NDK referenced by'
    - 'in get_ndk_api_level'
    - 'error when building with ndkBuild'
    - 'Android NDK: Aborting'
    - 'depend on a different Android NDK version'
  unless:
    - 'LOCAL_SRC_FILES points to a missing file'
    - 'SDK directory is not writ'
  matches:
    - '[CXX1101] NDK at /sdk/ndk/25.1 did not have a source.properties file'
    - "ERROR: no such package '@androidndk//': Unable to read the Android NDK at /ndk, the path may be invalid."
    - 'build.sh: line 4: ANDROID_NDK_HOME: unbound variable'
    - 'No compatible library found for //seal/seal. Rejected the following libraries:'
    - 'Error in fail: Either the ANDROID_NDK_HOME environment variable or the path attribute of android_ndk_repository must be set.'
    - 'Bazel requires Android build tools version 30.0.0 or newer, 28.0.3 was provided'
    - 'error: Could not find any NDK.'
    - 'Android: Neither the NDK or a standalone toolchain was found.'
    - 'Invalid Android ABI: armeabi-v8a.'
    - '> [CXX1201] ABIs [armeabi] are not supported for platform. Supported ABIs are [arm64-v8a, armeabi-v7a, x86, x86_64].'
    - '> Failed to find target with hash string ''android-34'' in: /opt/android-sdk'
    - 'ERROR: Unknown host CPU architecture: arm64'
    - 'Android NDK: NDK Application ''local'' targets unknown ABI(s): arm64'
    - '> Failed to find Platform SDK with path: platforms;android-35'
    - '$ANDROID_NDK_HOME=/opt/ndk is invalid at (eval 10) line 36.'
    - 'Android NDK: jni/Android.mk: Cannot find module with tag ''cocos'' in import path'
    - 'Release app bundle failed to strip debug symbols from native libraries.'
    - 'no NDK aarch64-linux-android-gcc on $PATH at (eval 10) line 124.'
    - 'Error: Could not determine SDK root.'
    - 'Skipping following packages as the license is not accepted:'
    - 'error: failed to load include path /sdk/platforms/android-35/android.jar.'
    - 'You need the NDKr23c or later'
  misses: ['NDK is missing a "platforms" directory.', 'WARNING: The NDK version in /ndk is 25, which is not supported by Bazel']

android.install-failed:
  title: The device refused to install the app
  advice: The code says why. NO_MATCHING_ABIS asks for the device's ABI, OLDER_SDK for a lower minSdk, UPDATE_INCOMPATIBLE for an uninstall first.
  advice-if:
    - code: 'NO_MATCHING_ABIS'
      advice: The app has no libraries for this device's processor. Add its ABI, or use an emulator of one that the app has; matrix inspect app.apk lists them.
    - evidence: 'Failed to extract native libraries, res=-2'
      advice: Uncompressed libraries must be aligned to pages within the APK. Run zipalign -P 16 4 before signing, and check with matrix inspect app.apk.
  rank: 59
  exits: true
  recovered-by: ['^(?-i:Success)$|^Installed on \d+ devices?']
  patterns:
    - '(?-i:\b(?P<code>INSTALL_(?:PARSE_)?FAILED_[A-Z_]+))'
    - '^Failure \[-\d+: Failed parse during installPackage|minSdkVersion \[\d+\] > deviceApiLevel|app doesn''t support ABI architectures of the device|IncompatibleCpuAbiException'
    - 'Unable to find instrumentation (?:info|target package) for'
  hints:
    - 'adb(?:\.exe)?: failed to install |Failed to install APK|com\.android\.ddmlib\.InstallException|Requested internal only, but not enough space'
    - 'Installation failed due to|Installation did not succeed|The application could not be installed'
    - 'Failed to install on any devices|Installation of the app failed|Error while Installing APK'
  matches:
    - 'adb: failed to install demo.apk: Failure [INSTALL_FAILED_NO_MATCHING_ABIS: Failed to extract native libraries, res=-113]'
    - 'Skipping device ''Pixel_4(AVD)'' for ''app:debug'': minSdkVersion [26] > deviceApiLevel [24]'
  misses: ["Failure [INSTALL_FAILED_UPDATE_INCOMPATIBLE]\nPerforming Streamed Install\nSuccess", 'Failure [DELETE_FAILED_INTERNAL_ERROR]']

android.duplicate-library:
  title: Two archives ship the same library
  advice: Ship it once, and build everything that needs it against that version.
  rank: 58
  exits: true
  patterns:
    - '(?:files found with path|found with OS independent path) ''lib/[^/]+/(?P<library>[^'']+)'''
    - '(?P<library>[^\s/\\]+\.so): (?:Error: )?Duplicate resources'
    - '(?:Duplicate files copied in APK |already contains entry ''|contain the same native library '')lib/[^/]+/(?P<library>[^\s'']+)|Found plugins with same names and architectures'
  matches:
    - '2 files found with path ''lib/x86_64/libc++_shared.so'' from inputs:'
    - '> Multiple modules [base, feature] contain the same native library ''lib/arm64-v8a/libfoo.so'''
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

android.manifest-merge:
  title: The manifests of the app and its libraries can't be merged
  advice: Make the values agree, or override the library's with tools:replace in the app's manifest. The merger's report is in build/outputs/logs.
  advice-if:
    - evidence: 'cannot be smaller than version'
      advice: Raise minSdk to the library's, or use an older release of it. With tools:overrideLibrary it builds, but may not load; matrix inspect app.apk checks that.
    - evidence: 'Namespace .* (?:is )?used in'
      advice: Two libraries have one namespace, which newer Android plug-ins refuse. Update them; for TensorFlow Lite, change to LiteRT.
    - evidence: 'android:exported'
      advice: From targetSdk 31 on, each component with an intent filter needs android:exported. Add it, or update the library that declares the component.
  rank: 57
  exits: true
  recovered-by: ['{{built}}']
  patterns:
    - 'Manifest merger failed ?: \S|uses-sdk:minSdkVersion \d+ cannot be smaller than version|android:exported needs to be explicitly specified'
    - 'Incorrect package="[^"]*" found in source AndroidManifest|requires a placeholder substitution but no value|ManifestMerger2\$MergeFailureException|tools:replace specified at line|Unable to merge android manifests'
  hints:
    - 'Manifest merger failed|Namespace ''[^'']+'' (?:is )?used in(?: multiple modules|:)'
  misses:
    - '> Task :app:processDebugManifest'
  matches:
    - '> Manifest merger failed : uses-sdk:minSdkVersion 19 cannot be smaller than version 21 declared in library [a:b:1]'
    - 'tools:replace specified at line:12 for attribute android:label, but no new value specified'

android.shrinker-failed:
  title: R8, D8 or ProGuard failed
  advice: If the line names a rules file, correct that rule. Otherwise a library is likely newer than this R8 can read, so update the Android Gradle plug-in.
  advice-if:
    - evidence: 'single dex file|dex file cannot exceed 64K'
      advice: The app has over 65,536 methods. Raise minSdk to 21, or set multiDexEnabled.
    - evidence: 'only supported starting with Android'
      advice: Set sourceCompatibility and targetCompatibility to 1.8 or later, or raise minSdk to the level that it names.
  rank: 37
  exits: true
  recovered-by: ['{{built}}']
  patterns:
    - '^(?:ERROR|Error): ?(?:\S.*: )?(?:R8|D8): |^(?:R8|D8): (?:java\.|com\.android|Error|Unsupported|Type )|com\.android\.tools\.r8\.(?:errors|internal|utils)\.\w+: '
    - 'Cannot fit requested classes in a single dex file|references in a \.dex file cannot exceed 64K|are only supported starting with Android [NO]|proguard\.ParseException'
    - 'Cannot fit requested classes in the main-dex file|com\.android\.dex\.DexIndexOverflowException|The output jar is empty|^trouble processing "'
  hints:
    - 'com\.android\.tools\.r8\.CompilationFailedException|Compilation failed to complete|Please correct the above warnings first|Error while (?:dexing|merging dex archives)|Unable to merge dex'
    - 'The shrinker may have failed to optimize|Unexpected error while (?:evaluating instruction|performing partial evaluation)'
  misses:
    - 'WARNING: R8: Invalid stack map table at instruction 9'
  matches:
    - 'ERROR: /app/proguard-rules.pro:4:1: R8: Expected char ''-'''
    - 'D8: Invoke-customs are only supported starting with Android O (--min-api 26)'
    - 'trouble processing "java/lang/Object.class":'

android.library-storage:
  title: The app stores a library in a way that devices can't use
  advice: Build with Android Gradle Plugin 8.5.1 or later, or run zipalign -P 16 before signing. Or set useLegacyPackaging, which compresses the libraries.

android.debug-info:
  title: The libraries carry debug information
  advice: Publish them stripped, with llvm-strip --strip-unneeded, and keep these copies for symbolizing crashes.
