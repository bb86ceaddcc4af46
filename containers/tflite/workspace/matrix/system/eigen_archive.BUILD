package(default_visibility = ["//visibility:public"])

[cc_library(
    name = name,
    defines = ["EIGEN_MAX_ALIGN_BYTES=64"],
    includes = ["src"],
    textual_hdrs = glob(["src/**"]),
) for name in [
    "eigen3",
    "eigen3_internal",
]]
