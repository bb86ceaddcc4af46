package(default_visibility = ["//visibility:public"])

[cc_library(
    name = name,
    hdrs = glob(["src/**/*.h"]),
    includes = ["src"],
    linkopts = ["-lpthread"],
) for name in [
    "fixedpoint",
    "gemmlowp",
    "profiler",
]]
