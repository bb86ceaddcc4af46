load(":headers_only.bzl", "headers_only")

# setup/sources.sh gives this to the tool that lists a model's ops, in place of the whole runtime.
headers_only(
    name = "framework_headers",
    library = "//tensorflow/lite:framework",
    visibility = ["//tensorflow/lite/tools:__pkg__"],
)
