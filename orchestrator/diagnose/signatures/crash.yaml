crash.assertion:
  title: An assertion failed
  advice: The line names the condition that didn't hold. Look at the values that the caller passed; the first frame of your own code in the backtrace shows where.
  rank: 30
  patterns:
    - 'Assertion [''"].*[''"] failed|Assertion failed[:!,]|: Assertion .* failed\.?$|\bASSERT(?:ION)? (?:FAILED|FAILURE)\b|(?-i:\bCHECK FAILED) at |failed assertion ''|assertion failed in '
    - '\b[DQ]?Check failed: |\bCheck [^a-z].* failed: |\bCheck \S+(?: [<>=!]=? \S+)? failed: |UNREACHABLE executed|device-side assert triggered'
    - '^(?-i:F0000 00:[\d:.]+ +\d+ |[\d-]+ [\d:.]+: F )\S+:\d+\] |\*\*\* Check failure stack trace'
    - '\(-\d+:Assertion failed\)|^(?-i:F\d{4} [\d:.]+ +\d+ )\S+:\d+\] (?:check|assert)'
    - 'GGML_ASSERT(?:: |\(.*\) failed)|RET_CHECK failure|Expression: .*assertion|Debug Assertion Failed'
    - '\[enforce fail at \S+\] \. |\(-215\) '
  unless:
    - '-CRITICAL \*\*: '
    - 'superclass access check failed|^ld: '
  matches:
    - "demo: demo.c:3: main: Assertion `n > 0' failed."
    - 'F libc    : demo.cc:5: int run(): assertion "n > 0" failed'
    - 'F0101 00:00:01.000000 7 demo.cc:9] Check failed: n > 0 (0 vs. 0)'
    - '/llama.cpp/ggml/src/ggml-cuda/fattn.cu:67: GGML_ASSERT(ggml_is_contiguous(src0)) failed'
  misses:
    - '12 assertions, 0 failed'
    - 'Check the device log for details. 2 tests failed: none ran'

