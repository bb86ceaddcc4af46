package(default_visibility = ["//visibility:public"])

cc_library(
    name = "fft2d",
    srcs = [
        "src/fftsg.c",
        "src/fftsg2d.c",
    ],
    linkopts = ["-lm"],
)
