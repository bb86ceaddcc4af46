# Lines that name no cause, and change what the lines around them mean.

# Nothing on such a line counts.
harmless:
  # Commands and source text, shown rather than run.
  - '^\++ \S'
  - '^\[command\]|^##\[(?:group|command|debug)\]|^(?:\[[\w -]*\d+/\d+\] |Step \d+/\d+ : )RUN '
  - '^\d+ +\|(?: |$)'
  - '^(?:echo|printf|e?grep|rg|sed|awk) +["''-]'
  - '^(?-i:fail|print|auto_configure_fail)\(["'']'
  - '^(?-i:raise|except|throw new) [\w(]|^(?-i:catch|\} catch) \('
  - '^(?-i:(?:LOG|[A-Z_]*CHECK|EXPECT|ASSERT|TF_LITE|TFLITE)[A-Z_]*)\('
  - '(?:assertRaises\w*|pytest\.raises)\('
  - '^HEAD is now at [0-9a-f]+ '
  # Tests that are named after a failure, and pass.
  - '^\[ +(?:RUN|OK|PASSED|SKIPPED) +\] |^(?-i:PASS(?:ED)?|XFAIL|SKIP(?:PED)?)\b|^ok \d+ |^[✓✔] '
  - '^\S*test.*(?-i: (?:PASSED|XFAIL|SKIPPED))(?:$| +[\[(]| in )| \.\.\. (?:ok|expected failure|skipped.*)$'
  # Probes.
  - '^checking (?:for|whether|if) .*\.\.\. (?:[^c]|c[^o]|co[^n])|^-- (?:Looking for|Performing Test|Checking for|Check for [^w])|\bconftest\.c(?:pp)?\b'
  - '^-- Could NOT find '
  - 'Error \d+ \(ignored\)$|cannot be preloaded.*: ignored'
  - "pip's dependency resolver does not currently take"
  - '^Exception ignored '
  - '^\d+:\s+\S+: error: symbol lookup error: ' # LD_DEBUG says this of every dlsym that finds nothing.
  # Bazel goes on to the next mirror, and reports an error of its own if none is left.
  - '^WARNING: Download from '
  # What TensorFlow, JAX and PyTorch print as they start without a GPU.
  - 'Unable to register cu\w+ factory|computation placer already registered'
  - '(?:\bW\d*\b|\bI\d*\b|dso_loader).*Could not (?:load dynamic library|dlopen library)|^Could not load dynamic library '''
  - 'Cannot dlopen some (?:GPU|TensorRT) libraries|TF-TRT Warning|failed call to cuInit'
  - 'xla_bridge.*Unable to initialize backend|Failed to load image Python extension'
  # What any Android device logs about its own parts.
  - 'Could not load \S+ from (?:sphal|default|vendor) namespace|\blib(?:magtsync|penguin|perfctl|EGL_\w+|GLESv\w+_\w+|qti\w+|gui\w+|Edmnativehelper)\.so\b'
  - '^Rejecting re-init on previously-failed class|^Access denied finding property|^Unable to open libpenguin|^Failed to (?:open|load) (?:lib|/vendor/)\S*(?:perf|egl)'
  # The GPU delegate leaves such ops to the CPU.
  - '^(?:ERROR: )?(?:Following|Next) operations are not supported by GPU delegate'
  - '^@pytest\.mark\.'
  - 'avc: +denied .*permissive=|^Starting a Gradle Daemon|Local module descriptor class for \S+ not found|^ioctl c0044901 failed'
  - 'pthread_setaffinity_np failed for thread|^Error in cpuinfo: |amdgpu\.ids: No such file|module verification failed: signature|Returned hipErrorNotReady'
  - '^NCCL INFO |^\S+ \[\d+\] NCCL INFO |Failed to open /qemu\.conf|^Unable to (?:extract native debug metadata|strip (?:the following )?librar)'

