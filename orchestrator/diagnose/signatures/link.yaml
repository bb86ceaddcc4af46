x-link: &link
  exits: true
  recovered-by: ['{{built}}']

link.undefined-reference:
  <<: *link
  title: The linker found no definition of a symbol
  advice: Add the library or source that defines it, after the objects that use it.
  advice-if:
    - symbol: '__cxx11|cxx11\]|__ndk1'
      advice: The library and its user were probably built with different C++ libraries, or different values of _GLIBCXX_USE_CXX11_ABI. Build both alike, or use a C API.
    - symbol: '@+(?:GLIBC|CXXABI)'
      advice: A prebuilt library needs a newer glibc or libstdc++ than this toolchain has. Use a newer toolchain, or build that library with this one.
    - symbol: '^_*(?:ruy|cpuinfo|xnn|pthreadpool|flatbuffers)'
      advice: TensorFlow Lite's static library doesn't contain its dependencies. Link theirs too, or use add_subdirectory or the shared library.
  rank: 64
  patterns:
    - 'undefined reference to +(?:symbol )?["''](?P<symbol>[^"'']+)|undefined reference to \w'
    - '{{linker}}: error: undefined (?:hidden |protected |internal )?(?:symbol|reference(?: due to \S+)?): (?P<symbol>.+)'
    - '^(?:\S+: )?error: undefined (?:hidden |protected )?symbol: (?P<symbol>.+)'
    - 'hidden symbol ''(?P<symbol>[^'']+)'' (?:isn''t defined|in .* is referenced by DSO|is not defined locally)'
    - 'version script assignment of .* to symbol ''(?P<symbol>[^'']+)'' failed'
    - 'Undefined symbols for architecture |^ld: Undefined symbols:|unresolved external symbol (?P<symbol>\S+)'
    - 'DSO missing from command line'
    - '(?:^|\(Xcode\): )(?-i:Undefined symbol): (?P<symbol>.+)|^ld: symbol\(s\) not found for'
    - 'L6218E: Undefined symbol (?P<symbol>\S+)'
    # The loader never demangles.
    - '^undefined symbol: (?P<symbol>\w+::.*)'
    - '对''(?P<symbol>[^'']+)''未定义的引用'
    - 'undefined (?:hidden )?symbol: (?P<symbol>\S+) +>>> referenced by'
    - 'modpost: "(?P<symbol>\w+)" \[\S+\] undefined'
  matches:
    - "demo.c:(.text+0x5): undefined reference to `start'"
    - 'ld.lld: error: undefined symbol: start'
    - "ld: libdemo.so: undefined reference to `std::fs::path::~path()@GLIBCXX_3.4.26'"
    - "ld: a.o: undefined reference to symbol 'cos@@GLIBC_2.2.5'\nld: libm.so.6: error adding symbols: DSO missing from command line"
    - 'demo.c:(.text+0x5): 对‘run’未定义的引用'
    - 'ERROR: modpost: "migrate_vma_setup" [amd/amdgpu/amdgpu.ko] undefined!'
  misses: ['libdemo.so: undefined symbol: start']

link.duplicate-symbol:
  <<: *link
  title: A symbol is defined twice
  advice: Link only one of the two definitions, or make a definition in a header inline.
  rank: 64
  patterns:
    - 'multiple definition of +["''](?P<symbol>[^"'']+)'
    - '(?:{{linker}}: |^)error: duplicate symbol: (?P<symbol>.+)'
    - '^duplicate symbol ''?(?P<symbol>[^\s'']+)''? in:|^ld: \d+ duplicate symbols?|error LNK2005: '
    - '^\d+ duplicate symbols? for architecture'
  matches: ["b.o: multiple definition of `table'; a.o: first defined here", 'ld.lld: error: duplicate symbol: table']
  misses: ['removing duplicate symbols', "TypeError: Couldn't build proto file into descriptor pool: duplicate symbol 'a.B'"]

