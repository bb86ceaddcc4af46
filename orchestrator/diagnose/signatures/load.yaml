load.missing-symbol:
  title: The library needs a symbol that nothing it loads provides
  advice: If you build the library, link it with the one that defines the symbol, and with -Wl,-z,defs so that the build fails instead of the load. If it is prebuilt, use releases that belong together. matrix inspect FILE lists all that it lacks.
  advice-if:
    - symbol: '^(?:strto(?:d|f|l|ul)_l|__(?:fwrite|fread|getcwd|pwrite|write|sendto)_chk)$'
      evidence: 'cannot locate'
      advice: The library was built for a newer Android than this device has; strtod_l needs API 26. Raise minSdk, or use a release that was built for your minSdk, such as TensorFlow Lite 2.11. matrix inspect app.apk gives the level that it needs.
    - symbol: '^(?:__register_atfork|stderr|stdout|stdin|__aeabi_mem\w+)$'
      evidence: 'cannot locate'
      advice: The library was built for API 23 or later, and this device is older. Raise minSdk, or use a release that was built for your minSdk. matrix inspect app.apk gives the level that it needs.
    - symbol: '^_ZNK?6google8protobuf'
      library: 'flex'
      advice: The selective Flex library was linked without protobuf. matrix init aar --model MODEL.tflite writes a build that links it in.
    - symbol: '^_?Py[A-Z_]'
      advice: The module was built for another version of Python. Install or build it for the interpreter that imports it.
    - symbol: '__ndk1|^__emutls_get_address$'
      evidence: 'cannot locate'
      advice: The app's libc++_shared.so is older than the one that this library was built with. Ship that of the newest NDK that any library used, and check with matrix inspect app.apk.
    - symbol: '^_ZNK?(?:3c10|2at|5torch|10tensorflow)'
      evidence: 'Error:'
      advice: The extension was built against another release of PyTorch or TensorFlow, or with another C++ ABI. Install the release that matches, or build it again.
  rank: 80
  patterns:
    - 'cannot locate symbol\b(?: \\?["''](?P<symbol>[^"''\\\s]+)(?:\\?["''] referenced by \\?["''](?:[^"]*/)?(?P<library>[^"''/\\]+))?)?'
    - '(?:reloc_library\[\d+\]: +\d+|dlopen failed:) cannot locate ["''](?P<symbol>[^"'']+)'
    - '(?P<library>{{shared-object}}): undefined symbol: ?(?P<symbol>[\w.$]*\w)?'
    - 'symbol lookup error:(?: (?:.*/)?(?P<library>[^\s/:]+): undefined symbol: (?P<symbol>[\w.$]*\w))?'
    - '(?:ImportError|OSError|NotFoundError|UnsatisfiedLinkError|dlopen|dlsym|dlerror|lookup symbol).*undefined symbol: ?(?P<symbol>[\w.$]*\w)?'
    - '^undefined symbol: (?P<symbol>[\w.$]+)\s+\((?:.*/)?(?P<library>[^/]+)\)'
    - 'Error relocating (?:\S*/)?(?P<library>[^\s/:]+): (?P<symbol>[\w.$]+): symbol not found'
    - '(?:dyld|dlopen\().*symbol not found(?::| in flat namespace) [''(]?(?P<symbol>[\w.$]+)'
    - 'Failed to lookup symbol [''(]?(?P<symbol>\w+)?'
    - 'dynamic module does not define (?:module export|init) function \((?P<symbol>\w+)'
    - 'The specified procedure could not be found'
    - 'EntryPointNotFoundException|Error looking up function ''(?P<symbol>\w+)|procedure entry point (?P<symbol>\S+) could not be located|^Symbol not found: (?P<symbol>[\w.$]+)'
    - 'AttributeError: function ''(?P<symbol>\w+)'' not found|\[WinError 127\]'
    - '\b0xC0000139\b|exit(?:ed with)? (?:code|status):? (?:-1073741511|3221225785)\b'
    - 'Couldn''t resolve native function ''(?P<symbol>\w+)'
    - 'LoadLibrary failed with error 127|cannot get address for ''(?P<symbol>\w+)'' from|^\w+: Unknown symbol (?P<symbol>\w+) \(err'
  hints:
    - '\bundefined symbol:? +''?(?P<symbol>[A-Za-z_][\w.$]*\w)'
    - '(?P<symbol>\w+) is missing from \S+ shared library'
  unless:
    - 'named ''OrtSessionOptionsAppendExecutionProvider'
  matches:
    - 'dlopen failed: cannot locate symbol "strtod_l" referenced by "/data/app/x/libdemo.so"...'
    - 'OSError: ./libdemo.so.2: undefined symbol: _ZN4demo3runEv'
    - './demo: symbol lookup error: ./demo: undefined symbol: start, version V2'
    - 'Error relocating /usr/lib/libdemo.so: backtrace: symbol not found'
    - "dyld[71]: symbol not found in flat namespace '_demo_run'"
    - 'java.lang.UnsatisfiedLinkError: Cannot load library: reloc_library[1306]:  1234 cannot locate ''log2f''...'
    - 'Invalid argument(s): Failed to lookup symbol ''OrtGetApiBase'': dlsym(RTLD_DEFAULT, OrtGetApiBase): symbol not found'
    - 'EntryPointNotFoundException: TfLiteXNNPackDelegateOptionsDefault'
    - 'AttributeError: function ''free'' not found'
    - 'amdgpu: Unknown symbol amd_iommu_bind_pasid (err -2)'
  misses:
    - 'ld.lld: error: undefined symbol: demo::run()'

