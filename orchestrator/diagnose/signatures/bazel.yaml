bazel.version-mismatch:
  title: The project doesn't accept this version of Bazel
  advice: Use the version in the project's .bazelversion, or exclude this combination. For a flag, check its spelling; for a rule that Bazel has removed, add its load().
  advice-if:
    - evidence: 'is not defined|@bazel_tools//|unexpected keyword|no field or method|rule has been removed'
      advice: Bazel and the project's rules are of different ages. Use the version in the project's .bazelversion, which Bazelisk does by itself.
  rank: 58
  exits: true
  patterns:
    - 'The project you''re trying to build requires Bazel(?: (?P<version>[\w.-]*\w))?'
    - 'Current Bazel version is .*expected at (?:least|most)|Please (?:up|down)grade your bazel installation'
    - 'Bazel version \S+ is not compatible with module|Bazel compatibility check failed'
    - '(?:requires?|need|expected) (?:at least )?Bazel (?:version )?(?:>=? ?)?\d+\.\d|Bazel (?:version )?\S+ (?:or (?:higher|newer|later) )?is (?:required|too old|not supported)'
    - 'Bazel binary for version \S+ not found'
    - '^\[?(?:ERROR|FATAL)\b.*(?:Unrecognized option: |Unknown startup option: '')(?P<flag>--[\w-]+)'
    - 'The WORKSPACE file is disabled by default in Bazel|rule has been removed(?: from Bazel|, add the following)|symbol has been removed, add the following'
    - 'name ''(?:CcInfo|JavaInfo|PyInfo|ProtoInfo|subrule|(?:cc|py|sh|java|android|proto)_(?:library|binary|test))'' is not defined|no native function or rule '
    - 'Returning a struct from a rule implementation function is deprecated|''struct'' value has no field or method ''to_(?:json|proto)|^Command ''\w+'' not found\. Try ''bazel help'
    # Bazel and its rules are of different ages.
    - '(?:\.bzl|\.bazel|WORKSPACE|BUILD):\d+:\d+: name ''\w+'' is not defined|no such (?:package|target) ''@+bazel_tools//|cannot load ''@+bazel_tools//|The native \w+ rule is deprecated'
    - '^Error(?: in \w+)?: (?:\w+\(\) got unexpected keyword argument|''\w+'' value has no field or method)|Use --incompatible_\w+=false|Constraints from @bazel_tools//platforms have been removed'
    - '^ERROR: .*no such attribute ''\w+'' in ''\w+'' rule|You have bazel [\d.]+\S* installed'
    - '\.bzl'' does not contain symbol |Attribute ''\w+'' is not defined|unexpected keyword ''\w+'' in call to |type ''\w+'' has no method |Unknown option: --\w.*bazel'
    - 'does not have mandatory providers?:? |^expected .* for ''\w+'' while calling \w+ but got '
    - '(?:\.bzl|WORKSPACE|BUILD):\d+:\d+: .*(?:is deprecated and will be removed|no longer supported|has been removed|--incompatible_)|type ''depset'' is not iterable|depset\S* is not iterable'
    - '(?:not (?:available|supported|compatible)|incompatible) (?:on|in|by|with) (?:the current|this|your) (?:version of Bazel|Bazel version)|\.bazelversion\), but it wasn''t found|missing value for mandatory attribute'
    - 'Couldn''t auto ?load ''\w+'' from|is no longer (?:a built-in|built into Bazel)|was removed in Bazel|requires? Bazel \d'
    - 'depsets cannot contain mutable items'
    - 'attribute of \w+ rule \S+: \$\((?:JAVA|JAVABASE|CC|CC_FLAGS)\) not defined'
    - 'Reassignment of builtin build function'
    - 'built for a different bazel version|in \w+ rule \S+: attributes? .* ha(?:s|ve) been deprecated'
    - '^Error in fail: .*\bis deprecated\b.*\brules_\w+'
    - 'can be set with --incompatible_\w+|cfg must be either ''|^Error in \w+: name ''\w+'' is not defined|--\w+ is disabled\. Use --|is no longer supported by Bazel|Toolchain identifier ''\w+'' was not found'
  matches:
    - 'Please upgrade your bazel installation to version 6.1.0 or higher'
    - "ERROR: The project you're trying to build requires Bazel 6.1.0 (specified in /src/.bazelversion), but it wasn't found"
    - 'ERROR: --noenable_workspace :: Unrecognized option: --noenable_workspace'
    - 'ERROR: Bazel version 6.4.0 is not compatible with module "rules_swift@2.1.1" (bazel_compatibility: [>=7.0.0])'
    - 'Error: no native function or rule ''proto_library'''
    - 'Command ''mod'' not found. Try ''bazel help''.'
    - 'Error: ''apple_common'' value has no field or method ''multi_arch_split'''
    - 'ERROR: tensorflow/lite/c/BUILD:23:24: no such attribute ''exec_tools'' in ''genrule'' rule'
    - 'Error in use_repo_rule: name ''use_repo_rule'' is not defined'
    - 'ERROR: /src/a.bzl:3:10: unexpected keyword ''provides'' in call to rule(implementation: function)'
  misses: ['Build label: 6.5.0']