link.relocation:
  <<: *link
  title: An object's code can't be placed in this output
  advice: Compile it with -fPIC. If a relocation is out of range, the output is too large for its code model.
  rank: 65
  patterns:
    - 're-?compile with -fPI[CE]'
    - 'relocation truncated to fit|relocation overflow|dangerous relocation|failed to convert GOTPCREL relocation'
    - 'relocation (?-i:R_\w+) .*(?:out of range|can ?not be used|against)'
    - '(?:requires (?:unsupported )?|can''t create )dynamic reloc|(?:unresolvable|unsupported) (?-i:R_\w+) relocation|improper alignment for relocation'
    - '(?:error: |{{linker}}: )(?:shared library text segment is not shareable|read-only segment has dynamic relocations)'
    - '{{linker}}: .*unsupported reloc \d+ against'
    - 'branch out of range \(|GOT load reloc does not point|only position independent executables \(PIE\) are supported'
  matches:
    - "ld: a.o: relocation R_X86_64_32 against `x' can not be used when making a shared object; recompile with -fPIC"
    - 'ld.lld: error: a.o:(.text+0x4): relocation R_AARCH64_CALL26 out of range: 140000000 is not in [-134217728, 134217727]'
    - '/usr/bin/ld: failed to convert GOTPCREL relocation; relink with --no-relax'
    - '/usr/bin/ld: read-only segment has dynamic relocations'
    - 'error: only position independent executables (PIE) are supported.'
  misses: ["Relocation section '.rela.dyn' contains 8 entries", "ld: a.o: warning: relocation against `x' in read-only section `.text'"]

link.bad-input:
  <<: *link
  title: The linker can't find or use one of its inputs
  advice: Install the library for the target's architecture, and check the -L folders.
  advice-if:
    - library: '^gcc$'
      advice: From r23 on, the NDK has libunwind in place of libgcc, and nothing can be installed. Link with -lunwind, or update the tool that adds -lgcc; Rust has done so in 1.68.
    - evidence: 'incompatible|wrong format|generic ELF|building for'
      advice: That input was built for another processor or platform. Use the one for this target; matrix inspect FILE tells what a library is for.
  rank: 65
  patterns:
    - '(?:cannot find|unable to find library|library not found for) -l(?P<library>[\w+.:-]*[\w+])'
    - '{{linker}}: (?:(?:fatal )?error: )?(?:cannot (?:find|open) |library not found: |library '')(?P<library>[^\s:'']+)'
    - 'error adding symbols: |file not recognized: |file format not recognized; treating as|Relocations in generic ELF|(?:could not read|error reading) symbols: (?:File|Archive|Malformed)'
    - '{{linker}}: (?:(?:fatal )?error: )?.*(?:is incompatible with |incompatible target|unknown file type|not an? (?:ELF file|object or archive)|file is too short|truncated or malformed|malformed archive|unsupported ELF machine|invalid sh_type|section (?:header )?table goes past|file is empty|unknown directive: |attempted static link of dynamic object|uses VFP register arguments|unknown type \[0x\w+\] section|Invalid record|Unknown attribute kind)'
    - 'architecture of input file .* is incompatible with|bytecode stream .* generated with (?:LTO version|GCC)|archive has no index|in archive is not an object'
    - 'ld: .*building for .* but (?:attempting to link|linking in)|fatal error LNK1(?:104|107|112|181):'
    - '{{linker}}: .*(?:file too short|error opening thin archive member|could not get the buffer for the member|no archive symbol table|cannot mix -static with|unsupported ELF file type|:\d+: unexpected EOF)'
    - 'ld: framework (?:not found (?P<library>\S+)|''(?P<library>[^'']+)'' not found)|\(Xcode\): (?:Framework|Library) ''?(?P<library>[^\s'']+)?.*not found|Building for ''?iOS.simulator''?, but linking in'
    - '{{linker}}: .*(?:unrecognized relocation|unable to initialize decompress status|in global part of symbol table|local symbol at index|unsupported compression type|file not found: |Unsupported stack probing|ignoring file .* built for)|has a ELF class|^Library ''(?P<library>[^'']+)'' not found|error: Library ''(?P<library>[^'']+)'' not found'
    - 'error: \S+\.a\(\S+\): (?:not an ELF file|unknown file type|file is too short)'
    - '''(?:[^'']*/)?(?P<library>[^''/]+\.(?:a|so|lib|dylib))'', needed by .*missing|No rule to make target ''(?:[^'']*/)?(?P<library>[^''/]+\.(?:a|so|lib|dylib))(?:''|$)'
    - '(?:gcc|g\+\+|\bcc|c\+\+)\S*: (?:error: )?(?:\S*/)?(?P<library>[^\s/]+\.(?:a|so|lib|dylib|lds)): No such file|error: no such file or directory: ''(?:[^'']*/)?(?P<library>[^''/]+\.(?:a|so|lib|dylib))'''
    - '\.(?:o|a|so): not an object or archive'
    - '^\S*(?:ar|nm|ranlib): .*malformed archive|member at \d+ is not an ELF object|archive member .* (?:not a mach-o file|is not mach-o)|unsupported tapi file type|is not a valid libtool archive|could not find native static library ''(?P<library>[^'']+)|fatal error C1047: '
    - '\(Producer: ''[^'']*'' Reader: ''|nvlink fatal +: (?:Input file|Could not (?:find|open))|have the same architectures \(\w+\) and can''t|Unable to recognise the format of the input file|was not recognized as a valid object file'
  unless: ['DSO missing from command line|cannot open output file|cannot find entry symbol']
  leads-to:
    - '^Undefined symbols for architecture |^ld: symbol\(s\) not found for'
  matches:
    - '/usr/bin/ld: cannot find -lz: No such file or directory'
    - 'ld.lld: error: cannot open crtbegin_so.o: No such file or directory'
    - 'ld.lld: error: a.o is incompatible with aarch64linux'
    - '/usr/bin/ld: libdemo.a: error adding symbols: file in wrong format'
    - 'ninja: error: ''libs/libseal.so'', needed by ''app'', missing and no known rule to make it'
    - 'g++: error: seal.a: No such file or directory'
    - 'note: /usr/bin/ld: cannot find -lseal'
    - '/usr/bin/ld: libx.a: error adding symbols: archive has no index; run ranlib to add one'
    - 'x.lib : fatal error LNK1107: invalid or corrupt file: cannot read at 0x2F8'
    - 'ld: error: libfoo.a: no archive symbol table (run ranlib)'
    - 'ld: framework ''Metal'' not found'
    - 'ld: error: found local symbol ''__bss_start'' in global part of symbol table in file libfoo.so'
    - 'ar: libtensorflow-lite.a: malformed archive'
    - 'error: Invalid attribute group entry (Producer: ''LLVM17.0.0git'' Reader: ''LLVM 15.0.7'')'
  misses: ['/usr/bin/ld: skipping incompatible /usr/lib32/libz.so when searching for -lz']

