# Only a host tool names it, and matrix/bazelrc takes it out of that.
cc_library(
    name = "snappy",
    visibility = ["//visibility:public"],
)
