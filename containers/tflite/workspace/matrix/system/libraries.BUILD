# Libraries whose headers are on the compiler's own search path.
package(default_visibility = ["//visibility:public"])

[cc_library(
    name = name,
    linkopts = linkopts,
) for name, linkopts in {
    "FP16": [],
    "arm_neon_2_x86_sse": [],
    "cpuinfo": ["-lcpuinfo"],
    "cpuinfo_with_unstripped_include_path": ["-lcpuinfo"],
    "farmhash": ["-lfarmhash"],
    "pthreadpool": ["-lpthreadpool"],
    "re2": ["-lre2"],
}.items()]