load.missing-library:
  title: A library that is needed at load time is absent
  advice: Ship the library beside this one, put it on the loader's search path, or link it statically.
  advice-if:
    - library: '^libOpenCL'
      evidence: 'dlopen failed'
      advice: OpenCL belongs to the device, and can't be shipped. Declare it in the manifest's application, with <uses-native-library android:name="libOpenCL.so" android:required="false"/>.
    - library: '^libc\+\+_shared'
      advice: Ship the NDK's libc++_shared.so for each ABI, which ANDROID_STL=c++_shared does, or link with -static-libstdc++. matrix inspect app.apk checks the result.
    - evidence: 'not accessible for the namespace'
      advice: Apps can't load the system's private libraries. Ship a copy; for a vendor's public library, declare it with uses-native-library.
    - evidence: 'dlopen failed|couldn''t find \\?"|findLibrary returned null|DSO to load'
      advice: The app has no such library for this device's ABI. Check abiFilters and the dependency that should ship it; matrix inspect app.apk shows what each ABI lacks.
    - library: '^lib(?:amdhip|hip|roc|MIOpen|migraphx|hsa|rccl|cu[bdfrs]|nv)'
      advice: Install the release of ROCm or CUDA that the package was built for; the number in the name must match. Then put its lib folder on LD_LIBRARY_PATH.
    - evidence: 'specified module could not be found|dependent libraries'
      advice: The DLL, or one that it needs, is not beside the program or on the PATH. It is often the Visual C++ runtime; dumpbin /dependents lists them.
  rank: 75
  patterns:
    - '(?:(?P<library>[^\s/:"'']+): )?cannot open shared object file'
    - '(?:dlopen failed|CANNOT LINK EXECUTABLE.*|UnsatisfiedLinkError.*): library \\?["''](?:[^"]*/)?(?P<library>[^"''/\\]+)\\?["''] not found'
    - 'library \\?["''](?:[^"]*/)?(?P<library>[^"''/\\]+)\\?["''] (?:not found: needed by|.*is not accessible for the namespace)'
    - 'could not load (?:needed )?library ["''](?P<library>[^"'']+)["''] (?:needed by|for) '
    - 'UnsatisfiedLinkError: no (?P<library>\S+) in (?:java\.library\.path|system library path)'
    - 'couldn''t find (?:\\?"|DSO to load: )(?P<library>[^\s"\\]+\.so)'
    - 'Couldn''t load (?P<library>\S+?):? .*findLibrary returned null'
    - 'UnsatisfiedLinkError: Library (?P<library>\S+) not found'
    - 'Error loading shared library (?P<library>[^\s:]+): No such file'
    - 'Library not loaded: (?:\S*/)?(?P<library>\S+)'
    - 'dlopen\(.*(?:image not found|\(no such file\))'
    - 'The specified module could not be found|Can''t find dependent libraries'
    - 'Could not open ''(?:\S*/)?(?P<library>ld-[^'']+)'': No such file|: cannot execute: required file not found|bad ELF interpreter'
    - 'Could not find the native library|Native library \S+ not found in resource path|DllNotFoundException'
    - 'Unable to load (?:shared library|DLL) ''(?P<library>[^'']+)''|LoadLibrary failed with error 126|Could not find module ''(?:[^'']*[/\\])?(?P<library>[^''/\\]+)'' \(or one of its dep'
    - 'UnsatisfiedLinkError: Unable to load library ''(?P<library>[^'']+)|cannot proceed because (?P<library>\S+) was not found|Could not locate (?P<library>\S+\.dll)|Library (?P<library>\S+) is not found or cannot be loaded|Could not find (?:the DLL\(s\) |library )''(?P<library>[^'']+)'
    - 'Could not find ''(?P<library>[^'']+\.so)''\. Looked for|MissingLibraryException: (?P<library>\S+\.so)|SoLoaderDSONotFoundError'
    - '\[WinError (?:126|1114)\]|Cannot find module ''(?:[^'']*/)?(?P<library>[^''/]+\.node)''|Native TensorFlow methods not found'
    - 'Kann die Shared-Object-Datei nicht|Ne peut ouvrir le fichier d''objet partag|abrir el fichero del objeto compartido|abrir arquivo compartilhado|aprire il file oggetto condiviso|找不到指定的模块|无法打开共享对象文件'
    - '\b0xC0000135\b|exit(?:ed with)? (?:code|status):? (?:-1073741515|3221225781)\b'
    - '^Caused by: java\.lang\.UnsatisfiedLinkError at \S+:\d+$'
    - '\bMissingLibraryException\b'
    - 'fopen failed for (?P<library>lib\w+\.so)'
    - 'Cannot load library: .*Library ''(?P<library>[^'']+)'' not found'
    - 'cannot initialize \w+ without (?:the )?(?P<library>\w+) library'
    - '(?P<library>[^\s/]+\.(?:so|dll|dylib)) (?:was )?not found in(?:side)? (?:the )?JAR'
    - 'Could not start dynamically linked executable|auto-patchelf could not satisfy dependency (?P<library>\S+)|one or more of its dependencies could not be loaded|Visual C\+\+ Redistributable .*not installed|Unable to dlopen\('
  hints:
    - '^(?P<library>{{shared-object}}) => not found'
    - 'DLL load failed|Failed to load dynamic library ''(?:[^'']*/)?(?P<library>[^''/]+)|was not found\. Reinstalling the program'
    - '(?:Failed|Unable) to (?:load|open) (?:the )?(?:native |shared |dynamic )?(?:library|lib\w+\.so)|Error getting native address of native library'
    - 'Cannot load (?:\w+ )?library(?:$| ")'
    - 'type initializer for ''[\w.]*Native\w*'' threw'
    - 'Failed to load native TensorFlow Lite methods'
  # Python packages warn that their extension didn't load, and then miss its names.
  leads-to: ['^ImportError: cannot import name ']
  # The GPU delegate asks for OpenCL, and takes OpenGL if there is none.
  unless: ['(?:\bI\b|INFO).*(?:Can not open|Failed to load) OpenCL library']
  matches:
    - './demo: error while loading shared libraries: libfoo.so.1: cannot open shared object file: No such file or directory'
    - 'dlopen failed: library "libc++_shared.so" not found: needed by libdemo.so'
    - 'java.lang.UnsatisfiedLinkError: dalvik.system.PathClassLoader[DexPathList[]] couldn''t find "libdemo.so"'
    - 'java.lang.UnsatisfiedLinkError: no demo_jni in java.library.path: /usr/lib'
    - 'Error: The specified module could not be found.'
    - 'qemu-aarch64: Could not open ''/lib/ld-linux-aarch64.so.1'': No such file or directory'
    - 'DllNotFoundException: onnxruntime assembly:<unknown assembly> type:<unknown type> member:(null)'
    - 'Could not locate zlibwapi.dll. Please make sure it is in your library path!'
    - 'Error: Cannot find module ''../bin/napi-v3/linux/arm/onnxruntime_binding.node'''
    - '1/4 Test #1: unit_test ........Exit code 0xc0000135'
    - 'Could not start dynamically linked executable: external/python/bin/python3'
  misses:
    - "W dso_loader.cc:64] Could not load dynamic library 'libcuda.so'; dlerror: libcuda.so: cannot open shared object file"
    - "ERROR: ld.so: object 'libx.so' from LD_PRELOAD cannot be preloaded (cannot open shared object file): ignored."
    - "libfast.so: cannot open shared object file\nfalling back to the portable kernels"

