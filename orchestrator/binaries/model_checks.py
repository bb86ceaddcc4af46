"""Checks models against the libraries that are to run them. What can't be known is said, never guessed."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.binaries.archives import refusing
from orchestrator.binaries.model import Ops, read_ops
from orchestrator.binaries.names import listing
from orchestrator.binaries.package import Library
from orchestrator.binaries.reading import MalformedError, mapped
from orchestrator.core.hashing import file_digest
from orchestrator.core.predictions import ERROR, WARNING, Prediction

RECORD_VERSION = 1
_FLEX_EXPORTS = ("Java_org_tensorflow_lite_flex_", "TF_AcquireFlexDelegate", "_ZN6tflite19AcquireFlexDelegate")
_RUNTIME_EXPORTS = ("TfLiteInterpreterCreate", "Java_org_tensorflow_lite_NativeInterpreterWrapper_")


@dataclass(frozen=True)
class Model:
    path: Path
    ops: Ops | None
    fault: str | None = None


@dataclass(frozen=True)
class Record:
    """What a builder put into a selective library."""

    builtin: dict[str, range]
    custom: set[str]
    flex: set[str]
    models: set[str]


def load_model(path: Path) -> Model:
    with refusing(str(path)):
        if path.stat() and not path.is_file():
            raise MalformedError("is not a regular file")
        with path.open("rb") as file, mapped(file) as data:
            try:
                return Model(path, read_ops(data))
            except MalformedError as error:
                return Model(path, None, str(error))


def record_of(library: Library) -> Record | None:
    try:
        data = json.loads((library.elf and library.elf.record) or b"")
        if data["version"] != RECORD_VERSION:
            return None
        builtin = {name: range(first, last + 1) for name, (first, last) in data["builtin_ops"].items()}
        return Record(
            builtin, set(data["custom_ops"]), set(data["flex_ops"]), {item["sha256"] for item in data["models"]}
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None


def _exporting(libraries: Sequence[Library], prefixes: tuple[str, ...]) -> list[Library]:
    return [
        library
        for library in libraries
        if library.elf and any(name.startswith(prefixes) for name in library.elf.exports)
    ]


def _is_flex_name(name: str) -> bool:
    return "lite" in name.lower() and "flex" in name.lower()


def check_model(
    model: Model, abi: str | None, libraries: Sequence[Library], provided: Collection[str]
) -> Iterator[Prediction]:
    if not model.ops:
        return
    flex = _exporting(libraries, _FLEX_EXPORTS) or [library for library in libraries if _is_flex_name(library.name)]
    if model.ops.flex:
        yield from _flex(model, model.ops.flex, abi, flex, provided)
    runtimes = _exporting(libraries, _RUNTIME_EXPORTS)
    for runtime in [library for library in runtimes if library not in flex] or runtimes:
        yield from _builtin_and_custom(model, model.ops, abi, runtime)
    if not runtimes and libraries:
        yield _unverified(model, None, abi, "no library here is a TensorFlow Lite runtime", model.ops.custom)


def _unverified(model: Model, library: str | None, abi: str | None, why: str, ops: Sequence[str] = ()) -> Prediction:
    doubt = f", above all {listing(ops)}" if ops else ""
    return Prediction(
        "tflite.unverified",
        WARNING,
        library,
        abi,
        f"cannot tell whether the ops of {model.path} are there{doubt}: {why}",
        tuple(ops),
    )


def _flex(
    model: Model, ops: list[str], abi: str | None, libraries: list[Library], provided: Collection[str]
) -> Iterator[Prediction]:
    if not libraries and not any(map(_is_flex_name, provided)):
        detail = f"{model.path} uses {listing(ops)}, and there is no Flex library; it will fail when it is invoked"
        yield Prediction("tflite.missing-flex-op", ERROR, None, abi, detail, tuple(ops))
        return
    name, record = (libraries[0].name, record_of(libraries[0])) if libraries else (None, None)
    if not record:
        yield _unverified(model, name, abi, "the Flex library has no record of what was built in", ops)
    elif missing := tuple(op for op in ops if op not in record.flex):
        yield Prediction(
            "tflite.missing-flex-op",
            ERROR,
            name,
            abi,
            f"was built without {listing(missing)}, which {model.path} uses",
            missing,
        )
    elif file_digest(model.path) not in record.models:
        yield _unverified(
            model, name, abi, "Flex kernels are selected by data type too, and this model was not built in", ops
        )


def _builtin_and_custom(model: Model, ops: Ops, abi: str | None, runtime: Library) -> Iterator[Prediction]:
    record = record_of(runtime)
    if not record:
        yield _unverified(model, runtime.name, abi, "the library has no record of what was built in", ops.custom)
        return
    lacking = {
        op: version
        for op, versions in ops.builtin.items()
        for version in versions
        if version not in record.builtin.get(op, ())
    }
    if lacking:
        named = listing([f"{op} version {version}" for op, version in lacking.items()])
        detail = f"was built without {named}, which {model.path} uses"
        yield Prediction("tflite.missing-builtin-op", ERROR, runtime.name, abi, detail, tuple(lacking))
    if custom := tuple(op for op in ops.custom if op not in record.custom):
        detail = f"was built without {listing(custom)}, which {model.path} uses"
        yield Prediction("tflite.missing-custom-op", ERROR, runtime.name, abi, detail, custom)