# A cause on such a line counts only if a failure follows soon, and no other cause is found.
warning:
  - '^\W{0,4}warn(?:ing)?\b|^\S+:? (?-i:[wW]arning)[: ]|:function [^:]*: warning: |^(?:\S+ ){0,2}\S*\wWarning: |^(?-i:W\d{4} |W\d* \S+:\d+\]|W: |note: [^/]|DEBUG:|\[W:)|: note: '
  - '^(?-i:\[?(?:W|DEBUG)\b[] ])|^\[\w+\] (?-i:\[W\]) '
  - '\(ignored\)|\bnon-?fatal\b|\(optional\)|, (?:ignoring|skipping|continuing)\b|\bcontinuing (?:without|anyway)'
  - '^MIOpen\S*: Warning|\[W:onnxruntime|^w: |^\[WARN(?:ING)?\]|^CMake (?:Deprecation )?Warning'
  - '^NDK is missing a "platforms"'
  - '\blevel=(?:warn(?:ing)?|debug)\b'
  - 'Ignoring visible gpu device|\bcpuinfo?\w* warning: |^Tensile::WARNING|^\S+ : warning \w+: |\. Defaulting to |, trying \w+$'

# What went wrong just before is being tried again, or done another way.
retry:
  - '\bretrying\b|\bwill retry\b|\bretry(?:ing)? (?:in|after) \d|^\W{0,4}retry (?:attempt |#)?(?:1|2|3|4|5)\b|\btrying again\b'
  - '\battempt #?(?:[2-9]|\d\d)(?: of |/)\d+\W*$'
  - '\btrying (?:the )?(?:next|another|fallback|mirror|alternat\w+)\b|\bfall(?:ing)? back (?:to|on)(?:$| (?:[^o]|o[^p]|OpenGL$))|\busing (?:the |a )?cached (?:copy|file|version)'

# A tool gives up, and what it ran may speak after this. Groups that verdicts capture are added to the causes near them.
opening-verdict:
  - 'error executing \w* ?command \(from target (?P<target>[^\s)]+)\)'
  - '^ERROR: .* failed: \((?:Exit \d+|[a-z ]+)\)|^(?P<target>@?\S*//\S+) +(?-i:FAILED) in '
  - '^(?-i:FAILED): |^FAILURE: Build (?:failed|completed with)|^> Task \S+ FAILED|\] BUILD FAILURE'
  - '^##\[error\]|did not complete successfully: exit code|^ERROR: failed to (?:solve|build)'
  - '^error: metadata-generation-failed|^ERROR: (?:Failed to build|Could not build wheels)|^npm (?:ERR!|error) code '
  - '^The following tests FAILED|^\[  FAILED  \] |^(?-i:FAILED) (?:\(|\S+::)|^FAILURES!!!'
  - '^FATAL EXCEPTION|^(?:\* )?What went wrong:|^Failed to build iOS app|^INSTRUMENTATION_(?:FAILED|ABORTED)|shortMsg=Process crashed'
  - 'linker command failed with exit code|^collect2(?:\.exe)?: error: '
  - '^ERROR: (?:\S+ )?An error occurred during the fetch of repository|^ERROR: \S+ in \S+ (?:rule|aspect) (?:@|//)\S+:$'
  - '^(?:> |Error: ?)?Execution failed for task |^:\S+ FAILED$'
  - '^(?:> )?Build command failed\.|^error: subprocess-exited-with-error|^error: linking with ''|^error: failed to run custom build command'

