fetch.checksum:
  title: A download has other bytes than its checksum says
  advice: Find out why the file changed before you update the checksum.
  rank: 52
  exits: true
  recovered-by: ['{{built}}', '^\S+: OK$']
  patterns:
    - 'Checksum was \S+ but wanted|computed checksums? did NOT match|DO NOT MATCH THE HASHES'
    - '\b(?:hash(?: sum)?|checksum|sha-?(?:1|256|512)(?:sum)?(?: digest| hash| checksum)?|md5(?:sum)?|digest) (?:mismatch|verification failed|(?:does|did) ?n[o'']t match|check failed|validation failed)'
    - 'does not match expected value|ChecksumMismatchError|integrity checksum failed|\bEINTEGRITY\b|Verification of Gradle distribution failed|Dependency verification failed for'
    - 'filesystem layer verification failed|unexpected commit digest|checksum for \S+ (?:changed|did not match)|failed to verify the checksum|did not pass the validity check'
    - 'File has unexpected size \(\d+ != |does not have (?:the )?expected hash|had an unexpected hash|Expected digest ''\S+'' does not match received|is not available: NO_PUBKEY|signatures were invalid: (?:EXP|BAD)'
  hints: ['^\S+\.(?:gz|tgz|xz|bz2|zst|zip|tar|jar|whl|deb): (?-i:FAILED)$']
  matches:
    - 'sha256sum: WARNING: 1 computed checksum did NOT match'
    - 'Error in download_and_extract: Error downloading [https://a.example/x.zip] to /x.zip: Checksum was 0a but wanted 1b'
    - 'CMake Error at demo.cmake:3 (file): file DOWNLOAD HASH mismatch'
    - 'npm ERR! code EINTEGRITY'
    - '==> ERROR: One or more files did not pass the validity check!'
    - 'java.io.IOException: Output download failed: Expected digest ''a9f3/2231'' does not match received digest ''e3b0/0''.'
  misses: ['demo.tar.gz: OK']

