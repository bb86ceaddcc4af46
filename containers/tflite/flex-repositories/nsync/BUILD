package(default_visibility = ["//visibility:public"])

cc_library(
    name = "nsync_headers",
    hdrs = glob(["public/*.h"]),
    includes = ["public"],
)

cc_library(
    name = "nsync_cpp",
    srcs = glob([
        "internal/*",
        "platform/**/*.h",
    ], exclude = ["internal/sem_wait_no_note.c"]) + [
        "platform/c++11/src/nsync_panic.cc",
        "platform/c++11/src/time_rep_timespec.cc",
        "platform/c++11/src/yield.cc",
        "platform/linux/src/nsync_semaphore_futex.c",
        "platform/posix/src/per_thread_waiter.c",
    ],
    copts = [
        "-xc++",
        "-DNSYNC_ATOMIC_CPP11",
        "-DNSYNC_USE_CPP11_TIMEPOINT",
    ] + ["-Iexternal/nsync/" + folder for folder in [
        "platform/c++11.futex",
        "platform/c++11",
        "platform/gcc",
        "internal",
        "platform/posix",
    ]],
    linkopts = ["-pthread"],
    deps = [":nsync_headers"],
)
