link.undefined-reference:
  title: The linker found no definition of a symbol
  advice: Add the library or source that defines it, after the objects that use it.
  rank: 64
  patterns:
    - "undefined reference to [`'](?P<symbol>[^']+)'"
    - '(?:lld|ld|mold): error: undefined (?:hidden )?symbol: (?P<symbol>.+)'
  matches: ["demo.c:(.text+0x5): undefined reference to `start'", 'ld.lld: error: undefined symbol: start']
  misses: ['libdemo.so: undefined symbol: start']

link.duplicate-symbol:
  title: A symbol is defined twice
  advice: Link only one of the two definitions, or make a definition in a header inline.
  rank: 64
  patterns:
    - "multiple definition of [`'](?P<symbol>[^']+)'"
    - '(?:lld|ld|mold): error: duplicate symbol: (?P<symbol>.+)'
  matches: ["b.o: multiple definition of `table'; a.o: first defined here"]
  misses: ['removing duplicate symbols']

link.relocation:
  title: An object's code can't be placed in this output
  advice: Compile it with -fPIC. If a relocation is out of range, the output is too large for its code model.
  rank: 65
  patterns: ['relocation \S+ .*(?:recompile with -fPI[CE]|out of range)', 'relocation truncated to fit']
  matches: ["ld: a.o: relocation R_X86_64_32 against `x' can not be used when making a shared object; recompile with -fPIC"]
  misses: ["Relocation section '.rela.dyn' contains 8 entries"]

link.bad-input:
  title: The linker can't find or use one of its inputs
  advice: Install the library for the target's architecture, and check the -L folders.
  rank: 65
  patterns:
    - '(?:cannot find|unable to find library) -l(?P<library>[\w+.:-]*\w)'
    - 'error adding symbols: |file not recognized: |lld: error: .* is incompatible with '
  matches: ['/usr/bin/ld: cannot find -lz: No such file or directory']
  misses: ['/usr/bin/ld: skipping incompatible /usr/lib32/libz.so when searching for -lz']