fetch.not-found:
  title: A download or package doesn't exist
  advice: Check the address and the version, or add a mirror.
  advice-if:
    - context: 'jcenter|bintray'
      advice: JCenter has closed. Use mavenCentral(), and a version that was published there.
    - package: '^[\w.-]+:[\w.-]+:'
      advice: Check the name and the version, and that the build lists the repository that has them, such as google() or mavenCentral().
  rank: 49
  exits: true
  recovered-by: ['{{built}}', '{{downloaded}}', '\btrying (?:the )?(?:next|another|mirror)|\bfall(?:ing)? back (?:to|on)\b']
  patterns:
    - '{{http-status}}4(?:04|10)\b'
    - 'Failed to fetch \S+ +404|\b404 Client Error|404:? \(?Not Found\)? (?:for|-) |npm (?:ERR!|error) (?:code E404|404 )'
    - 'fatal: (?:repository ''[^'']+'' (?:not found|does not exist)|Remote branch \S+ not found|couldn''t find remote ref|reference is not a tree|remote error: upload-pack: not our ref)|Repository not found\.'
    - 'Server does not allow request for unadvertised object|but it did not contain [0-9a-f]{40}'
    - 'E: (?:Unable to locate package |Package ''|Version ''[^'']+'' for '')(?P<package>[^\s'']+)|No candidates were found for|does not have a Release file'
    - 'PackagesNotFoundError|No match for argument: (?P<package>\S+)|Failed to find package ''(?P<package>[^'']+)'
    - 'Could not find (?:artifact )?(?P<package>[\w.-]+:[\w.-]+:[\w.+:-]*\w)|java\.io\.FileNotFoundException: https?://'
    - 'module (?:(?P<package>\S+) )?not found in registries'
    - 'Could not find ["''](?P<package>[\w.-]+:[\w.-]+:[^\s"'']+)["'']|Could not find any (?:matches for|version that matches) (?P<package>[^\s]*[^\s.])|Could not find .+\.(?:aar|jar) \((?P<package>[^)]+)\)|Plugin \[id: ''(?P<package>[^'']+)''.* was not found in any of'
    - 'nothing provides (?:requested )?\(?(?P<package>\S+)|No matching package to install: |error: target not found: (?P<package>\S+)|Depends: (?P<package>\S+) .*but it is not installable|Unable to find a specification for|could not find compatible versions for pod'
    - 'Depends: (?P<package>\S+) .*but (?:it is not going to be|\S+ is to be) installed|version solving failed|no matching package named|No matching version found for (?P<package>\S+)'
    - 'Unable to find a match: (?P<package>\S+)|failed to select a version for|error NU110[123]: |Unable to find ''(?P<package>[^'']+)'' in remotes'
    - 'Could not find all required packages|target not found: |error: while looking for (?P<package>[\w-]+):|The following packages have unmet dependencies|: Depends: (?P<package>\S+) \(.*\) but |Unable to find \S+ in remotes|ERROR: Package \S+ not resolved|Missing prebuilt package for|Nothing (?:R)?PROVIDES|undefined variable .* at /nix/|ResolvePackageNotFound|Could not solve for environment specs|Encountered problems while solving'
    - 'Artifact ''\S+ \((?P<package>[^)]+)\)'' not found'
    - 'Cannot find a version of ''(?P<package>[^'']+)'' that satisfies|unable to select packages:|No provider of ''(?P<package>[^'']+)'' found|All fetchers failed|concretization failed for|Object does not exist on the server|badResponseStatusCode\(404|Could not locate file: "https?:|binaries not available for target|Unsupported platform for (?P<package>\S+@\S+):'
  hints:
    - '\b404(?:: | |  )Not Found'
    - 'Failed to resolve: (?P<package>\S+)|^E: Unable to correct problems|^E: Unmet dependencies'
    - '^(?:> )?Could not resolve (?P<package>[\w.-]+:[\w.-]+:\S*\w)|No cached version (?:of \S+ )?available for offline mode|pathspec ''[^'']+'' did not match'
    - 'Tried to download\(404\)|response status 404'
    - 'Could not find (?P<package>[\w.-]+:[\w.-]+:\+)'
    - 'Unable to resolve dependency for ''[^'']*'': Could not (?:download|resolve|find)'
    - 'Error while fetching artifact with coursier'
  matches:
    - 'curl: (22) The requested URL returned error: 404'
    - 'E: Unable to locate package g++-3'
    - '> Could not find org.example:demo:9.9.'
    - 'fatal: reference is not a tree: 9b1c2e44'
    - '> Could not find any matches for org.webkit:android-jsc:+ as no versions of org.webkit:android-jsc are available.'
    - 'error: target not found: rocm-hip-sdk'
    - 'Because app depends on tflite_flutter ^9.0.0 which doesn''t match any versions, version solving failed.'
    - 'Error: Unable to find a match: devtoolset-9-gcc'
    - 'ERROR: unable to select packages:'
  misses:
    - 'WARNING: Download from https://mirror.example/a.zip failed: GET returned 404 Not Found'
    - "curl: (22) The requested URL returned error: 404\ntrying the next mirror"

fetch.corrupt-archive:
  title: An archive can't be unpacked
  advice: Delete it and fetch it again. If that doesn't help, look into it with file or head; it may be an error page or a Git LFS pointer.
  rank: 31
  exits: true
  patterns:
    - 'Input is not in the \.gz format|Error on ZipFile unknown archive|Invalid or corrupt jarfile|Could not expand ZIP|uses unknown compression for member|FATAL: corrupt installation|Failed to open ''[^'']*'' as a zip file|loose object \S+ .*is corrupt|CondaVerificationError'
  misses:
    - 'inflating: docs/corrupt-jarfile.md'
  matches:
    - 'FATAL: Failed to open ''/proc/self/exe'' as a zip file: (error: 9): Bad file descriptor'