# A tool gives up, and has said why.
closing-verdict:
  - '^\S*make(?:\[\d+\])?: \*\*\* |^ninja: build stopped|^(?:ERROR: |FAILED: )?Build did NOT complete successfully'
  - '^Target (?P<target>\S+) failed to build|; build aborted\b'
  - '^(?-i:BUILD FAILED)|^-- Configuring incomplete|returned a non-zero code: '
  - '^=* ?[1-9]\d* (?:failed in|errors? in|(?:failed|errors?), .* in) [\d.]+s'
  - '^giving up\b|\b(?:giving|gave) up after \d|\bfailed after \d+ (?:attempts|retries|tries)|^all (?:\d+ )?(?:attempts|retries|mirrors) (?:have )?failed'
  - '^Gradle task \w+ failed with exit code|^\*\* (?:BUILD|ARCHIVE|TEST) FAILED \*\*|^Build FAILED\.|^RPM build errors|^dpkg-buildpackage: error|^==> ERROR: A failure occurred'
  - '^\S*make\.exe(?:\[\d+\])?: \*\*\* |^make:\*\*\*|^Errors while running CTest|^Error compiling for board |^Exception: Gradle task \w+ failed'
  - '^scons: (?:\*\*\* |building terminated)|^&&&& FAILED '

# A CI service's step has failed.
final-verdict:
  - 'Process completed with exit code [1-9]|^ERROR: Job failed|The command exited with status [1-9]|^Finished: FAILURE|Exited with code exit status [1-9]'

# A tool complains: the likeliest lines of a failure that no signature knows.
error:
  - '^(?:\S+: ){0,3}(?:fatal )?error: \S|^(?:\S+: )?fatal: \S|^error\[\w+\]: |^(?-i:\[FATAL \d|E: (?:Sub-process|Failed|Unable|Could not|Unmet)|\[(?:ERROR|FATAL)\] \S|PANIC: )|^panic: '
  - '^(?:Caused by: |Exception in thread "[^"]*" )?[\w.$]*(?-i:Error: |Exception: )\S'
  - '^Exception in thread |^Error in (?:fail|[a-z_]+): |^thread .* panicked at '
  - ': command not found$|^\S*sh: \d+: \S+: not found$|^\S*sh: .*: (?:Permission denied|No such file or directory|unbound variable)$|: syntax error near '
  - '^\S+: line \d+: .*: (?:Permission denied|No such file or directory|unbound variable)$'
  - '^(?:\S+ ){0,4}(?:exited|failed) with (?:exit |error |return )?(?:code|status):? [1-9]\d*\.?$'
  - 'Traceback \(most recent call last\):$|^(?:\S+ ){0,3}Unhandled (?:\w+ )?exception|^Fatal Exception: |^Uncaught \w*(?:exception|error)'
  - '^(?:Caused by: )?java\.(?:lang|nio|io|util)\.[\w.]+(?-i:Exception|Error)$|^Error:\S'
  - '^\S+(?: \S+)? ?: (?:fatal )?error (?-i:[A-Z]{1,6})\d+ ?: |^(?-i:(?:\S+ ){0,2}(?:- )?(?:\[ERROR\]|\[FATAL\]|\[CRITICAL\]|CRITICAL -|FATAL -|CRITICAL:|FATAL:))'
  - '\[E:onnxruntime|\[ERROR:flutter|^Error Domain='
  - '^(?-i:ERROR   *)\S|^(?-i:\[ERROR:)\d|^\w+(?-i:Error|Exception) \(\w|dlopen failed: |^(?-i:FAILURE|FATAL|CRITICAL): \S|^Error! '
  - '^ld: (?:targeted|file|unknown|could not|in section|invalid|unexpected) |^(?:\S+ )?\S*(?-i:ERROR):\S'
  - '^\S*sh: (?:\S+: )?\d+: (?:\S+: )?Syntax error: '
  - '^(?:[a-z]\w*\.)+\w*(?-i:VersionConflict|NotFound|_state\.\w+): |^\S+:\d+: \*\*\* '
  - '^(?-i:Error)\[(?:Pe|Li)\d+\]: |^(?:\S+ )?error (?-i:TS|CS|NU|MSB|NETSDK|LNK)\d+ ?: |^(?:tar|gzip|xz|unzip|bzip2): .*(?:not in gzip|unexpected e|not recoverable|does not look like|cannot find zipfile|not recognized)|^\[!\] \w+ .*(?:could not|unable|error)|^(?:gyp|node-pre-gyp) ERR! stack \w*Error'
  - '\[ErrorCode:\w+\]|\[ONNXRuntimeError\]|^The type initializer for ''.*'' threw'
  - '^\S+: (?:line )?\d+: cd: '
  - '^Caused by (?:[a-z]\w*\.)+\w+(?-i:Exception|Error)\b|^(?:\[[^\]]*\] )?(?-i:\[E\]|\[F\]) \w\w'
  - '^(?:cv2|socket|struct|zlib|re|pygame)\.error: |^(?:\S+ ){1,2}\S+: error: (?:unrecognized arguments|argument \S+: |the following arguments are required)'
  - '^(?:\S+: )+fatal error: \S|^EP Error:? \S'
  - '^Exception has occurred[:.]'
  - '^(?-i:CONFLICT): \S'
  - '\[CXX1\d\d\d\] \S'
  - '"(?:kind|level|severity|levelname)": ?"(?:error|fatal|critical)"'
  - '\bcargo::error='
  - '^(?:ptxas|nvlink|nvcc) (?:fatal|error) +: '
  - '\] \*ERROR\* \w|\blevel=(?:error|fatal) |called .Result::unwrap\(\). on an .Err|: catastrophic error: '
  - '^(?-i:Uncaught \(in promise\) |Invariant Violation: |CommandInvokationFailure: )|^==> Error: '

