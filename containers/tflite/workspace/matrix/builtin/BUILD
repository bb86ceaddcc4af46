load("//tensorflow/lite:build_def.bzl", "tflite_cc_shared_object", "tflite_custom_c_library")

# "experimental" adds the signature runner to the C API.
tflite_custom_c_library(
    name = "selected",
    experimental = True,
    models = glob(["models/*.tflite"]),
)

tflite_cc_shared_object(
    name = "libtensorflowlite_c.so",
    linkopts = [
        "-Wl,-z,defs",
        "-Wl,--version-script,$(location //tensorflow/lite/c:version_script.lds)",
    ],
    deps = [
        ":selected",
        "//tensorflow/lite/c:version_script.lds",
    ],
)
