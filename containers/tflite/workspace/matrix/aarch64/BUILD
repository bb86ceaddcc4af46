# Debian's cross compiler. The target's libraries are unpacked below /opt/aarch64.
load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")

package(default_visibility = ["//visibility:public"])

LIBRARIES = "/opt/aarch64/usr/lib/aarch64-linux-gnu"

BINUTILS = {tool: "/usr/bin/aarch64-linux-gnu-" + tool for tool in [
    "ar",
    "cpp",
    "dwp",
    "gcov",
    "ld",
    "llvm-cov",
    "nm",
    "objcopy",
    "objdump",
    "strip",
]}

cc_toolchain_config(
    name = "config",
    abi_libc_version = "local",
    abi_version = "local",
    compiler = "gcc",
    cpu = "aarch64",
    cxx_builtin_include_directories = [
        "/usr/aarch64-linux-gnu/include",
        "/usr/include",
        "/usr/lib/gcc-cross",
    ],
    host_system_name = "local",
    link_flags = [
        "-L" + LIBRARIES,
        "-Wl,-rpath-link," + LIBRARIES,
    ],
    link_libs = [
        "-lstdc++",
        "-lm",
    ],
    opt_compile_flags = [
        "-g0",
        "-O2",
        "-DNDEBUG",
        "-ffunction-sections",
        "-fdata-sections",
    ],
    opt_link_flags = ["-Wl,--gc-sections"],
    target_libc = "glibc",
    target_system_name = "aarch64-linux-gnu",
    tool_paths = dict(
        BINUTILS,
        gcc = "/opt/compilers/aarch64-gcc",
    ),
    toolchain_identifier = "aarch64-gcc",
    unfiltered_compile_flags = ["-fno-canonical-system-headers"],
)

filegroup(name = "installed")

cc_toolchain(
    name = "compiler",
    all_files = ":installed",
    compiler_files = ":installed",
    dwp_files = ":installed",
    linker_files = ":installed",
    objcopy_files = ":installed",
    strip_files = ":installed",
    supports_param_files = True,
    toolchain_config = ":config",
)

cc_toolchain_suite(
    name = "toolchain",
    toolchains = {"aarch64": ":compiler"},
)