bazel.missing-target:
  title: Bazel can't find a target or package
  advice: Check the label against this version of the source; targets move between releases.
  rank: 36
  exits: true
  patterns:
    - 'no such target ''(?P<target>[^'']+)'''
    - 'no such package ''(?P<target>[^'']*)''(?:: (?:BUILD file not found|The repository|Unable to load package|Package is considered deleted|No (?:WORKSPACE|MODULE)\S* file found)|$)'
    - 'target ''(?P<target>[^'']+)'' not declared in package|BUILD file not found (?:in any of|on package path|in directory)'
    - '(?:Unable to find package for|cannot load|missing input file) ''?(?P<target>@*[\w.+~\[\]-]*//[^\s'']*[^\s'':])'
    - 'No repository visible as ''(?P<target>[^'']+)|Repository ''(?P<target>@[^'']+)'' is not defined|no targets found beneath|is invalid because ''[^'']*'' is not a package'
    - 'command is only supported from within a workspace|Couldn''t determine target from filename'
    - 'Unable to load (?:file|package for) ''(?P<target>@*[\w.+~-]*//[^'']+)|invalid target format|invalid package name '''
    - 'crosses boundary of subpackage|is invalid because ''[^'']*'' is a subpackage'
    - 'invalid label ''[^'']*'' in |invalid target name '''
    - 'not a valid absolute pattern|Bad target pattern|invalid repository name|Invalid package name'
    - 'attribute of \w+ rule \S+: rule ''(?P<target>[^'']+)'' does not exist'
    - 'repository is used prior to being defined'
    - 'does not generate repository "(?P<target>[^"]+)|\.bzl file must have a corresponding package|No test targets were found|No MODULE\.bazel, REPO\.bazel, or WORKSPACE file found|The repository (?:named )?''(?P<target>[^'']+)'' could not be resolved|Could not find handler for bind rule'
    - 'While parsing option --\S+: invalid label'
  hints:
    - 'no such package ''(?P<target>[^''@][^'']*)'
    - 'Config value ''?\S+ is not defined in any \.rc file'
    - '^ERROR: Failed to load Starlark extension ''(?P<target>[^'']+)'
  matches:
    - "ERROR: no such target '//demo:lib': target 'lib' not declared in package 'demo'"
    - "ERROR: no such package 'demo': BUILD file not found in any of the following directories."
    - 'ERROR: error loading package '''': cannot load ''@local_config_cuda//cuda:build_defs.bzl'': no such file'
    - 'ERROR: Skipping ''mediapipe/examples/...'': no targets found beneath ''mediapipe/examples'''
    - 'ERROR: The ''build'' command is only supported from within a workspace (below a directory having a MODULE.bazel file).'
    - 'ERROR: Skipping ''C:/Program Files/Git/tensorflow/lite:tensorflowlite'': invalid package name ''C'': package names may not contain '':'''
    - 'ERROR: No test targets were found, yet testing was requested'
    - 'ERROR: While parsing option --platforms=/a:b: invalid label: /a:b'
  misses: ['INFO: Found 1 target...', "ERROR: no such package '@x//': java.io.IOException: Error downloading [https://a.example/x.zip] to /x.zip: Read timed out"]

bazel.undeclared-inclusion:
  title: A source includes a header that its target doesn't declare
  advice: Declare the header. If it is one of the compiler's own, the compiler changed under Bazel; run bazel clean --expunge.
  rank: 62
  exits: true
  patterns:
    - '(?:undeclared inclusion\(s\)|absolute path inclusion\(s\) found) in rule(?: ''(?P<target>[^'']+))?'
    - 'this rule is missing dependency declarations for the following files'
    - 'error: module (?P<target>\S+) does not depend on a module exporting'
    - 'The include path ''[^'']+'' references a path outside of the execution root'
  matches:
    - 'Compiling a.c failed: undeclared inclusion(s) in rule ''//demo:a'':'
    - 'lib/a.cc:3:10: error: module //lib:a does not depend on a module exporting ''absl/strings/str_cat.h'''
  misses: ['checking inclusions']

