x-compile: &compile
  exits: true
  recovered-by: ['{{built}}']

compile.missing-header:
  <<: *compile
  title: A header was not found
  advice: Install the package that has it, or add its folder or its Bazel target to the build.
  advice-if:
    - header: '^(?:Python|pyconfig)\.h$'
      advice: Install Python's development files, such as python3-dev, for the interpreter that the build uses.
    - header: '^(?:cmath|cstdlib|cstddef|cstdint|iostream|vector|string|memory|algorithm|type_traits|utility)$'
      advice: The compiler finds no C++ library. Clang takes the newest GCC that is installed, so install that version's libstdc++ development package.
    - header: '^(?:flatbuffers|absl)/'
      advice: TensorFlow Lite's C++ headers need those of FlatBuffers and Abseil, in the versions that it was built with. Add them to the include path, or use the C API.
  rank: 66
  patterns:
    - '(?:\d|<command-line>|\bcc1\w*): (?:fatal )?error: (?P<header>[^\s:]+): No such file or directory'
    - 'fatal error: (?P<header>[^\s:]+\.(?:h|hh|hpp|inc|cuh)): '
    - 'error: ''(?P<header>[^'']+)'' file not found'
    - 'Cannot open include file: ''(?P<header>[^'']+)|error: cannot open source file "(?P<header>[^"]+)'
    - 'error: no include path in which to search for (?P<header>\S+)'
    - '\(Xcode\): ''(?P<header>[^'']+)'' file not found|^''(?P<header>[^'']+\.h)'' file not found'
    - '致命错误： ?(?P<header>\S+)：没有那个文件或目录'
    - 'error C1083: .* (?P<header>\S+\.(?:h|hpp|inc))\W'
    - 'Cannot compile ''(?P<header>\w+\.h)'''
    - 'error RC1015: cannot open include file ''(?P<header>[^'']+)|Your kernel headers for kernel \S+ cannot be found'
  unless:
    - 'cc1\w*: fatal error: \S+\.(?:c|cc|cpp|cxx): '
    - '^MIOpen\(\w+\): '
    - '[/\\]comgr-\w+[/\\]'
  hints:
    - '(?:^|error: )(?P<header>[^\s:]+\.(?:h|hpp)): No such file or directory'
  matches:
    - 'demo.c:1:10: fatal error: zlib.h: No such file or directory'
    - "demo.c:1:10: fatal error: 'zlib.h' file not found"
    - 'demo.cc:1:10: fatal error: span: No such file or directory'
    - 'demo.c:1:10: 致命错误：zlib.h：没有那个文件或目录'
    - 'a.cu(3): catastrophic error: cannot open source file "cudnn.h"'
    - '/usr/include/limits.h:124:26: error: no include path in which to search for limits.h'
    - 'Lexical or Preprocessor Issue (Xcode): ''tensorflow/lite/kernels/register.h'' file not found'
    - 'app.rc(10): fatal error RC1015: cannot open include file ''afxres.h''.'
  misses:
    - '-- Looking for zlib.h - not found'
    - "probe.c:1:10: fatal error: omp.h: No such file or directory\nSuccessfully built demo"