link.error:
  <<: *link
  title: The linker failed, for another reason
  advice: The line is the linker's own. Pass -Wl,--verbose to see its inputs, and compare its name and flags with those of a cell that links.
  advice-if:
    - evidence: 'linker command failed|ld returned'
      advice: The linker's own message is above this line. If the log lacks it, run the command again with -v.
  rank: 59
  patterns:
    - '^\S*{{linker}}: (?:fatal )?error: |\berror LNK\d{4}: |{{linker}}: (?:final link failed|failed to set dynamic section sizes)'
    - '^\S*{{linker}}: .*(?:will not fit in region|overflowed by \d)'
    - 'liblto_plugin\S* not found|error loading plugin'
    - '^ld: Assertion failed: |syntax error in VERSION script|TLS (?:definition|reference) in \S+ .*mismatches non-TLS|error CVT1100: '
  unless:
    - ': Permission denied$'
    - 'error LNK1(?:000|102|158|168|180): '
  hints:
    - '^nvlink (?:fatal|error) +: |^Sketch too big'
  matches:
    - 'ld.lld: error: section .text will not fit in region ''rom'': overflowed by 8 bytes'
    - "/usr/bin/ld: region `rom' overflowed by 8 bytes\ncollect2: error: ld returned 1 exit status"
    - 'LINK : fatal error LNK1248: image size exceeds maximum allowable size'
    - '/usr/bin/ld:exports.lds:3: syntax error in VERSION script'
  misses: ['ld.lld: warning: cannot find entry symbol _start']