bazel.toolchain-missing:
  title: Bazel has no toolchain for this target
  advice: Register one for the platform. For Android, run configure with the NDK's and the SDK's paths set.
  rank: 56
  exits: true
  patterns:
    - 'no matching toolchains found|does not contain a toolchain for (?:cpu|''?\w)|No toolchain found for cpu'
    - 'Cannot find (?:gcc or CC|gcc, either correct)|Unable to find a CC toolchain|Cannot find a valid Visual C\+\+ installation'
    - 'Unable to find an execution platform for toolchains|Cannot find Java binary|Couldn''t find java at|execvp\(\S*(?:gcc|clang|g\+\+)[^,]*, .*No such file'
    - 'Xcode version must be specified to use an Apple CROSSTOOL'
    # Without an NDK, Bazel's stand-in for the Android toolchain runs false.
    - 'error executing (?:\w+ )?command (?:\(.*\) )?(?:/usr)?/bin/false |failed: (?:\(Exit 1\): )?false failed: error executing'
    - 'couldn''t find a valid Visual C\+\+|requires Visual C\+\+ build tools|Visual C\+\+ build tools not found|(?:CUDA|ROCm) Configuration Error: .*[Cc]annot find .*(?:gcc|clang)'
    - 'No default_toolchain found for cpu|^xcode-locator: error: |Unknown LLVM release: |^Error: (?:SDKROOT|DEVELOPER_DIR) not set'
    - 'does not contain a GCC installation'
  matches:
    - 'No matching toolchains found for types @bazel_tools//tools/cpp:toolchain_type.'
    - "ERROR: /a/BUILD:1:1: C++ compilation of rule '//:a' failed (Exit 1)\nBazel couldn't find a valid Visual C++ build tools installation on your machine."
    - 'Auto-Configuration Error: Cannot find gcc or CC; either correct your path or set the CC environment variable'
    - 'ERROR: No default_toolchain found for cpu ''arm64-v8a''. Valid cpus are: ['
    - 'clang: error: ''/usr/lib/gcc/14'' does not contain a GCC installation'
  misses: ['Selected toolchain //demo:cc']

bazel.server-died:
  title: Bazel's server died
  advice: It was most likely killed for memory. Lower --jobs, or give the step more memory.
  rank: 45
  infrastructure: true
  retryable: true
  recovered-by: ['{{built}}']
  patterns:
    - 'Server terminated abruptly|Server crashed during startup|couldn''t connect to server \(\d+\) after'
    - 'bazel crashed due to an internal error|Server finished RPC without an explicit exit code|unexpected EOF from Bazel server'
    - 'Internal error thrown during build\. Printing stack trace'
  matches:
    - 'Server terminated abruptly (error code: 14, error message: ''Socket closed'')'
    - 'FATAL: bazel crashed due to an internal error. Printing stack trace:'
  misses: ['Starting local Bazel server and connecting to it...']

bazel.rule-error:
  title: A Bazel rule failed, for a reason that no other signature knows
  advice: The line is the rule's own message. If it comes from a repository rule, run the project's configure again; otherwise check that Bazel is the version in .bazelversion.
  rank: 12
  exits: true
  headings:
    - '^ERROR: (?:\S+ )?An error occurred during the fetch of repository .*:$|^ERROR: \S+ in \S+ (?:rule|aspect) (?:@|//)\S+:$'
    - '^ERROR: (?:(?:\S+|Analysis of target .*|.*no such package .*) )?Traceback \(most recent call last\):$'
  patterns:
    - '^Error in fail: \S|^ERROR: \S+:\d+:\d+: (?:syntax error|in \w+ attribute of|configurable attribute|Illegal ambiguous match)|is not visible from target|cycle in dependency graph'
    - 'I/O exception during sandboxed execution|not all outputs were created or valid|output \S+ was not created'
  misses:
    - 'INFO: Repository seal instantiated at:'
  hints:
    - '^ERROR: (?:/|[a-z]:)\S*(?:\.bzl|/BUILD|/BUILD\.bazel|/WORKSPACE|/MODULE\.bazel):\d+:\d+: |^ERROR: (?:error loading package|Error computing the main repository mapping|Analysis of target|While resolving toolchains)|(?:Auto-|Cuda |ROCm )Configuration Error: |^Error in (?:fail|download\w*|execute|path|read|symlink): '
    # Bazel wraps any failed fetch or repository rule in these words.
    - 'no such package ''(?P<target>@[^'']*)'': \S'
    - '^ERROR: Skipping ''.*error loading package'
    - '\bBUILD(?:\.bazel)?:\d+:\d+: in \w+ rule \S+: \S'
    - 'is provided with ambiguous priority'
    - 'missing native libs for requested architecture'
    - 'Worker process (?:did not return a WorkResponse|quit or closed its stdin)|is misplaced here \(expected'
  unless:
    # What a failed command has printed says more.
    - ' failed:? \(|error executing|failed: (?:[^In]|I[^/]|n[^o])'
  leads-to:
    - 'no such target ''.*not declared in package'
  matches:
    - "ERROR: An error occurred during the fetch of repository 'seal':\n   Traceback (most recent call last):\n\tFile \"/a/seal.bzl\", line 2, column 9, in _impl\n\t\tfail(\"no seal\")\nError in fail: no seal"
    - "ERROR: Traceback (most recent call last):\n\tFile \"/a/BUILD\", line 2, column 9, in <toplevel>\n\t\tglob(['/a'])\nError in glob: no\nERROR: /b/BUILD:1:1: no such target '//a:a': target 'a' not declared in package 'a'"
