compile.missing-header:
  title: A header was not found
  advice: Install the package that has it, or add its folder or its Bazel target to the build.
  rank: 66
  patterns:
    - 'fatal error: (?P<header>[^\s:]+): No such file or directory'
    - "fatal error: '(?P<header>[^']+)' file not found"
  matches: ['demo.c:1:10: fatal error: zlib.h: No such file or directory', "demo.c:1:10: fatal error: 'zlib.h' file not found"]
  misses: ['-- Looking for zlib.h - not found']

compile.unsupported-flag:
  title: This compiler doesn't know a flag
  advice: Use a compiler that has it, or turn off the feature that asks for it.
  rank: 66
  patterns:
    - 'error: (?:unrecognized command[- ]line option|unknown argument:?|unsupported option) [^\w-]*(?P<flag>-[\w=+.,-]+)'
    - 'error: (?:invalid feature modifier|unknown value|bad value).*-m(?:arch|cpu|tune)'
  matches: ["gcc: error: unrecognized command-line option '-mfancy'"]
  misses: ["cc1plus: warning: unrecognized command-line option '-Wno-fancy'"]

compile.compiler-crash:
  title: The compiler crashed
  advice: Try another version of it, or compile that file with less optimisation.
  rank: 68
  patterns: ['internal compiler error', 'frontend command failed']
  matches: ['demo.cc:9:1: internal compiler error: in expand_expr, at expr.c:100']
  misses: ['checking the internal compiler flags']

compile.error:
  title: The code doesn't compile
  advice: Fix the first error; later ones often follow from it. If other compilers pass, look for a missing include.
  rank: 60
  patterns: ['(?P<file>[^\s:]+\.(?:[chS]|cc|cpp|cxx|hpp|inc|tcc|cu|hip|java)):\d+(?::\d+)?: (?:fatal )?error: ']
  matches: ["demo.cc:4:3: error: 'uint8_t' does not name a type"]
  misses: ['g++ -Werror=switch -c error.cc', 'demo.cc:4:3: warning: unused variable']
