build.missing-file:
  title: A file that the step needs is not there
  advice: Check the path from the folder in which the command runs, and whether an earlier step should have made the file. For a checkout, run git submodule update --init --recursive.
  rank: 31
  exits: true
  recovered-by: ['{{built}}']
  patterns:
    - 'No rule to make target ''(?P<file>[^'']*[./][^'']*)''|''(?P<file>[^'']+)'', needed by .*missing and no known rule to make it|No targets specified and no makefile found|ninja: error: loading ''(?P<file>[^'']+)'''
    - '(?:cc1\w*: fatal|(?:gcc|g\+\+|\bcc|c\+\+)\S*:) error: (?P<file>\S+): No such file or directory|error: no such file or directory: ''(?P<file>[^'']+)|Cannot open source file: ''(?P<file>[^'']+)'
    - 'error: (?:Bad (?:file|source): |File )(?P<file>\S+): No such file|specifies (?:file|directory) ''(?P<file>[^'']+)'' which doesn''t exist|Build input files? cannot be found|can''t open file ''(?P<file>[^'']+)'': \[Errno 2\]'
    - 'LOCAL_SRC_FILES points to a missing file|Keystore file ''?(?P<file>[^\s'']+)''? not found'
    - 'Unable to resolve (?:module |")(?P<file>[^\s"]+)"? from|looks like a filename, but the file|Could not open requirements file|Unable to load asset: "?(?P<file>[^\s"]*)|No file or variants found for asset'
    - 'error: unable to open output file ''(?P<file>[^'']+)'': ''No such file'
    - '^None of these files exist:'
    - '\[CXX1400\] '
    - 'does not contain a Gradle build|Unable to access jarfile (?P<file>\S+)|Remote object doesn''t exist|remote object ''(?P<file>[^'']+)'' does not exist'
    - 'error U1073: |error MSB1009: |failed to (?:compute cache key|calculate checksum).*: not found|Neither ''setup\.py'' nor ''pyproject\.toml'' found|bitcode module not found at (?P<file>\S+)|libdevice not found at (?P<file>\S+)|Prefix "[^"]+" was given, but not found in the archive'
  hints:
    - '(?:cannot (?:stat|access|open)|FileNotFoundError: \[Errno 2\] No such file or directory:) ''(?P<file>[^'']+)|java\.io\.FileNotFoundException: (?P<file>[\w./-]+)(?:$| \(No such|: open failed: ENOENT)'
    - '^\S+: (?:line \d+: )?(?:cd: )?(?P<file>\S+): (?:Cannot open: )?No such file or directory$'
    - 'ENOENT: no such file or directory|The system cannot find the (?:file|path) specified|(?:Error|Exception): .*\b(?:file|directory|path)\b.* (?:does not|doesn''t) exist|Error: Cannot find module '''
    - '(?:failed to|unable to|could ?n[o'']t|can ?not|can''t) (?:open|find|read|locate) (?:the )?(?:(?:input|model|config) )?(?:file:? ["'']?|["''])(?P<file>[^\s"'']*[/.][^\s"'']+)|No rule to make target|System\.IO\.(?:File|Directory)NotFoundException|PathNotFoundException'
    - '^\W*(?:\S+ ){0,4}\S*(?:error|fatal|Exception)\S*:? .*(?:No such file or directory|\bfile not found|/\S+ does not exist)|(?:model|file) \S*[/.]\w\S* does not exist'
    - 'fatal: not a git repository|^fopen \S+ fail|error MSB3030: |no rule to make target'
    - ': cd: can''t cd to (?P<file>\S+)'
    - '系统找不到指定的(?:文件|路径)'
    - '{{no-such-file-translated}}'
    - '^\S+\.cc:\d+: "\w+\(.*\)": No such file or directory'
  misses:
    - 'rm: cannot remove ''stale.o'': No such file or directory'
  unless:
    - 'shared object|dlopen|\.bzl''|unix://|\.sock\b|base\.dm'''
    - 'Activity class \{'
  matches:
    - 'make: *** No rule to make target ''ops/gather.c'', needed by ''gather.o''.  Stop.'
    - 'clang: error: no such file or directory: ''gather.c'''
    - '> Keystore file ''/app/release.jks'' not found for signing config ''release''.'
    - 'No file or variants found for asset: assets/labels.txt.'
    - '> [CXX1400] Gradle project cmake.path is /app/src/main/cpp/CMakeLists.txt but that file doesn''t exist'
    - 'Directory ''/src'' does not contain a Gradle build.'
    - 'MSBUILD : error MSB1009: Project file does not exist.'

build.patch-failed:
  title: A patch doesn't apply
  advice: Check that the source is the version that the patch was written for, that it is not patched already, and that git has not changed its line endings.
  rank: 37
  exits: true
  recovered-by: ['{{built}}']
  patterns:
    - '^Hunk #\d+ FAILED at|error: patch failed: (?P<file>[^\s:]+)|: patch does not apply|can''t find file to patch|Error applying patch '
    - '\d+ out of \d+ hunks? FAILED'
    - 'Reversed \(or previously applied\) patch detected|Only garbage was found in the patch|corrupt patch at line \d|malformed patch at line \d'
  misses:
    - 'Hunk #1 succeeded at 14 (offset 2 lines).'
  matches:
    - 'error: patch failed: src/ops.cc:12'
    - 'error: corrupt patch at line 31'

build.permission-denied:
  title: The step may not use a file
  advice: Check who owns the path and its folder; a container that ran as root may have left it. A script needs chmod +x, and a folder that is not mounted noexec.
  rank: 31
  exits: true
  recovered-by: ['{{built}}']
  hints:
    - '权限不够|拒绝访问'
  patterns:
    - '(?:error|{{linker}}): .*: Permission denied$'
    - 'failed: ?system error number 13\b'
    - 'exec failed for \S+: Permission denied'
    - 'detected dubious ownership in repository|adbd cannot run as root|^run-as: package (?:\S+ is )?not debuggable|running scripts is disabled on this system|^sudo: a (?:terminal|password) is required|SDK directory is not writ|error LNK1168: '
    - '^(?:mkdir|touch|cp|mv|ln|rm|install): cannot \w+ .*: Permission denied$'
  misses:
    - "ls: cannot open directory: Permission denied\nBUILD SUCCESSFUL"
  matches:
    - 'cc: error: a.c: Permission denied'
    - 'adbd cannot run as root in production builds'
    - 'mkdir: cannot create directory ''/out'': Permission denied'
