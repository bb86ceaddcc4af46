load("@org_tensorflow//matrix:batches.bzl", "batched_library")

batched_library(
    name = "re2",
    srcs = glob(["re2/*.cc"]) + [
        "util/rune.cc",
        "util/strutil.cc",
    ],
    hdrs = glob([
        "re2/*.h",
        "util/*.h",
    ]),
    apart = [
        "dfa.cc",
        "nfa.cc",
        "onepass.cc",
        "prefilter.cc",
    ],
    visibility = ["//visibility:public"],
    deps = ["@com_google_absl//:absl"],
)
