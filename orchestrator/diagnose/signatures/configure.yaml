configure.cmake:
  title: CMake could not configure the project
  advice: Install the package or tool that it names, or point to it with CMAKE_PREFIX_PATH. Delete CMakeCache.txt after changing compilers.
  advice-if:
    - evidence: 'provided by|Could NOT find|Could not find a configuration file'
      advice: Install that package with its development files, or add its prefix to CMAKE_PREFIX_PATH. ROCm's packages are under /opt/rocm.
    - evidence: 'Compatibility with CMake < 3\.5'
      advice: CMake 4 refuses projects that ask for less than 3.5. Pass -DCMAKE_POLICY_VERSION_MINIMUM=3.5, or use CMake 3.
    - evidence: 'or higher is required'
      advice: Install a newer CMake, for example with pip install cmake.
    - evidence: 'is not able to compile|- broken'
      advice: The compiler fails on a trivial program. Its own error is below, and in CMakeFiles/CMakeConfigureLog.yaml.
  rank: 35
  exits: true
  headings: ['CMake Error (?:at|in) .*:$']
  patterns:
    - 'CMake Error(?::| at | in )'
    - '^-- Check for working \w+ compiler: .* -+ broken$|^Error: invalid value for <package_path>|\[CXX12\d\d\] '
  hints:
    - '^-- Configuring incomplete, errors occurred'
    - '\[CXX14(?:05|29)\]'
    - '^Could NOT find \S+ \(missing|Could not find a package configuration file provided by|No CMAKE_\w+_COMPILER could be found|is not able to compile a simple test program|but they are set to NOTFOUND|Cannot find source file|but the target was not found'
    - 'in CMAKE_MODULE_PATH this project has'
    - 'CMake [\d.]+ or higher is required'
    - 'language not currently supported by "|Could not create named generator|does not match the generator used previously'
    - '^Error: could not load cache'
  unless:
    - 'CMake Error at \S+_generated_\S+\.cmake'
  matches:
    - "CMake Error at CMakeLists.txt:7 (find_package):\n  Could not find a package configuration file provided by \"Demo\""
    - 'CMake Error: CMAKE_CXX_COMPILER not set, after EnableLanguage'
  misses: ['-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)', 'CMake Warning at CMakeLists.txt:7 (find_package):']

configure.script:
  title: A configure script or Meson could not set the project up
  advice: Install what it names. config.log or meson-log.txt has the test that failed.
  rank: 35
  exits: true
  patterns:
    - '(?:^|\.\.\. )configure: error: (?:[^i]|i[^n]|in[^ ])'
    - 'meson\.build:\d+:\d+: ERROR: '
    - '^configure\.ac:\d+: error: |^ERROR: .* not found using pkg-config|^C compiler test failed|is unable to create an executable file|^(?:autoreconf|aclocal|automake|libtoolize): (?:error: |\S+ failed)|Unable to invoke compiler: '
    - '^(?:C|C\+\+) compiler cannot create executables|^(?:checking .*\.\.\. )?Invalid configuration ''\S+'': '
    - '^\S*Makefile\.am(?::\d+)?: error: '
    - '^ERROR at //\S+\.gni?:\d+:\d+: '
    - '^\S*configure: line \d+: syntax error near|^libtool: Version mismatch error|^config\.status: error: |^configure\.ac: error: |Neither directory contains a build file meson|Build data file ''[^'']+'' references functions'
  hints:
    - 'was not found in the pkg-config search path|^No package ''[^'']+'' found'
    - '^build \[ERROR\] - |\.UserInputError: Invalid \w+ setting|''settings\.[\w.]+'' value(?: not defined|\.$)|ConanInvalidConfiguration'
  unless:
    - 'android_[ns]dk'
  matches:
    - 'configure: error: zlib is required'
    - 'meson.build:4:0: ERROR: Dependency "zlib" not found'
    - 'ERROR: libx264 not found using pkg-config'
    - 'libtool: Version mismatch error.  This is libtool 2.4.6, but the'
    - 'checking whether we are cross compiling... configure: error: cannot run C programs'
  misses: ['configure: WARNING: zlib was not found']