compile.unsupported-flag:
  <<: *compile
  title: This compiler doesn't know a flag
  advice: Use a compiler that has it, or turn off the feature that asks for it.
  advice-if:
    - evidence: 'unknown architectural extension|unknown architecture|\bas: unrecognized'
      advice: This is the assembler's error, so install newer binutils; a newer compiler won't help. Or turn off the feature, such as XNNPACK_ENABLE_ARM_I8MM or XNNPACK_ENABLE_ARM_BF16.
    - flag: '^-mavx(?:vnni|512fp16)|^-mamx'
      advice: Use a newer compiler, or turn off XNNPACK's kernels for it, as with --define=xnn_enable_avxvnniint8=false or -DXNNPACK_ENABLE_AVXVNNIINT8=OFF.
    - evidence: 'target ID|gpu architecture'
      advice: This compiler doesn't know that GPU. Correct the list of targets, or use a release of ROCm or CUDA that has it.
  rank: 67
  patterns:
    - 'error: (?:unrecognized (?:command[- ]line option|argument (?:in|to) option|debug output level)|unknown (?:argument(?: ignored)?|warning option)|unsupported option|optimization flag|argument unused during compilation):? ''?(?P<flag>-[\w=+.,-]+)?'
    - 'error: (?:invalid|unknown|bad|unsupported|unrecognized) (?:feature modifier|value|argument|arch name|integral value|linker name|-m\w+ target).*?[ ''](?P<flag>-[\w=+.,-]+)'
    - 'error: (?:unknown target (?:CPU|ABI|triple)|invalid target ID|unsupported (?:HIP|CUDA) gpu architecture|unrecognized (?:-m\w+ target|argument to ''?-f))'
    - 'error: the clang compiler does not support ''(?P<flag>[^'']+)|error: ''?(?P<flag>-[\w=+-]+)''?:? (?:no option|is not (?:valid|supported))'
    - 'error: command[- ]line option ''(?P<flag>[^'']+)'' is valid for|Error: unknown (?:architectural extension|architecture|cpu) '
    - '(?:{{linker}}|\bas): (?:error: )?(?:unrecognized|unknown) (?:option|argument|-z value):? ''?(?P<flag>[\w=+.,-]+)'
    - '{{linker}}: (?:error: )?(?P<flag>-\S+): unknown option|{{linker}}: unrecognised emulation mode'
    - 'nvcc fatal +: (?:Unknown option|Unsupported gpu architecture|Value .* is not defined for option)'
    - 'error D8021 ?: invalid numeric argument|^(?:error|javac): (?:invalid (?:flag|(?:source|target) release):|release version \d+ not supported)'
    - 'error: (?:unsupported argument ''[^'']*'' to option|invalid library name in argument) ''(?P<flag>[^'']+)|\(LLVM option parsing\): Unknown command line argument'
    - '(?:gcc|g\+\+|cc1\w*|\bcc|c\+\+)\S*: error: (?:argument to ''-|unrecognized \w+ value|unknown [\w -]+ ''|dwarf version \d+ is not)'
    - '{{linker}}: .*(?:unknown -z option|must take one of the following arguments|invalid hash style|error: unknown (?:--[\w-]+|emulation))'
    - 'error: (?:option ''(?P<flag>[^'']+)'' cannot be specified|invalid argument ''(?P<flag>-[^'']+)'' not allowed|(?:the )?''?(?P<flag>-[\w=+-]+)''? (?:option )?(?:requires|cannot be used|conflicts with)|unknown FP unit|unsupported CPU|target feature .* not supported)'
    - 'Command line error D8\d+ ?: '
    - 'error: no such file or directory: ''(?P<flag>/(?:std:\S+|D\w\S*|[wW]\w{0,6}|EHsc|M[DTP]d?|O[12dx]|utf-8|bigobj|arch:\w+|Z[ci]\S*))'''
    - 'error: ''?(?P<flag>-m[\w=+.-]+)''?: selected (?:architecture|processor) lacks|error: language \w+ not recognized|error: invalid (?:offload arch combination|version number in)|option: may only occur zero or one times|Unsupported \.version [\d.]+; current version'
  unless:
    - 'unrecognized arguments: '
    - '''-fuse-ld=\w+'''
    - 'invalid value ''[^'']*'' for ''--[\w-]+ <'
  matches:
    - "gcc: error: unrecognized command-line option '-mfancy'"
    - "clang: error: unknown argument: '-fno-fancy'"
    - "error: invalid value 'c++29' in '-std=c++29'"
    - "cc1: error: bad value ‘fancy’ for ‘-march=’ switch"
    - "/usr/bin/ld: unrecognized option '--fancy'"
    - 'error: unknown target CPU ''armv8.2-a+dotprod'''
    - 'clang: error: the clang compiler does not support ''-march=native'''
    - 'nvcc fatal   : Unsupported gpu architecture ''compute_30'''
    - 'cl : Command line error D8021 : invalid numeric argument ''/Wno-sign-compare'''
    - 'clang++: error: option ''cf-protection=return'' cannot be specified on this target'
    - 'c++: error: language hip not recognized'
  misses: ["cc1plus: warning: unrecognized command-line option '-Wno-fancy'"]

