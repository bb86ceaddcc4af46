# Lines that name no cause, and change what the lines around them mean.

# Nothing on such a line counts.
harmless:
  # Commands and source text, shown rather than run.
  - '^\++ \S'
  - '^\[command\]|^##\[(?:group|command|debug)\]|^(?:\[[\w -]*\d+/\d+\] |Step \d+/\d+ : )RUN '
  - '^\d+ +\|(?: |$)'
  - '^(?:echo|printf|e?grep|rg|sed|awk) +["''-]'
  - '^(?-i:fail|print|auto_configure_fail)\(["'']'
  - '^(?-i:raise|except|throw new|catch|\} catch) [\w(]'
  - '^(?-i:(?:LOG|[A-Z_]*CHECK|EXPECT|ASSERT|TF_LITE|TFLITE)[A-Z_]*)\('
  - '(?:assertRaises\w*|pytest\.raises)\('
  - '^HEAD is now at [0-9a-f]+ '
  # Tests that are named after a failure, and pass.
  - '^\[ +(?:RUN|OK|PASSED|SKIPPED) +\] |^(?-i:PASS(?:ED)?|XFAIL|SKIP(?:PED)?)\b|^ok \d+ |^[✓✔] '
  - '^\S*test.*(?-i: (?:PASSED|XFAIL|SKIPPED))(?:$| +[\[(]| in )| \.\.\. (?:ok|expected failure|skipped.*)$'
  # Probes.
  - '^checking (?:for|whether|if) .*\.\.\. |^-- (?:Looking for|Performing Test|Check(?:ing)? for) |\bconftest\.c(?:pp)?\b'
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

# A cause on such a line counts only if a failure follows soon, and no other cause is found.
warning:
  - '^\W{0,4}warn(?:ing)?\b|^\S+:? (?-i:[wW]arning)[: ]|:function [^:]*: warning: |\b\w+Warning: |^(?-i:W\d{4} |W\d* \S+:\d+\]|W: |note: |DEBUG:|\[W:)|: note: '
  - '^(?-i:\d{4}-\d\d-\d\d [\d:.,]+:? +(?:- )?\[?(?:W|WARN|WARNING|DEBUG)\b)'
  - '\(ignored\)|\bnon-?fatal\b|\(optional\)|, (?:ignoring|skipping|continuing)\b|\bcontinuing (?:without|anyway)'

# What went wrong just before is being tried again, or done another way.
retry:
  - '\bretrying\b|\bwill retry\b|\bretry(?:ing)? (?:in|after) \d|^\W{0,4}retry (?:attempt |#)?(?:1|2|3|4|5)\b|\btrying again\b'
  - '\battempt #?(?:[2-9]|\d\d)(?: of |/)\d+\W*$'
  - '\btrying (?:the )?(?:next|another|fallback|mirror|alternat\w+)\b|\bfall(?:ing)? back (?:to|on)\b|\busing (?:the |a )?cached (?:copy|file|version)'

# A tool gives up, and what it ran may speak after this. Groups that verdicts capture are added to the causes near them.
opening-verdict:
  - 'error executing \w* ?command \(from target (?P<target>[^\s)]+)\)'
  - '^ERROR: .* failed: \((?:Exit \d+|[a-z ]+)\)|^(?P<target>@?\S*//\S+) +(?-i:FAILED) in '
  - '^(?-i:FAILED): |^FAILURE: Build (?:failed|completed with)|^> Task \S+ FAILED|\] BUILD FAILURE'
  - '^##\[error\]|did not complete successfully: exit code|^ERROR: failed to (?:solve|build)'
  - '^error: metadata-generation-failed|^ERROR: (?:Failed to build|Could not build wheels)|^npm (?:ERR!|error) code '
  - '^The following tests FAILED|^\[  FAILED  \] |^(?-i:FAILED) (?:\(|\S+::)|^FAILURES!!!'
  - '^FATAL EXCEPTION: |^INSTRUMENTATION_(?:FAILED|ABORTED)|shortMsg=Process crashed'
  - 'linker command failed with exit code|^collect2(?:\.exe)?: error: '

# A tool gives up, and has said why.
closing-verdict:
  - '^\S*make(?:\[\d+\])?: \*\*\* |^ninja: build stopped|^(?:ERROR: |FAILED: )?Build did NOT complete successfully'
  - '^Target (?P<target>\S+) failed to build|; build aborted\b'
  - '^(?-i:BUILD FAILED)|^-- Configuring incomplete|returned a non-zero code: '
  - '^=* ?[1-9]\d* (?:failed in|errors? in|(?:failed|errors?), .* in) [\d.]+s'
  - '^giving up\b|\b(?:giving|gave) up after \d|\bfailed after \d+ (?:attempts|retries|tries)|^all (?:\d+ )?(?:attempts|retries|mirrors) (?:have )?failed'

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

# A test has failed, or this many have. What the groups capture goes into the fingerprint of the log's cause.
# A line with a `how` says nothing more, so it doesn't matter which of those comes first.
failed-test:
  # ctest
  - '\bTest +#\d+: (?P<test>.+?) \.*(?:Subprocess \w+)?\*\*\*(?P<how>Failed|Exception|Timeout)'
  - '\bTest +#\d+: (?P<test>.+?) \.*\*\*\*(?P<how>Not Run) +\d'
  - '^\d+ - (?P<test>.+) \((?:Failed|SEGFAULT|Timeout|Not Run|ILLEGAL|NUMERICAL|OTHER_FAULT|BAD_COMMAND)\)'
  - '^\d+ - (?P<test>.+) \((?:Subprocess|Child) (?:aborted|killed|terminated)\)'
  - '% tests passed, (?P<count>[1-9]\d*) tests? failed out of'
  # gtest, whose count stands in a name's place
  - '\[  FAILED  \] (?P<test>[^\s,]+)'
  # pytest
  - '^(?:\d+: )?(?-i:FAILED|ERROR) (?:[^\s:]*/)?(?P<test>[^\s:/]+\.py::.+?)(?: - .*)?$'
  - '^(?:\d+: )?=* ?(?P<count>[1-9]\d*)(?: failed in | failed, .* in )[\d.]+s'
  - '^(?:\d+: )?=* ?(?:\d+ \w+, )*(?P<count>[1-9]\d* errors?) in [\d.]+s'
  # unittest, Bazel, Go, Cargo, Gradle and TAP
  - '^(?:FAIL: test|ERROR: test)(?P<test>\w* \([\w.]+\).*)$'
  - '^(?P<test>@?\S*//\S+) +(?-i:FAILED|TIMEOUT) in '
  - '^--- FAIL: (?P<test>\S+)'
  - '^test (?P<test>\S+) \.\.\. FAILED$'
  - '^\d+ tests completed, (?P<count>[1-9]\d*) failed'
  - '^not ok \d+ (?:- )?(?P<test>[^#]+)$'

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
