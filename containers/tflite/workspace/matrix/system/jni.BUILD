package(default_visibility = ["//visibility:public"])

cc_library(
    name = "jni",
    hdrs = [
        "src/jni.h",
        "src/linux/jni_md.h",
    ],
    includes = [
        "src",
        "src/linux",
    ],
)
