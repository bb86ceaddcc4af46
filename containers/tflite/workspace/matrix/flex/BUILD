load("//matrix:batches.bzl", "batches")
load("//tensorflow/lite:build_def.bzl", "tflite_cc_shared_object")
load("//tensorflow/lite/delegates/flex:build_def.bzl", "tflite_flex_jni_library")

# This gives libtensorflowlite_flex_jni.so, and the delegate for the library below.
tflite_flex_jni_library(
    name = "selected",
    additional_deps = ["//flex_selection:additional_deps"],
    models = ["//flex_selection:ops_to_register.h"],
)

# Linked as the JNI library is. With upstream's tflite_flex_shared_library, the link would fail before the load could.
tflite_cc_shared_object(
    name = "libtensorflowlite_flex.so",
    linkopts = [
        "-Wl,--as-needed",  # The C library's dependencies are named, and not used.
        "-Wl,--version-script,$(location //tensorflow/lite/delegates/flex:version_script.lds)",
    ],
    deps = [
        ":selected_flex_delegate",
        "//tensorflow/lite/delegates/flex:version_script.lds",
    ],
)

batches(
    name = "runtime",
    srcs = ["//tensorflow/core:mobile_srcs"],
    apart = [
        "/common_runtime/gradients.cc",
        "/immutable_executor_state.cc",
        "/inline_function_utils.cc",
        "/lower_case_op.cc",
        "/lower_if_op.cc",
        "/random_inputstream.cc",
        "/tf_tensor.cc",
    ],
    before_each = "#define EIGEN_USE_THREADS",
    visibility = ["//tensorflow/core:__pkg__"],
)
