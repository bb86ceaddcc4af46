"""Which kernels the models need, which files hold them, and the proof that a library has them all."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import flex_tree
from flex_sources import Sources, unspaced

WHEEL_PYTHON = Path("/opt/wheel/bin/python")
# Upstream's tests hold the portable build to this list, which has moved.
_ALLOWLISTS = [f"tensorflow/{part}lite/delegates/flex/allowlisted_flex_ops.cc" for part in ("", "compiler/mlir/")]
_LIBRARIES = {
    r"unicode/": ("@icu//:common", "//third_party/icu/data:conversion_data"),
    r"tensorflow/core/lib/(gif|jpeg|png)/": ("//tensorflow/lite/delegates/flex:portable_images_lib",),
}


@dataclass(frozen=True)
class Kernel:
    op: str
    kernel: str
    """Its class."""
    use: str
    """The op's types and its model, for messages."""


@dataclass(frozen=True)
class Needs:
    kernels: list[Kernel]
    custom_ops: dict[str, str]
    header: str
    version: str
    """TensorFlow's."""
    runtime_ops: Sequence[str] = ()
    """Their kernels are always there, and their definitions must be."""


def _refuse(reasons: list[str]) -> None:
    if reasons:
        sys.exit("\n".join(f"error: no Flex kernel for {reason}" for reason in reasons))


def needs_of(models: Sequence[Path], python: Path = WHEEL_PYTHON, *, has_custom_ops: bool) -> Needs:
    command = [python, Path(__file__).with_name("flex_kernels.py"), *models]
    quiet = os.environ | {"TF_CPP_MIN_LOG_LEVEL": "3"}
    answer = json.loads(subprocess.run(command, env=quiet, stdout=subprocess.PIPE, check=True).stdout)
    needs = Needs(**answer | {"kernels": [Kernel(**kernel) for kernel in answer["kernels"]]})
    unknown = "this TensorFlow has no such op; convert with this version, or build the op in as a custom one"
    typeless = "TensorFlow has none for the CPU and these types; cast to others before converting"
    _refuse(
        [f"{use}: {unknown}" for use in needs.custom_ops.values() if not has_custom_ops]
        + [f"{kernel.use}: {typeless}" for kernel in needs.kernels if not kernel.kernel]
    )
    return needs


def portable_sources(source: Path, bazel_query: Sequence[str], defines: Sequence[str] = ()) -> Sources:
    query = f'kind("source file", deps({" + ".join(flex_tree.PORTABLE)}))'
    labels = subprocess.run([*bazel_query, query], cwd=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Sources(source, [label[2:].replace(":", "/") for label in labels.split() if label[:2] == "//"], defines)


def files_for(needs: Needs, sources: Sources) -> set[str]:
    """The files that register what is needed. Those that they call are found by linking."""
    gradients = any(kernel.op == "SymbolicGradient" for kernel in needs.kernels)
    found = sources.registrations.items()
    files = {file for file, registers in found if registers.is_system or (gradients and registers.has_gradients)}
    files.update(*map(sources.defining, needs.runtime_ops))
    promised = "".join(file.read_text() for path in _ALLOWLISTS if (file := sources.root / path).exists())
    lacking = []
    for kernel in needs.kernels:
        definitions, implementations = sources.defining(kernel.op), sources.implementing(kernel.op, kernel.kernel)
        if definitions and implementations:
            files |= definitions | implementations
        elif f'"{kernel.op}"' in promised and not (definitions and sources.implementing(kernel.op)):
            print(f"cannot tell which files have {kernel.use}, so all portable kernels are compiled")
            files.update(sources.files)
        else:
            lacking.append(_not_portable(kernel.use))
    _refuse(lacking)
    return files


def _not_portable(use: str) -> str:
    return f"{use}: TensorFlow's portable build, which every selective library is, leaves it out; use another op"


def build(
    needs: Needs, sources: Sources, link: Callable[[set[str], list[str]], list[Path]], nm: Path | str
) -> dict[str, list[str]]:
    """Has `link` make libraries of some files and dependencies, with more files until none lacks TensorFlow's code.

    It returns what the record says of this.
    """
    files = files_for(needs, sources)
    while True:
        print(f"compiling {len(files)} of {len(sources.files)} portable files:", *sorted(Path(f).name for f in files))
        headers = sources.includes(files)
        deps = [
            dep for path, deps in _LIBRARIES.items() if any(re.match(path, name) for name in headers) for dep in deps
        ]
        libraries = link(files, deps)
        missing = {symbol for library in libraries for symbol in _undefined(library, nm)}
        if not missing:
            break
        if len(files) == len(sources.files):
            sys.exit(f"error: undefined reference to `{min(missing)}', even with all portable kernels")
        helpers = {symbol: sources.helpers(symbol, files) for symbol in missing}
        if lost := sorted(symbol for symbol, found in helpers.items() if not found):
            print(f"cannot tell which file defines {lost[0]}, so all portable kernels are compiled")
        files = set(sources.files) if lost else files.union(*helpers.values())
    for library in libraries:
        _check_registered(needs, library)
    return {"kernels": sorted({kernel.kernel for kernel in needs.kernels}), "flex_files": sorted(files)}


def _undefined(library: Path, nm: Path | str) -> list[str]:
    """Only TensorFlow's own symbols. Whether protobuf's are there is the config's affair."""
    command = [nm, "--dynamic", "--undefined-only", "--no-sort", library]
    names, demangled = (subprocess.check_output([*command, *flag], text=True).splitlines() for flag in ([], ["-C"]))
    return [
        line.split(maxsplit=1)[1]
        for name, line in zip(names, demangled, strict=True)
        if re.match(r"\s*U (TF_|_Z[A-Z]*N[A-Z]*(10tensorflow|3tsl))", name)
    ]


def _check_registered(needs: Needs, library: Path) -> None:
    """A registration's texts stay in the library only if the header selected it."""
    data = library.read_bytes().replace(b" ", b"")
    absent = [kernel for kernel in needs.kernels if f"{unspaced(kernel.kernel)}\0".encode() not in data]
    custom = [use for op, use in needs.custom_ops.items() if f"{op}\0".encode() not in data]
    _refuse(
        [_not_portable(kernel.use) for kernel in absent]
        + [f"{use}: the additional dependencies don't register it; give its target alwayslink = 1" for use in custom]
    )