crash.signal:
  title: A program crashed
  advice: Get a backtrace with symbols, from a debugger or from ndk-stack. For a step of a run, matrix shell opens its container.
  advice-if:
    - evidence: 'Sanitizer'
      advice: Fix the first report; its stacks show the access, and where the memory came from. Build with -g for file names and lines.
    - evidence: 'SIGILL|Illegal instruction|illegal hardware|\(ILLEGAL\)'
      advice: The code was built for a newer processor than this one. Build without -march=native, or use a package for this processor.
    - evidence: 'SEGV_ACCERR'
      advice: If the backtrace is in JNI_OnLoad or the linker, a library may not fit 16 KB pages. Check it with matrix inspect app.apk, and update the dependency that ships it.
    - evidence: 'what\(\):|uncaught exception|terminate called'
      advice: A C++ exception was not caught, and the message is its own. To see where it is thrown, use catch throw in gdb.
    - evidence: 'JNI DETECTED ERROR'
      advice: Native code misused JNI. Check for a pending exception after each call, and don't keep a local reference or a JNIEnv beyond its call.
    - context: 'Fatal signal|Abort message|tombstone|#\d\d pc |fault addr'
      advice: Run the logcat through ndk-stack -sym with the unstripped libraries, to see where it crashed. A TensorFlow Lite interpreter must not be used by two threads at once, or after it is closed.
  rank: 20
  headings:
    - 'terminate called after throwing|Fatal signal \d+|^signal \d+ \(SIG|(?:ERROR|WARNING): (?P<sanitizer>\w+Sanitizer): '
  patterns:
    - '(?:^|: |\d |\] |\()(?-i:Segmentation fault|Illegal instruction|Bus error|Floating point exception|Aborted|Abort trap|Trace/breakpoint trap)(?:$|: \d|\)|  | \()'
    - '(?:^|zsh: )(?:segmentation fault|illegal hardware instruction|bus error)(?:$|  | \()|^zsh: abort |\(core dumped\)'
    - '(?:signal|Signals\.)\W{0,3}(?:\d+\W{1,3})?(?-i:(?P<signal>SIG(?:SEGV|ABRT|ILL|BUS|FPE|TRAP|SYS)))\b|(?-i:(?P<signal>SIG(?:SEGV|ABRT|ILL|BUS|FPE))) (?:\(0x\w+\) at pc|\(@0x|received)'
    - '(?-i:(?:^|: )(?P<signal>SIG(?:SEGV|ABRT|ILL|BUS|FPE)))(?:$|: |  | 0x| \()|^Cause: null pointer dereference|^Abort message: '
    - '\*\*\*Exception: (?:SegFault|Illegal|Numerical|Bus error)|\((?-i:SEGFAULT|ILLEGAL)\)|(?:Subprocess|Child) aborted|uncaught target signal \d+|segfault at [0-9a-f]+ ip'
    - 'terminate called without an active|terminating (?:with|due to) uncaught exception|terminate_handler unexpectedly'
    - '\*\*\* (?:stack smashing|buffer overflow) detected|double free (?:or corruption|detected)|(?:free|malloc|realloc|munmap_chunk)\(\): (?:invalid|corrupted|unaligned)|EXC_BAD_ACCESS|EXC_CRASH|EXC_BAD_INSTRUCTION'
    - '^SUMMARY: (?P<sanitizer>\w+Sanitizer): |^what\(\): |JNI DETECTED ERROR IN APPLICATION|^Fatal Python error: (?:Segmentation|Aborted|Illegal|Bus error|Floating)'
    - 'Windows fatal exception: |Access violation (?:reading|writing|executing)|exit(?:ed with)? code:? (?:-1073741819|3221225477|0xC0000005)|\(interrupted by signal \d+|^#00  ?pc [0-9a-fx]{4}'
    - 'signal: (?:segmentation fault|aborted|illegal instruction|bus error)|(?:Exception thrown|Unhandled exception) at 0x|corrupted (?:size vs\. prev_size|double-linked list)|Scudo ERROR: |FORTIFY: \w+: |\b0xC0000(?:005|01D|409|374|0FD)\b'
    - 'Caught signal (?:4|6|7|8|11) \('
    - 'exit (?:status|code):? (?:3221225477|3221226356|3221226505|3221225725|3221225501)\b'
    - 'Guru Meditation Error: |abort\(\) was called at PC|FaultType: \w+Fault|System\.AccessViolationException|^Fatal Python error: Py[A-Z]\w+: |EXCEPTION_(?:ACCESS_VIOLATION|ILLEGAL_INSTRUCTION) (?:\(|at 0x)'
    - '^\[\d+\] +\+? *\d+ (?:segmentation fault|illegal hardware instruction|bus error|abort) |^Exception Type: +EXC_|^pure virtual method called|^stack corruption detected|RuntimeError: memory access out of bounds'
    - 'Segmentation (?:error|violation)|Speicherzugriffsfehler|Erreur de segmentation|Violación de segmento|Falha de segmenta|Errore di segmentazione|段错误'
    - '^Exception Code: 0x[89C]0000'
    - 'code=dumped, status=\d+/(?:SEGV|ABRT|ILL|BUS|FPE)'
    - 'JNI ERROR \(app bug\): |^FORTIFY: \w|^fdsan: attempted to |^Pointer tag for 0x\w+ was truncated|seccomp prevented call to disallowed|exit(?:ed|ing) without calling DetachCurrentThread|^VM aborting$|invalid pthread_t 0x|No pending exception expected'
    - 'Trace/BPT trap|malloc: \*\*\* error for object|malloc\(\): \w+ (?:\w+ ){0,4}corrupted|Run-Time Check Failure #|A stack overflow in task \S+ has been detected|Aborted\(native code called abort|Caught error: .*\(signal \d+\)|^\[\d+\] +\+ +(?:Segmentation fault|Aborted)'
  hints:
    - 'exit (?:code|status):? (?:132|134|135|136|139|-6|-11)\b|\] Error (?:132|134|135|136|139)$|\(Exit 1(?:32|34|39)\)|non-zero code: 1(?:32|34|39)\b'
    - ':\d+:\d+: runtime error: '
    - '^#\d\d +pc 0[0-9a-fx]{4}|\*\*\* \*\*\* \*\*\* \*\*\*|^pid: \d+, tid: .*>>> '
    - 'segmentation fault|\bsegfault|(?-i:\bSIG(?:SEGV|ABRT|ILL|BUS)\b)'
    - '^#\d+ +0x[0-9a-f]+ in (?:__GI_)?(?:raise|abort) \('
    - 'terminate called recursively'
    - '^Abort message:$'
  unless: ['handler|\bhandle SIG']
  matches:
    - 'bash: line 1:    12 Segmentation fault      ./demo'
    - 'make: *** [Makefile:3: check] Aborted'
    - 'F libc    : Fatal signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0 in tid 7'
    - 'qemu: uncaught target signal 4 (Illegal instruction) - core dumped'
    - 'libc++abi: terminating due to uncaught exception of type std::__1::system_error: mutex lock failed: Invalid argument'
    - '*** stack smashing detected ***: terminated'
    - 'JNI DETECTED ERROR IN APPLICATION: input is not valid Modified UTF-8: illegal continuation byte 0x20'
    - 'Windows fatal exception: stack overflow'
    - 'Exception 0xc0000005 0x0 0x10 0x7ffb2c1d8a2e'
    - 'Guru Meditation Error: Core  0 panic''ed (LoadProhibited). Exception was unhandled.'
    - 'pure virtual method called'
    - 'JNI ERROR (app bug): local reference table overflow (max=512)'
    - 'malloc(): unsorted double linked list corrupted'
  misses: ['installing a handler for SIGSEGV', 'Aborted jobs: 0']