# These words are too vague to tell of a failure, except in the last part of a log, with no success after them.
complaint:
  - '^\W{0,4}(?:\S+:? +){0,6}\[?(?:error|fatal|failure|exception|critical|panic)\b ?[:!\]] *(?:$|[^\d ])|(?:^|[\s\[])(?-i:ERROR|FATAL|FAILED|FAIL)\b[^=_-]|^(?-i:Error|Exception) \w'
  - '\b(?:failed|unable|not able) to \w|(?:^\W{0,4}|: |\] | - )(?:could ?n[o'']t|can ?not|can''t|error (?:while|when|in|during|\w+ing)) \w'
  - '[a-z''")] (?:has |have )?failed(?:[.!]*$|[:,] *\D| with | for | in \D| at | on | because | due | \()|^(?:[\w.$]+(?:Error|Exception)|Failed|Aborting)\W*$'
  - '\w(?-i:Error|Exception)(?:: | ?\()|\b(?:an? (?:\w+ )?(?:error|exception) (?:has )?occurr?ed|went wrong|has stopped|has crashed)\b'
  - '\b(?:No such file or directory|Permission denied|Access is denied|Operation not permitted|Invalid argument|Input/output error|Read-only file system|Broken pipe)\b'
  - '(?:^|: )(?:invalid|unsupported|unrecognized|unknown|unexpected|missing) \w|\b(?:(?:is|are) not supported|(?:was|is|be) not found|(?:could|can) ?not be \w+|does ?n[o'']t (?:exist|match)|is (?:missing|invalid)|not found[.!]?$)'
  # A thrown message with its source line.
  - '\w\.(?:cc|cpp|hpp|h):\d+: \w'
  - '\[Hardware Error\]: |\bwas not declared\b|\bNo matching \w'
  - '(?-i:\bERR! )'
  - '\b(?:errors?|fail(?:ed|ure|s)|fatal|abort(?:ed|ing)?)\b(?: (?:for|in|on|while|at|with|from|is|was|code)\b|\.\.|!| \(?[-A-Z]*\d+\)?:|: ?[^\d ])|(?-i:_(?:ERROR|FAILED|FAILURE|INVALID|NOT_FOUND)|(?:ERROR|INVALID)_[A-Z])'
  - '\b(?:not found|not available|not installed|not recognized|not permitted|not allowed|no longer supported|unresolved|undefined(?:$|\W+[^b\W]\w*)|incompatible|insufficient|mismatch|corrupt(?:ed)?|unexpectedly|timed out|out of (?:range|bounds|memory))\b|\b(?:can ?not|can''t|could ?n[o'']t|unable to) [a-z]{2}'
  - '^No \S+(?: \S+){0,4} (?:found|available|connected|detected|specified|provided)\b|^(?-i:Bad state|[EF] \S+:\d+\]|[EF]\d{4} )|\*\*\* .*Stop\.$'
  # What interpreters and checks say, without the name of the exception.
  - '\bhas no (?:attribute|member|method|field|property)\b|\bis not (?:defined|callable|subscriptable|iterable|set|valid|an? \w|compatible|implemented|registered|initiali[sz]ed)|\bnot defined\b|\bwas (?:false|not true)\b|\bexpected\b.*\b(?:but|got|found|actual)\b|\bmust (?:be|have|not)\b|\b(?:does|do|did) ?n[o'']t (?:support|have|contain|work|fit|recognize|seem|appear)|\bthrew\b|\bunsupported\b|\bnot (?:\w+ly |yet )?(?:supported|implemented)\b|^usage: |\btoo (?:many|large|long|old|new|small|few)\b|\billegal \w|\bcrash(?:ed|es)\b|\bnull (?:pointer|object)|\bdenied\b|\brefused\b'
  - '^Error \(\w+\): |^#error |^[❌✗✖] |\bnot exists?\b|\bis required\b|\bnull (?:value|reference)\b|\bnot set to\b|\bdied\b|\bundeclared\b|^\W*(?:invalid|unsupported|unknown|no such|bad) \w|^no \w+ .*\b(?:found|discovered)\b'
  - '\bNo module named\b'
  - '错误|异常|失败|无法|找不到|未找到|不存在'
  - '^No (?:valid|suitable|compatible|supported|usable|available|working) \w|\bis incorrect\b'
  - '^Found no \w|\bshould exist\b'
  - '\bexception:[A-Z]|\bis (?:now )?invalid\b'
  - '["''](?:error|error_?message|exception)["'']: ?["''{]\w*|\bfailed: (?:[1-9]|0\.\d)'
  - '\bdiscrepanc(?:y|ies)\b'
  - '\bexpect\w* \d+ .*\b(?:given|got)\b|\bnot in (?:the )?range\b'
  - '^(?:INFO: \S+ \S+ )?Time-?out \w+ing\b|\bill-formed\b|\bmalformed\b'
  - '\bmissing \w+ \w+ for\b|\bno entry \S+ in archive'
  - '^(?-i:\[!\]|e:|E:|Status Message:|Failure \[) ?\S|^Exception\(\d+\) tid|^<class ''[\w.]+Error''>|^(?:\w+\.){2,}[A-Z]\w+: \w'
  - '\brequires\b.* (?:or (?:later|higher|newer|above)|to be)\b|\byou (?:must|need to)\b|\bplease (?:install|set|add|upgrade|update|specify|make sure)\b|\bis (?:too low|disabled|removed|unavailable)\b|\bnot (?:equal|large enough|accepted)\b|\bconflict(?:s|ing)\b|\bCircular dep'
  - '\(\) failed\b|\bwas unexpected\b|\berror -\d|\boverflow\b|\bwrong \w|\bdo(?:es)? not (?:match|provide)\b|^There (?:is|are) no \w|^Did not find \w'
  - '{{no-such-file-in-other-scripts}}|{{no-such-command-in-other-scripts}}|{{permission-denied-translated}}'

