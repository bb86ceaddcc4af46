package(default_visibility = ["//visibility:public"])

# Debian ships ruy as many static archives that need each other; the image lists them in libruy.a.
[cc_library(
    name = name,
    linkopts = [
        "-lruy",
        "-lcpuinfo",
        "-lpthread",
    ],
) for name in [
    "context",
    "denormal",
    "instrumentation",
    "matrix",
    "mul_params",
    "path",
    "reference_mul",
    "ruy",
    "thread_pool",
]]
