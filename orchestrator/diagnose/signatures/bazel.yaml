bazel.version-mismatch:
  title: The project doesn't accept this version of Bazel
  advice: Use the version in its .bazelversion, or exclude this combination.
  rank: 58
  patterns:
    - "The project you're trying to build requires Bazel"
    - 'Current Bazel version is .*expected at (?:least|most)'
    - 'Please (?:up|down)grade your bazel installation'
  matches: ['Please upgrade your bazel installation to version 6.1.0 or higher']
  misses: ['Build label: 6.5.0']

bazel.missing-target:
  title: Bazel can't find a target or package
  advice: Check the label against this version of the source; targets move between releases.
  rank: 40
  patterns: ["no such (?:target|package) '(?P<target>[^']+)'"]
  matches: ["ERROR: no such target '//demo:lib': target 'lib' not declared in package 'demo'"]
  misses: ['INFO: Found 1 target...']

bazel.undeclared-inclusion:
  title: A source includes a header that its target doesn't declare
  advice: Declare the header. If it is one of the compiler's own, the compiler changed under Bazel; run bazel clean --expunge.
  rank: 62
  patterns: ["undeclared inclusion\\(s\\) in rule '(?P<target>[^']+)'"]
  matches: ["Compiling a.c failed: undeclared inclusion(s) in rule '//demo:a':"]
  misses: ['checking inclusions']

bazel.toolchain-missing:
  title: Bazel has no toolchain for this target
  advice: Register one for the platform. For Android, run configure with the NDK's and the SDK's paths set.
  rank: 58
  patterns: ['(?i)no matching toolchains found|does not contain a toolchain for cpu|Cannot find gcc or CC']
  matches: ['No matching toolchains found for types @bazel_tools//tools/cpp:toolchain_type.']
  misses: ['Selected toolchain //demo:cc']

bazel.server-died:
  title: Bazel's server died
  advice: It was most likely killed for memory. Lower --jobs, or give the step more memory.
  rank: 45
  infrastructure: true
  retryable: true
  patterns: ['Server terminated abruptly']
  matches: ["Server terminated abruptly (error code: 14, error message: 'Socket closed')"]
  misses: ['Starting local Bazel server and connecting to it...']