load.abi-mismatch:
  title: The binary was built for another processor
  advice: Build for the machine that loads it, and check that each ABI's folder holds that ABI's libraries.
  rank: 80
  patterns:
    - '(?:(?P<library>{{shared-object}}): )?wrong ELF class: ELFCLASS'
    - '(?:(?P<library>{{shared-object}})\\?" )?(?:is (?:32|64)-bit instead of (?:32|64)-bit|has unexpected e_machine|is for EM_\S+ .*instead of EM_|not (?:32|64)-bit: \d|not little-endian: \d)'
    - 'Exec format error|Invalid ELF image for this architecture|cannot execute binary file'
    - 'ELF file (?:data encoding not \w+-endian|OS ABI invalid|ABI version invalid)'
    - 'Possible cause: (?:can''t load .* on an? .*platform|architecture word width mismatch)'
    - 'Can''t load \w+ \d+-bit \.dll on a|is not a valid Win32 application|Bad CPU type in executable'
    - 'mach-o(?: file)?, but (?:is an incompatible|wrong) architecture|: not executable: (?:32|64)-bit ELF file'
    - 'expected \w+ architecture, but was|BadImageFormatException|incompatible architecture \(have|%1 is not a valid|no suitable image found.*architecture'
    - '\b0xC000007B\b|exit(?:ed with)? (?:code|status):? (?:-1073741701|3221225595)\b'
    - 'CPU does not support x86-64-v\d|CPU ISA level is lower than required|Architecture did not match \(|is not compatible with the version of Windows|aapt2: \d+: Syntax error: '
    - 'was compiled to use \S+ instructions, but these aren''t available'
  unless:
    - 'Cannot run program "\S*ndk-build"'
  matches:
    - 'libdemo.so: wrong ELF class: ELFCLASS32'
    - 'bash: ./demo: cannot execute binary file: Exec format error'
    - 'dlopen failed: "/data/app/x/libdemo.so" is for EM_AARCH64 (183) instead of EM_X86_64 (62)'
    - 'zsh: bad CPU type in executable: ./protoc'
    - '/system/bin/sh: ./benchmark: not executable: 64-bit ELF file'
    - 'System.BadImageFormatException: An attempt was made to load a program with an incorrect format. (0x8007000B)'
    - 'The application was unable to start correctly (0xc000007b).'
    - 'Fatal glibc error: CPU does not support x86-64-v2'
    - 'The TensorFlow library was compiled to use AVX instructions, but these aren''t available on your machine.'
  misses: ['  Class:  ELFCLASS64']

