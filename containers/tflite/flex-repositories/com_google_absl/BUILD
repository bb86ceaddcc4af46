load("@org_tensorflow//matrix:batches.bzl", "batched_library")

batched_library(
    name = "absl",
    srcs = glob(
        ["src/absl/**/*.cc"],
        exclude = ["src/absl/%s" % files for files in [
            "**/*bench*",
            "**/*fuzz*",
            "**/*gentables*",
            "**/*matchers*",
            "**/*mock*",
            "**/*test*",
            "**/print_hash_of.cc",
            "flags/**",
            "log/flags.cc",
            "random/**",
        ]],
    ),
    hdrs = glob([
        "src/absl/**/*.h",
        "src/absl/**/*.inc",
    ]),
    apart = [
        "poison.cc",
        "utf8_for_code_point.cc",
    ],
    includes = ["src"],
    linkopts = ["-pthread"],
    visibility = ["//visibility:public"],
)
