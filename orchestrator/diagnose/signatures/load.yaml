load.missing-symbol:
  title: The library needs a symbol that nothing it loads provides
  advice: Link the library that defines the symbol, and link with -Wl,-z,defs so that the build fails instead of the load. On Android, the symbol may also be newer than the device.
  rank: 80
  patterns:
    - 'cannot locate symbol "(?P<symbol>[^"]+)"(?: referenced by "(?:[^"]*/)?(?P<library>[^"/]+)")?'
    - '(?P<library>[^\s/:]+\.so[.\d]*): undefined symbol: (?P<symbol>[\w.$]+)'
    - 'symbol lookup error: (?:\S*/)?(?P<library>[^\s/:]+): undefined symbol: (?P<symbol>[\w.$]+)'
    - 'Error relocating (?:\S*/)?(?P<library>[^\s/:]+): (?P<symbol>[\w.$]+): symbol not found'
  matches:
    - 'dlopen failed: cannot locate symbol "strtod_l" referenced by "/data/app/x/libdemo.so"...'
    - 'OSError: ./libdemo.so.2: undefined symbol: _ZN4demo3runEv'
    - './demo: symbol lookup error: ./demo: undefined symbol: start, version V2'
  misses:
    - 'ld.lld: error: undefined symbol: demo::run()'

load.missing-library:
  title: A library that is needed at load time is absent
  advice: Ship the library beside this one, put it on the loader's search path, or link it statically.
  rank: 75
  patterns:
    - '(?P<library>[^\s/:"]+): cannot open shared object file'
    - 'library "(?:[^"]*/)?(?P<library>[^"/]+)" (?:not found|.*is not accessible for the namespace)'
    - 'UnsatisfiedLinkError: no (?P<library>\S+) in java\.library\.path'
  unless: ['Could not load dynamic library', 'from LD_PRELOAD cannot be preloaded']
  matches:
    - './demo: error while loading shared libraries: libfoo.so.1: cannot open shared object file: No such file or directory'
    - 'dlopen failed: library "libc++_shared.so" not found: needed by libdemo.so'
  misses:
    - "W dso_loader.cc:64] Could not load dynamic library 'libcuda.so'; dlerror: libcuda.so: cannot open shared object file"

load.abi-mismatch:
  title: The binary was built for another processor
  advice: Build for the machine that loads it, and check that each ABI's folder holds that ABI's libraries.
  rank: 80
  patterns:
    - 'wrong ELF class: ELFCLASS'
    - 'is (?:32|64)-bit instead of (?:32|64)-bit|has unexpected e_machine|is for EM_\w+ .*instead of EM_'
    - 'Exec format error|Invalid ELF image for this architecture'
  matches: ['libdemo.so: wrong ELF class: ELFCLASS32', 'bash: ./demo: cannot execute binary file: Exec format error']
  misses: ['  Class:  ELFCLASS64']

load.symbol-version:
  title: The binary needs a newer version of a system library
  advice: Build on a system no newer than the oldest one that must run it, or ship the newer library.
  rank: 80
  patterns:
    - '(?P<library>[^\s/:]+): version `(?P<version>[\w.]+). not found'
  unless: ['weak version']
  matches: ["./demo: /lib/libc.so.6: version `GLIBC_2.38' not found (required by ./demo)"]
  misses: ['./demo: /lib/libz.so.1: no version information available (required by ./demo)']

load.page-size:
  title: The library is aligned for smaller memory pages than this system has
  advice: Link with -Wl,-z,max-page-size=16384.
  rank: 80
  patterns:
    - 'ELF load command (?:address/offset|alignment) not (?:page-|properly )aligned'
    - 'program alignment \(\d+\) cannot be smaller than system page size'
  matches: ['libdemo.so: ELF load command address/offset not page-aligned']
  misses: ['ld -z max-page-size=4096 -o libdemo.so']

load.jni-method-missing:
  title: A native method has no implementation in the loaded libraries
  advice: Load the library before the call, and check that the linker script exports its Java_* function.
  rank: 55
  patterns:
    - 'UnsatisfiedLinkError: (?:No implementation found for |''?[\w.\[\]]+ [\w.$]+\()'
  matches: ["java.lang.UnsatisfiedLinkError: 'long demo.Native.open(int)'"]
  misses: ['catch (UnsatisfiedLinkError error) {']

load.corrupt-library:
  title: The file is not a whole library
  advice: Check how it was copied. It may be cut short, a Git LFS pointer, or a link saved as text.
  rank: 80
  patterns:
    - '(?P<library>[^\s/:]+\.so[.\d]*): (?:file too short|invalid ELF header)'
    - 'has bad ELF magic|is too small to be an ELF executable'
  matches: ['OSError: /opt/libdemo.so: invalid ELF header']
  misses: ['checking ELF header... ok']

load.hash-style:
  title: The library has no hash table that this Android can read
  advice: Link with -Wl,--hash-style=both, or raise minSdk to 23.
  rank: 80
  patterns: ['empty/missing DT_HASH']
  matches: ['dlopen failed: empty/missing DT_HASH in "libdemo.so" (built with --hash-style=gnu?)']
  misses: [' 0x00000004 (HASH)  0x1f0']

load.text-relocations:
  title: The library's code has to be patched when it is loaded
  advice: Compile everything with -fPIC, and look for assembly that uses absolute addresses.
  rank: 80
  patterns: ['dlopen failed: .*has text relocations']
  matches: ['dlopen failed: "/data/app/x/libdemo.so" has text relocations']
  misses: ['linker: libdemo.so has text relocations. This is wasting memory']

load.writable-code:
  title: A segment is both writable and executable
  advice: Link without -N or --omagic, and look for a section with both flags in assembly or in a linker script.
  rank: 80
  patterns: ['dlopen failed: .*(?:W ?\+ ?E load segments|writable and executable)']
  matches: ['dlopen failed: "libdemo.so": W+E load segments are not allowed']
  misses: ['ld: warning: demo has a LOAD segment with RWX permissions']

load.tls:
  title: The library uses thread-local storage in a way that the loader can't give it
  advice: Compile for the real minSdk, so that the NDK emulates it below API 29, and without -ftls-model=initial-exec.
  rank: 80
  patterns: ['using IE access model|cannot allocate memory in static TLS block|unsupported ELF TLS DT entry']
  matches: ['libdemo.so: cannot allocate memory in static TLS block']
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