load.symbol-version:
  title: The binary needs a newer version of a system library
  advice: Build on a system no newer than the oldest one that must run it, or ship the newer library.
  advice-if:
    - version: 'GLIBCXX|CXXABI'
      context: 'conda|miniforge|mamba'
      advice: Conda's libstdc++ is older than the one that the library was built with. Install a newer libstdcxx-ng from conda-forge.
    - version: '^GLIBC_'
      advice: glibc can't be shipped or updated by itself. Use a newer system, an older release of the package, or build it on this system. matrix inspect FILE shows what it needs.
  rank: 81
  patterns:
    - '(?:(?P<library>[^\s/:]+): )?version \\?''(?P<version>[a-z][\w.+-]*)\\?'' not found \(required'
    - '(?:(?P<library>{{shared-object}}): )version \\?''?(?P<version>[\w.+-]+)\\?''? not found'
    - 'version ''?(?P<version>(?:GLIBC|GLIBCXX|CXXABI|GCC|GOMP)_[\w.]+)''? not found'
    - 'symbol (?P<symbol>\S+?),? version (?P<version>\S+) not defined in file (?P<library>\S+)'
    - 'cannot find "(?P<library>[^"]+)" from verneed\['
    - 'cannot find verneed/verdef for version|too-recent versioned symbols|^FATAL: kernel too old|built for (?:macOS|Mac OS X|iOS) [\d.]+ which is newer than running'
  unless: ['weak version']
  matches:
    - "./demo: /lib/libc.so.6: version `GLIBC_2.38' not found (required by ./demo)"
    - './demo: relocation error: ./demo: symbol run version V2 not defined in file libdemo.so with link time reference'
    - 'FATAL: kernel too old'
  misses: ['./demo: /lib/libz.so.1: no version information available (required by ./demo)']

