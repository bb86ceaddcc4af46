"""Stands in for rule sets that only pass their arguments on to rules built into Bazel 6 and 7."""

def _native(name):
    return lambda **attributes: getattr(native, name)(**attributes)

android_binary = _native("android_binary")
android_library = _native("android_library")
cc_binary = _native("cc_binary")
cc_import = _native("cc_import")
cc_library = _native("cc_library")
cc_test = _native("cc_test")
cc_toolchain = _native("cc_toolchain")
cc_toolchain_suite = _native("cc_toolchain_suite")
java_binary = _native("java_binary")
java_import = _native("java_import")
java_library = _native("java_library")
java_runtime = _native("java_runtime")
java_toolchain = _native("java_toolchain")
py_binary = _native("py_binary")
py_library = _native("py_library")
py_test = _native("py_test")