compile.compiler-crash:
  title: The compiler crashed
  advice: Try another version of it, or compile that file with less optimisation.
  rank: 68
  recovered-by: ['{{built}}']
  patterns:
    - 'internal compiler error|frontend command failed (?:with exit code|due to signal)|fatal error: error in backend: '
    - 'unable to execute command: (?:Segmentation fault|Abort|Bus error|Illegal instruction|Trace)'
    - '(?:clang|hipcc|gcc|g\+\+)\S*: (?:fatal )?error: .*(?:command failed due to signal|signal terminated program)'
    - '(?:ld|as) terminated with signal (?:11|6|4|7)\b|{{linker}}: (?:BFD .*)?internal error(?: in|, aborting)'
    - '^LLVM ERROR: (?:Cannot select|Broken (?:module|function))|An exception has occurred in the compiler'
    - 'nvcc error +: .* died due to signal (?:11|6)'
    - ''' died with status 0xC0|fatal error LNK1000: |error D8040 ?: |the compiler unexpectedly panicked|Backend Internal error: |The bug is not reproducible, so it is likely|"CL\.exe" exited with code -107'
    - 'UNREACHABLE executed at \S*/(?:llvm|clang|mlir)/lib/'
  hints:
    - 'PLEASE ATTACH THE FOLLOWING FILES TO THE BUG REPORT'
    - '^LLVM ERROR: |PLEASE submit a bug report to .*llvm'
    - '^0\.\s+Program arguments: |llvm::sys::PrintStackTrace\(|PassManager::run failed'
  unless:
    - '^Internal compiler error\. Aborting'
  matches:
    - 'demo.cc:9:1: internal compiler error: in expand_expr, at expr.c:100'
    - 'clang++: error: clang frontend command failed with exit code 139 (use -v to see invocation)'
    - 'clang++: error: unable to execute command: Segmentation fault (core dumped)'
    - 'clang++: error: amdgcn-link command failed due to signal (use -v to see invocation)'
    - 'error: the compiler unexpectedly panicked. this is a bug.'
    - 'UNREACHABLE executed at /src/llvm/lib/Target/Printer.cpp:84!'
  misses: ['checking the internal compiler flags', 'g++: internal compiler error: Killed (program cc1plus)']

compile.error:
  <<: *compile
  title: The code doesn't compile
  advice: Fix the first error; later ones often follow from it. If other compilers pass, look for a missing include.
  advice-if:
    - evidence: 'no such instruction|unknown mnemonic|selected processor does not support|unsupported instruction'
      advice: The assembler is older than the compiler, or lacks the processor's flag. Install newer binutils, or turn off the kernels that use the instruction.
    - evidence: '\[-Werror'
      advice: A warning is treated as an error. Fix it, or add -Wno-error= with the name in the brackets.
    - evidence: '''(?:std::)?u?int\d+_t''|''numeric_limits'''
      advice: 'Newer C++ libraries include less by accident. Add #include <cstdint> or <limits> to that file, or pass -include cstdint.'
    - evidence: 'incompatible version of Kotlin'
      advice: A dependency was built with a newer Kotlin. Update the Kotlin plug-in, or use an older release of the dependency.
    - evidence: 'Unresolved reference|cannot find symbol|package \S+ does not exist'
      advice: The name is in no dependency of this module, in the versions that are used. Add the dependency; if the file is a dependency's own, update that.
  rank: 60
  patterns:
    - '(?P<file>{{source}}):\d+(?::\d+)?: (?:fatal )?error: '
    - '(?P<file>[^\s:]*(?:include/[\w/+.-]+|include\\[\w\\+.-]+|<stdin>|<inline asm>|<built-in>|<command line>|<instantiation>)):\d+:\d+: (?:fatal )?error: '
    - '\{standard input\}:\d+: Error: '
    - '(?P<file>{{source}})\(\d+(?:,\d+)?\) ?: (?:fatal )?error(?: C\d+| #[\w-]+)?: '
    - '^e: (?:file://)?(?P<file>\S+\.kt):|^\[ERROR\] (?P<file>\S+\.java):\[\d+|^error\[E\d{4}\]: '
    - '^error: .* \[-Werror[,=]'
    - '^(?-i:e): (?:file:///|.*\.kt: \(\d)|^error: (?:cannot find symbol|package \S+ does not exist|cannot access \w|incompatible types)|^Error:\(\d+, \d+\) error: |\.dart:\d+:\d+: Error: |\.swift:\d+:\d+: error: |\.cs\(\d+,\d+\): error CS'
    # Parallel compilers write into each other's lines.
    - '\.(?:c|cc|cpp|h|hpp)\b.*:\d+:.*error: (?:\d+: )+\S|^(?:\S+ ?: )?(?:fatal )?error C\d{4}: '
    - '^(?:\S+ )?error: (?:use of undeclared identifier|no (?:member|type|template) named|no matching (?:function|member|constructor)|unknown type name|static[_ ]assert(?:ion)? failed|invalid (?:output|input) constraint|''[^'']+''(?: in (?:namespace )?''[^'']+'')? (?:was not declared in|is not a member of|does not name a|has no member named))'
    - '^(?-i:e): .*(?:Unresolved reference|compiled with an incompatible version)|error: No such module ''|^(?:Swift Compiler|Semantic|Lexical or Preprocessor) (?:Error|Issue) \(Xcode\)|(?P<file>{{source}})\(\d+(?:,\d+)?\): error : '
    - '^(?:fatal )?error: (?:expected (?:unqualified-id|primary-expression|identifier|expression)|invalid conversion from|cannot convert ''|redefinition of|conflicting (?:types|declaration)|implicit declaration of|call to undeclared|too (?:few|many) arguments to|no viable |call of overloaded|invalid use of|#error )|\berror C\d{4}: '
    - 'Supertypes of the following classes cannot be resolved'
    - '^(?:Error|Semantic Issue) \(Xcode\): (?:Use of undeclared|No (?:member|matching|type)|Unknown type|Cannot find .* in scope)|\.go:\d+:\d+: (?:undefined: |cannot use |syntax error)|\berror CS\d{4}: '
    - '^\S+:\d+:\d+: 错误：'
    - '^(?:\S+ )?(?:error: )?(?:No such module ''|Could not build (?:Objective-C )?module '')|^Swift Compiler Error \(Xcode\)|^(?:Semantic|Parse|Lexical or Preprocessor) Issue \(Xcode\)'
    - '^ptxas error +: |^ptxas \S+\.ptx, line \d+; error +: |\(\d+\): catastrophic error: |^e: \[ksp\] |\.proto:\d+:\d+: (?:Import "|Expected |"\S+" is not defined)|has been modified since the precompiled header|error: stack frame size \(\d+\) exceeds limit'
    - 'error: Illegal instruction detected: |reference to __host__ function|Use of unresolved identifier'
  hints:
    - 'all warnings being treated as errors|^\d+ errors? generated|Compilation failed; see the compiler|^> Compilation error\. See log|Error compiling Cython file'
    - '^\S+:\d+:\d+: (?:fatal )?error: |^(?:\S*/)?(?:cc1\w*): error: |too many errors emitted|Error compiling objects for extension|Bad return status for module build|^error: could not compile '''
    - '^compilation terminated\.|Compilation of target .* failed|Compiler failed on |Target kernel_snapshot\w* failed'
    - ''' was not declared in this scope|'' is not a member of '''
    - '^Unresolved reference:? ''?\w'
    - 'compiled with an incompatible version of Kotlin|\^ use of undeclared identifier'
    - 'some warnings being treated as errors|Ptx assembly aborted due to errors|: too many sections \(\d+\)|Hipifying failed'
  unless:
    - '^e: \S+\.gradle\.kts:'
    # Test frameworks report in a compiler's form.
    - ': error: (?:Failure!|Expected equality of|Value of: |Expected: \(|-\[\w+ test)'
    - 'ERROR: (?:test case (?:CRASHED|THREW)|(?:CHECK|REQUIRE)\w*\()'
    # OpenCV's exceptions, and Autoconf.
    - ': error: \(-\d+[:)]|^configure\.ac:|^\S*Makefile\.am:'
    - '^MIOpen(?:\(\w+\):| Error:) '
    - ': Permission denied$'
    - ':\d+::error: '
    - '[/\\]comgr-\w+[/\\]'
    - ': error: (?:CHECK(?:-[A-Z]+)?: |in "[^"]+": check )|\(\d+\): error: Value of: |has no device code compatible'
  matches:
    - "demo.cc:4:3: error: 'uint8_t' does not name a type"
    - '/tmp/cc1.s:20: Error: no such instruction: `vpdpbusd %ymm0,%ymm1,%ymm2'''
    - 'Demo.java:3: error: cannot find symbol'
    - 'MIOpen/src/a.hpp:2:7: error: no member named ''b'' in ''c'''
    - '<instantiation>:3:1: error: unknown directive'
    - 'a.cc(1): fatal error C1128: number of sections exceeded object file format limit: compile with /bigobj'
    - 'e: file:///app/src/Main.kt:20:5 Unresolved reference ''Registrar''.'
    - 'a.cu(12): catastrophic error: #error directive: "CUDA 11 required"'
    - 'error: Illegal instruction detected: Invalid dpp_ctrl value: broadcasts are not supported on GFX10+'
  misses: ['g++ -Werror=switch -c error.cc', 'demo.cc:4:3: warning: unused variable']