load.page-size:
  title: The library is aligned for smaller memory pages than this system has
  advice: If the library is prebuilt, update the dependency that ships it. If it is yours, use NDK r28 or link with -Wl,-z,max-page-size=16384. matrix inspect app.apk lists all such libraries.
  advice-if:
    - evidence: 'tensorflowlite_flex'
      advice: Upstream's last Flex AAR is aligned to 4 KB. matrix init aar --model MODEL.tflite writes a build of your own, with only your models' kernels.
    - evidence: 'libtensorflowlite\w*_jni'
      advice: TensorFlow Lite's AARs are aligned to 4 KB. Change to LiteRT 1.4 or later, and check the app with matrix inspect app.apk.
  rank: 81
  patterns:
    - '(?:(?P<library>{{shared-object}}): )?ELF load command (?:address/offset|alignment) not (?:page-|properly )aligned'
    - '(?:(?P<library>{{shared-object}})\\?" )?program alignment \(\d+\) cannot be smaller than system page size'
    - 'not compatible with 16 ?KB devices|LOAD segments? (?:are |is )?not aligned (?:at|to) 16'
    - '(?:does not|doesn''t) support 16 ?KB (?:memory )?page sizes|isn''t 16 ?KB compatible|is not 16 ?KB[ -]aligned'
    - '(?P<library>{{shared-object}}): UNALIGNED \(2\*\*|Found [1-9]\d* unaligned libs|Unsupported system page size'
    # What a 16 KB device says of a 4 KB library before Android 16: it has mapped the wrong bytes.
    - 'empty/missing DT_HASH/DT_GNU_HASH in \\?"(?:[^"]*/)?(?P<library>[^"/\\]+)'
    - 'can''t enable GNU RELRO protection for'
  matches:
    - 'libdemo.so: ELF load command address/offset not page-aligned'
    - 'dlopen failed: "/data/app/x/libdemo.so" program alignment (4096) cannot be smaller than system page size (16384)'
    - 'APK app-debug.apk is not compatible with 16 KB devices. Some libraries have LOAD segments not aligned at 16 KB boundaries:'
    - '/tmp/app/lib/arm64-v8a/libonnxruntime.so: UNALIGNED (2**12)'
    - 'dlopen failed: empty/missing DT_HASH/DT_GNU_HASH in "/data/app/a/base.apk!/lib/arm64-v8a/libfoo.so" (new hash type from the future?)'
    - 'dlopen failed: can''t enable GNU RELRO protection for "/data/app/a/lib/arm64/libfoo.so": Out of memory'
  misses: ['ld -z max-page-size=4096 -o libdemo.so', 'lib/x86_64/libdemo.so: ALIGNED (2**14)']

