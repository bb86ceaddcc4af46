package(default_visibility = ["//visibility:public"])

cc_library(
    name = "protobuf",
    linkopts = ["-lprotobuf-lite"],
)

# As upstream has it: the declarations without the code.
cc_library(name = "protobuf_headers")