# These count anywhere, unless a success follows or the log ends well.
outright-complaint:
  - '^(?:\W{1,4}|\[[^\]]*\] |\S+: |[\w ]{1,20}: )?(?:failed to|unable to|could not|couldn''t|can ?not|can''t) (?:open|load|find|locate|create|init|read|write|parse|build|compile|run|start|resolve|import|alloc|exec|conver|install|link|fetch|download)'
  - '(?-i:\wException: |\b(?:Runtime|Value|Type|Import|Attribute|Key|Index|Name|OS|IO|Assertion|Link|Found|Method|Field)Error[:;] )|\[Hardware Error\]: '
  - '^(?-i:Error|Exception) (?:occurred|connecting|while|when|loading|opening|running)\b|^\S+: No such file or directory$'
  - '^(?:invalid|unsupported|unrecognized) (?:argument|option|value|target)|: Invalid argument: \w'
  - '^(?:[\w()<>:.''/-]+ ){1,6}failed(?:[.!]|: \S.*| for \S.*)$|^\[\w+ Error\] |^No such \w+:? '''
  - '{{no-such-file-translated}}'

# A log that was cut in the middle of a stack trace shows a failure, if nothing of its cause.
stack-frame:
  - '^at [\w$.]+\.[\w$<>]+ ?\(.*\)$|^File "[^"]+", line \d+, in |^#\d+ +(?:pc [0-9a-f]{4}|0x[0-9a-f]+ in )'