load.jni-method-missing:
  title: A native method has no implementation, or the library failed to register it
  advice: Load the library before the call, and check that the linker script exports its Java_* function.
  rank: 55
  patterns:
    - 'No implementation found for (?:native )?(?:[\w.$\[\]]+ (?P<method>[\w.$]+)\(|L[\w/$]+;)'
    - 'UnsatisfiedLinkError: (?:No implementation found|Native method not found|''?(?:[\w.$\[\]]+ )?(?P<method>[\w$]+\.[\w.$]+)\()'
    - 'Failed to register native method (?P<method>[\w.$]+)|RegisterNatives failed for'
    - 'JNI_ERR returned from JNI_OnLoad|Bad JNI version returned from JNI_OnLoad'
  matches:
    - "java.lang.UnsatisfiedLinkError: 'long demo.Native.open(int)'"
    - 'java.lang.UnsatisfiedLinkError: demo.Native.open(I)J'
    - 'E demo: No implementation found for long demo.Native.open(int) (tried Java_demo_Native_open)'
    - 'java.lang.UnsatisfiedLinkError: Bad JNI version returned from JNI_OnLoad in "/data/app/a/lib/arm64/libfoo.so": 0'
  misses: ['catch (UnsatisfiedLinkError error) {', 'No implementation found for method share on channel demo']

load.corrupt-library:
  title: The file is not a whole library
  advice: Check how it was copied. It may be cut short, a Git LFS pointer, or a link saved as text.
  rank: 80
  patterns:
    - '(?:(?P<library>{{shared-object}}): )?(?:invalid ELF header|ELF file''s phentsize not the expected size|object file has no (?:loadable segments|dynamic section)|ELF file version (?:ident )?does not match|only ET_DYN and ET_EXEC can be loaded|cannot dynamically load (?:position-independent )?executable)'
    - '(?P<library>{{shared-object}}): (?:file too short|cannot read file data)'
    - '(?:(?P<library>{{shared-object}})\\?" )?(?:has bad ELF magic|is too small to be an ELF executable|has (?:invalid|unsupported|unexpected) (?:shdr|phdr|e_shentsize|e_shstrndx|e_phnum|e_type|e_version|ELF file)|has unknown ELF class|has invalid offset/size of|has no (?:loadable segments|section headers)|\.dynamic section (?:header was not found|has invalid))'
    - 'file offset for the library .* >= file size|invalid ELF file .* load segment\[|dlopen failed: .*(?:can''t read file|missing PT_DYNAMIC)'
    - 'dlopen\(.*(?:not a mach-o file|slice is not valid mach-o)'
    - 'too small to be an ELF executable'
    - 'dlopen failed: (?:unsupported|invalid) DT_\w+'
    - 'phdr mmap failed|can''t load program header table|missing LC_UUID load command'
  unless: ['^\S*ldconfig|^\S*{{linker}}: error: ']
  matches:
    - 'OSError: /opt/libdemo.so: invalid ELF header'
    - 'dlopen failed: "/data/app/x/libdemo.so" has bad ELF magic: 76657273'
    - 'dlopen failed: file offset for the library "/data/app/a/lib/arm/libfoo.so" >= file size: 0 >= 0'
    - 'dlopen failed: "/data/a/libfoo.so" is too small to be an ELF executable: only found 12 bytes'
  misses: ['checking ELF header... ok']

load.hash-style:
  title: The library has no hash table that this Android can read
  advice: Link with -Wl,--hash-style=both, or give up devices below API 23.
  rank: 80
  patterns: ['empty/missing DT_HASH in ']
  matches: ['dlopen failed: empty/missing DT_HASH in "libdemo.so" (built with --hash-style=gnu?)']
  misses: [' 0x00000004 (HASH)  0x1f0']