configure.tool-missing:
  title: A program that the build calls is not there
  advice: Install it in the builder's image, or put its folder on the PATH.
  advice-if:
    - evidence: '\\r''|\^M'
      advice: The script has Windows line endings. Check it out with core.autocrlf=false, or run dos2unix on it.
    - evidence: 'ROCm device library'
      advice: Install rocm-device-libs, or point --rocm-path or HIP_DEVICE_LIB_PATH at the ROCm that has it.
    - tool: '^(?:\[\[|source|pushd|popd|shopt|function)$'
      advice: The script is written for bash, and was run by sh. Run it with bash.
  rank: 34
  exits: true
  recovered-by: ['{{built}}', '{{downloaded}}', '\(ignored\)$']
  patterns:
    - '(?:^|: )(?:\S*/)?(?P<tool>[\w.+-]+): command not found\b|^\S*sh: (?:\S+: )?\d+: (?:\S+: )?(?:\S*/)?(?P<tool>[\w.+\[-]+): not found$|^zsh:(?:\d+:)? command not found: (?P<tool>\S+)'
    - '^(?:\S*make(?:\[\d+\])?|\S*env|xargs|sudo): ''?(?:\S*/)?(?P<tool>[\w.+-]+)''?: No such file or directory$|: (?:\S*/)?(?P<tool>[\w.+-]+): bad interpreter'
    - '''(?P<tool>[^'']+)'' is not recognized as (?:an internal or external command|(?:the|a) name of a cmdlet)|"(?P<tool>[^"]+)": executable file not found in'
    - 'A problem occurred starting process ''command ''(?P<tool>[^'']+)|Cannot run program "(?P<tool>[^"]+)".*error=2,|execvp\((?P<tool>[^,]+), .*No such file'
    - 'error trying to exec ''(?P<tool>[^'']+)|cannot execute ''(?P<tool>[^'']+)'': (?:execvp|posix_spawnp)|failed to find tool(?:\. Is)? ["''](?P<tool>[^"'']+)|error: linker ''(?P<tool>[^'']+)'' not found'
    - '\[CXX141[68]\]|CMake ''[\d.]+'' was not found in|(?P<tool>CMake|Ninja|swig|protoc|bazel) (?:must be installed|is required to (?:build|load))|Cannot find (?P<tool>bazel)\. Please install|unable to execute ''(?P<tool>[^'']+)'': No such file'
    - '\\r'': (?:command not found|No such file)|CreateProcessW\(.*cannot find the file|CreateProcess error=2,|Microsoft Visual C\+\+ [\d.]+ (?:or greater )?is required|error MSB8020: |xcrun: error: (?:unable to find|invalid active|SDK)'
    - 'cannot find (?:ROCm device library|HIP runtime|CUDA installation|libdevice for)|(?:CUDA|ROCM)_HOME environment variable is not set|No such file or directory: ''(?:\S*/)?(?P<tool>cmake|ninja|make|git|bazel|nvcc|hipcc|hipconfig|rocminfo|rocm-smi|adb|java|patchelf|gcc|g\+\+|clang\S*|protoc|swig|flatc)''|^Command ''(?P<tool>[^'']+)'' not found, (?:but|did)'
    - 'Can''t exec "(?:[^"]*/)?(?P<tool>[^"/]+)": No such file|spawn(?:Sync)? (?P<tool>\S+) ENOENT|: execvp: No such file|^\S+: \d+: (?:\S+: )?(?:\S*/)?(?P<tool>[\w.+\[-]+): not found$|Unknown command: (?P<tool>\S+)$'
    - '^process_begin: CreateProcess\(NULL, (?:\S*[/\\])?(?P<tool>[^\s/\\]+) .*failed'
    - 'You need to install the latest version of (?P<tool>Visual Studio)|Could not find any (?P<tool>Visual Studio|Python) installation'
    - 'Unable to find (?P<tool>libclang): '
    - '(?:^|[ :''/])(?P<tool>[\w.+-]+)''? ?(?:[: ]|：) ?{{no-such-command-translated}}'
    - 'could not exec the linker ''(?:\S*/)?(?P<tool>[^/'']+)'': No such file'
    - '^\S+: line \d+: (?:\S*/)?(?:bin|\.)/(?P<tool>[\w+-]+(?:\.\d+)?): No such file or directory$'
    - 'No rule to make target ''(?P<tool>\w+)-NOTFOUND'''
    - '^-?\S*sh: (?:\S*/)?(?:bin|\.)/(?P<tool>[\w+-]+): No such file or directory$'
    - '\b(?:ba)?sh: (?P<tool>[\w+-]+): No such file or directory$'
    - '^: command not found$'
    - 'invalid linker name in argument ''-fuse-ld=(?P<tool>\w+)''|fatal error: cannot find ''(?P<tool>ld)''|Failed to locate: "(?P<tool>\w+\.exe)|error LNK1158: cannot run ''(?P<tool>[^'']+)|(?P<tool>[\w.-]+): inaccessible or not found|(?P<tool>\w+): Cannot exec: '
    - 'git: ''(?P<tool>\w+)'' is not a git command|error: no such (?:sub)?command: ''(?P<tool>\S+)''|rustup could not choose a version|Can''t locate \S+\.pm in @INC|^Can''t exec "(?:[^"]*/)?(?P<tool>[^"/]+)": |\^M: bad interpreter'
    - 'error MSB8036: |xcodebuild: error: SDK "\w+" cannot be located|xcode-select: error: |No compilers with spec |Failed to find C compiler|Failed to resolve executable path for ''(?P<tool>[^'']+)|BAZEL_SH environment variable is not set'
    - 'possibly undefined macro: (?:AC|AM|LT)_PROG_LIBTOOL|Cannot find (?:CUDA|ROCM)_HOME|Failed to auto-detect CUDA root'
  misses:
    - "make: ccache: No such file or directory\nmake: [Makefile:3: all] Error 127 (ignored)"
  hints:
    - '\b(?P<tool>[\w+-]+) (?:executable |binary |program |command )?(?:was |is )?not found (?:in|on) (?:the |your )?\$?PATH|(?:Could not|Cannot|Unable to) (?:find|locate) (?:the |a )?(?:\S+ )?(?:executable|compiler)|\] Error 127$|\(Exit 127\)'
    - '\b(?P<tool>cmake|ninja|bazel|make|git|protoc|flatc|swig|nvcc|hipcc|clang|gcc|patchelf|pkg-config|cocoapods)''? (?:is not installed|was not found|could not be found)'
    - '''(?P<tool>[\w.-]+)'' is missing on your system'
  unless:
    - 'CreateProcess\(NULL, "",'
    - '\./configure: No such file'
  matches:
    - 'build.sh: line 4: swig: command not found'
    - '/bin/sh: 1: flatc: not found'
    - '> A problem occurred starting process ''command ''swig'''''
    - 'build.sh:行4: swig: 未找到命令'
    - '''perl'' is not recognized as an internal or external command,'
    - 'gcc: fatal error: cannot execute ''cc1plus'': execvp: No such file or directory'
    - 'RuntimeError: Ninja is required to load C++ extensions'
    - 'error: Microsoft Visual C++ 14.0 or greater is required. Get it with "Microsoft C++ Build Tools"'
    - 'OSError: ROCM_HOME environment variable is not set. Please set it to your ROCm install root.'
    - 'process_begin: CreateProcess(NULL, gcc -c a.c, ...) failed.'
    - 'gyp ERR! find VS Could not find any Visual Studio installation to use'
    - 'collect2: fatal error: cannot find ''ld'''
    - 'git: ''lfs'' is not a git command. See ''git --help''.'
    - 'xcodebuild: error: SDK "iphoneos" cannot be located.'
    - 'RuntimeError: Cannot find ROCM_HOME.'
