load("@org_tensorflow//matrix:batches.bzl", "batched_library")
load(":protobuf.bzl", "proto_gen")

package(default_visibility = ["//visibility:public"])

# As upstream has it: the declarations without the code.
cc_library(
    name = "protobuf_headers",
    hdrs = glob([
        "src/**/*.h",
        "src/**/*.inc",
    ]),
    includes = ["src"],
)

# matrix/bazelrc gives the host's tools this flag.
config_setting(
    name = "host",
    values = {"copt": "-UTF_USE_SNAPPY"},
)

alias(
    name = "protobuf",
    actual = select({
        ":host": ":installed",
        "//conditions:default": ":compiled",
    }),
)

cc_library(
    name = "installed",
    linkopts = ["-lprotobuf"],
    deps = [":protobuf_headers"],
)

batched_library(
    name = "compiled",
    srcs = glob(
        ["src/google/protobuf/%s.cc" % files for files in [
            "*",
            "compiler/importer",
            "compiler/parser",
            "io/*",
            "stubs/*",
            "util/**/*",
        ]],
        exclude = [
            "**/*test*",
            "**/mock*",
        ],
    ),
    apart = [
        ".pb.cc",
        "dynamic_message.cc",
        "extension_set_heavy.cc",
        "message_differencer.cc",
    ],
    # Some files leave these macros defined, and none may find them so.
    before_each = "#ifdef PROTOBUF_VERSION\n#include <google/protobuf/port_undef.inc>\n#endif",
    deps = [":protobuf_headers"],
)

# The image's protoc, like its library, is of the same release as these sources, and knows the well-known types.
genrule(
    name = "protoc",
    outs = ["protoc.bin"],
    cmd = "ln -s /usr/bin/protoc $@",
    executable = True,
)

proto_gen(
    name = "cc_wkt_protos_genproto",
    protoc = ":protoc",
)