load.text-relocations:
  title: The library's code has to be patched when it is loaded
  advice: Compile everything with -fPIC, and look for assembly that uses absolute addresses.
  rank: 80
  patterns: ['dlopen failed: .*has text relocations|" has text relocations(?:$| \(http)']
  matches: ['dlopen failed: "/data/app/x/libdemo.so" has text relocations']
  misses: ['linker: libdemo.so has text relocations. This is wasting memory']

load.writable-code:
  title: A segment is both writable and executable
  advice: Link without -N or --omagic, and look for a section with both flags in assembly or in a linker script.
  rank: 80
  patterns: ['dlopen failed: .*(?:W ?\+ ?E load segments|writable and executable)']
  matches: ['dlopen failed: "libdemo.so": W+E load segments are not allowed']
  misses: ['ld: warning: demo has a LOAD segment with RWX permissions']

load.executable-stack:
  title: The library asks for an executable stack, which the loader refuses
  advice: Link with -Wl,-z,noexecstack, or run patchelf --clear-execstack on it. glibc refuses this from 2.41 on.
  rank: 80
  patterns: ['(?:(?P<library>{{shared-object}}): )?cannot enable executable stack as shared object requires']
  matches: ['ImportError: libdemo.so: cannot enable executable stack as shared object requires: Invalid argument']
  misses: ['ld: warning: a.o: missing .note.GNU-stack section implies executable stack']

load.tls:
  title: The library uses thread-local storage in a way that the loader can't give it
  advice: Compile for the real minSdk, so that the NDK emulates it below API 29, and without -ftls-model=initial-exec.
  rank: 80
  patterns:
    - 'using IE access model|cannot allocate memory in static TLS block|unsupported ELF TLS DT entry|unexpected TLS reference to|unknown reloc type 103[01]\b'
    - 'TLS segment is underaligned'
  matches:
    - 'libdemo.so: cannot allocate memory in static TLS block'
    - 'error: "./bench": executable''s TLS segment is underaligned: alignment is 8, needs to be at least 64 for ARM64 Bionic'
  misses: ['checking for thread-local storage... yes']

# An old device ignores these or only crashes later, so no log names them. inspect does.
load.packed-relocations:
  title: The library's relocations are packed in a way that this Android can't read
  advice: Link with -Wl,--pack-dyn-relocs=none, or raise minSdk.

load.runpath:
  title: Older devices ignore the library's DT_RUNPATH
  advice: That is harmless while its dependencies are beside it.

load.no-soname:
  title: The library has no SONAME
  advice: That is harmless until something links against it by its path. Link with -Wl,-soname,NAME.

load.not-extracted:
  title: Android will not install this file
  advice: It must be named lib*.so, like its SONAME, and lie in an ABI's folder.

load.private-symbol:
  title: The library uses a system symbol that is not meant for apps
  advice: A later Android may drop it. Build with a current NDK.

load.underlinked:
  title: The library loads only thanks to something else
  advice: Link it against all that it uses; -Wl,-z,defs makes the linker check that.

load.unverified:
  title: Part of this could not be checked
  advice: Inspect it together with what the app provides, or smoke-test it.

load.forbidden-dependency:
  title: The library depends on one that is forbidden
  advice: The chain shows who brings it in. Build that library without it, or link it with -Wl,--as-needed.

load.relro-alignment:
  title: On 16 KB pages, some of the library's data turns read-only
  advice: Link with -Wl,-z,max-page-size=16384 -Wl,-z,common-page-size=16384, or build with NDK r28 or later.

load.duplicate-soname:
  title: Two different libraries in one process have the same SONAME
  advice: The loader keeps only the first. Give each copy a name of its own, as auditwheel does, or use one copy for both.

load.duplicate-openmp:
  title: Two OpenMP runtimes are in one process
  advice: Their thread pools compete for the cores. Link everything against one shared runtime, or limit the threads with OMP_NUM_THREADS.
