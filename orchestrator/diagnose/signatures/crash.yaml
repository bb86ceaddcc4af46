crash.assertion:
  title: An assertion failed
  advice: The line names the condition that didn't hold. matrix shell opens the container as it was.
  rank: 30
  patterns: ['Assertion .+ failed|(?:Check|CHECK) failed: |terminate called after throwing']
  matches: ["demo: demo.c:3: main: Assertion `n > 0' failed."]
  misses: ['12 assertions, 0 failed']

crash.signal:
  title: A program crashed
  advice: Run it under a debugger with matrix shell. An illegal instruction means code for a newer processor.
  rank: 20
  patterns: ['Segmentation fault|Illegal instruction|Bus error|Floating point exception|Fatal signal \d+|\d+ Aborted|: Aborted$']
  matches: ['bash: line 1:    12 Segmentation fault      ./demo']
  misses: ['installing a handler for SIGSEGV']
