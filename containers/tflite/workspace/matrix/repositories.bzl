"""TensorFlow Lite's dependencies, as repositories over what the image has installed."""

def _assembled_repository(ctx):
    ctx.file("WORKSPACE")
    for path, directory in ctx.attr.directories.items():
        ctx.symlink(directory, path)
    for path, label in ctx.attr.files.items():
        ctx.symlink(Label(label), path)

    # A file can only be loaded from a package.
    for package in {path.rpartition("/")[0]: None for path in ctx.attr.files}:
        build_file = package + "/BUILD" if package else "BUILD"
        if build_file not in ctx.attr.files:
            ctx.file(build_file)

_assembled = repository_rule(
    implementation = _assembled_repository,
    attrs = {"directories": attr.string_dict(), "files": attr.string_dict()},
)

def _ours(name):
    return "@//matrix:system/" + name

_ABSL_PACKAGES = [
    "algorithm",
    "base",
    "cleanup",
    "container",
    "debugging",
    "flags",
    "functional",
    "hash",
    "memory",
    "meta",
    "numeric",
    "random",
    "status",
    "strings",
    "synchronization",
    "time",
    "types",
    "utility",
]

_ONLY_FOR_FLEX = [
    "double_conversion",
    "gif",
    "highwayhash",
    "icu",
    "io_bazel_rules_closure",
    "libjpeg_turbo",
    "ml_dtypes",
    "nasm",
    "nsync",
    "png",
    "snappy",
    "zlib",
]

def system_repositories():
    """Declares every repository that the selective build loads or links."""
    native.local_repository(name = "bazel_skylib", path = "/usr/share/bazel/tools/skylib")

    for name in ["FP16", "arm_neon_2_x86_sse", "com_googlesource_code_re2", "cpuinfo", "farmhash_archive", "pthreadpool"]:
        _assembled(name = name, files = {"BUILD": _ours("libraries.BUILD")})

    for name, directory in {
        "eigen_archive": "/usr/include/eigen3",
        "fft2d": "/opt/fft2d",
        "gemmlowp": "/usr/include/gemmlowp",
        "jni": "/opt/bazel/lib/jvm/include",
    }.items():
        _assembled(name = name, directories = {"src": directory}, files = {"BUILD": _ours(name + ".BUILD")})

    _assembled(name = "ruy", files = {
        "ruy/BUILD": _ours("ruy.BUILD"),
        "ruy/profiler/BUILD": _ours("ruy.BUILD"),
    })

    # Where TensorFlow has its own files for a system library, they are used.
    _assembled(name = "com_google_absl", files = {
        "absl/%s/BUILD" % package: "@//third_party/absl:system.absl.%s.BUILD" % package
        for package in _ABSL_PACKAGES
    })
    _assembled(name = "flatbuffers", files = {
        "BUILD": "@//third_party/flatbuffers:BUILD.system",
        "build_defs.bzl": "@//third_party/flatbuffers:build_defs.bzl",
    })
    _assembled(name = "com_google_protobuf", files = {
        "BUILD": _ours("protobuf.BUILD"),
        "protobuf.bzl": "@//third_party/systemlibs:protobuf.bzl",
    })
    _assembled(name = "com_github_grpc_grpc", files = {
        "bazel/generate_cc.bzl": "@//third_party/systemlibs:grpc.bazel.generate_cc.bzl",
        "bazel/protobuf.bzl": "@//third_party/systemlibs:grpc.bazel.protobuf.bzl",
    })

    # The Flex build overrides these with what setup/flex.sh lays out. Bazel 7 wants them declared.
    for name in _ONLY_FOR_FLEX:
        _assembled(name = name)

    for name, path in {
        "build_bazel_rules_android": "android/rules.bzl",
        "rules_cc": "cc/defs.bzl",
        "rules_java": "java/defs.bzl",
        "rules_python": "python/defs.bzl",
    }.items():
        _assembled(name = name, files = {path: _ours("native_rules.bzl")})
