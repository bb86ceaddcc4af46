# A JNI library linked the way upstream links its Flex delegate: by tflite_jni_binary, with
# protobuf from tsl_protobuf_deps(). Nothing here depends on the config; those two macros do.
load("//tensorflow/lite:build_def.bzl", "tflite_jni_binary")
load("//tensorflow/tsl/platform/default:build_config.bzl", "tsl_protobuf_deps")

genrule(
    name = "allocation_proto",
    srcs = ["allocation.proto"],
    outs = [
        "allocation.pb.cc",
        "allocation.pb.h",
    ],
    cmd = "protoc --proto_path=matrix/jni --cpp_out=$(RULEDIR) $<",
)

cc_library(
    name = "native",
    srcs = [
        "allocation_jni.cc",
        ":allocation_proto",
    ],
    copts = [
        "-fno-rtti",
        "-DGOOGLE_PROTOBUF_NO_RTTI",
    ],
    deps = ["@jni"] + tsl_protobuf_deps(),
    alwayslink = True,
)

tflite_jni_binary(
    name = "libtensorflowlite_protobuf_jni.so",
    deps = [":native"],
)