# A program dies of something other than a choice of its own to abort.
fault:
  - '(?:^|: |\d |\()(?:Segmentation fault|Illegal instruction|Bus error|Floating point exception)|(?:signal \d+ \(|received signal )SIG(?:SEGV|ILL|BUS|FPE)'

# On these lines, such words are no complaint.
remark:
  - '^(?-i:I\d{4} [\d:.]+ +\d+ \S+:\d+\] |I \S+:\d+\] )'
  - '^\W?(?-i:INFO|NOTE|VERBOSE|DEBUG)\b|^-- '
  # What packages say as they are installed in a container.
  - '^(?:debconf|invoke-rc\.d|start-stop-daemon|update-alternatives|dpkg-preconfigure): |^Failed to (?:open connection to "system" message|connect to) bus|^Failed to (?:resolve (?:user|group)|preset unit)'
  - '^(?:Unpacking|Setting up|Selecting|Preparing|Collecting|Requirement already|Installing|Copying|Creating|Adding|inflating:|Note:) |^\[[\d %/,]+\] '

# After these, such words were not the end.
good-end:
  - '^\W{0,4}(?:all )?(?:done|ok|finished|passed|complete|completed|success(?:ful(?:ly)?)?|ready)\b|\b(?:succeeded|successfully|is ready|passed)\W*$'
  - '\(ignored\)$|\bexit(?:ed with)? (?:code|status):? 0\b|^Cleaning up orphan processes|^#\d+ DONE'
  - '\b0 (?:errors?|failed|failures?)\b|\b(?:errors?|failures?|failed): 0(?:$|[^.\d]|\.(?:$|\D))|^Results saved to|^\d+ operations will run on the GPU|^Process finished with exit code 0'

# A process of a logcat has crashed. Without a `pid`, it is the one that wrote the line.
crashed-process:
  - '^FATAL EXCEPTION|^Fatal signal \d|JNI DETECTED ERROR IN APPLICATION|\] Unhandled Exception: |thread exiting with uncaught exception'
  - '^Process: (?P<package>[\w.]+)\S*, PID: (?P<pid>\d{1,7})'
  - '^pid: (?P<pid>\d{1,7}), tid: .*>>> (?P<package>\S+) <<<'

# Complaints that no verdict followed were not fatal.
success:
  - '{{built}}'
  - '{{downloaded}}'
  - '{{booted}}'

# Nor was any cause before these.
tests-passed:
  - '^100% tests passed|^=* ?\d+ passed(?:, \d+ (?:skipped|xfailed|xpassed|warnings?|deselected|rerun))* in [\d.]+s|^\[  PASSED  \] \d|^OK \(\d+ tests?\)$|^all tests passed'
  - '^Executed \d+ out of \d+ tests?: \d+ tests? pass(?:es)?\.$|^INFO: Build completed successfully'

# Nor was anything at all.
job-passed:
  - '^Finished: SUCCESS|^Job succeeded'
