cc_library(
    name = "float8",
    hdrs = ["include/float8.h"],
    visibility = ["//visibility:public"],
    deps = ["@org_tensorflow//third_party/eigen3"],
)
