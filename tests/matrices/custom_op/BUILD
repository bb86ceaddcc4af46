cc_library(
    name = "twice",
    srcs = ["twice.cc"],
    visibility = ["//visibility:public"],
    deps = ["//tensorflow/core:portable_tensorflow_lib_lite"],
    alwayslink = True,
)
