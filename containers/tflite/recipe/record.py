"""The record of what is built into a library, which `matrix inspect --model` checks other models against."""

import hashlib
import json
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tflite.BuiltinOperator import BuiltinOperator
from tflite.Model import Model

Record = dict[str, Any]
FLEX = "Flex"
UNKNOWN_OP = "BUILTIN_"
_OP_NAMES = {number: name for name, number in vars(BuiltinOperator).items() if name.isupper()}


def models_in(paths: list[Path]) -> list[Path]:
    """Samples may lie among the models."""
    files = [file for path in paths for file in [path, *sorted(path.rglob("*"))] if not file.is_dir()]
    return [file for file in files if file.suffix != ".npz"] or sys.exit("error: there is no model")


@contextmanager
def reading(path: Path) -> Iterator[Model]:
    try:
        data = path.read_bytes()
        if data[4:8] != b"TFL3":
            raise TypeError("it lacks the identifier TFL3")
        yield Model.GetRootAs(data)
    except (OSError, struct.error, TypeError, AttributeError, IndexError, ValueError) as error:
        sys.exit(f"{path} is not a valid TensorFlow Lite model: {error}")


def of_models(paths: list[Path]) -> Record:
    versions: dict[str, list[int]] = {}
    others: set[str] = set()
    for path in paths:
        with reading(path) as model:
            for code in map(model.OperatorCodes, range(model.OperatorCodesLength())):
                number = max(code.BuiltinCode(), code.DeprecatedBuiltinCode())
                if number == BuiltinOperator.CUSTOM:
                    others.add(code.CustomCode().decode())
                else:
                    versions.setdefault(_OP_NAMES.get(number, f"{UNKNOWN_OP}{number}"), []).append(code.Version())
    return {
        "version": 1,
        # Upstream registers each op for all versions from the lowest in use to the highest.
        "builtin_ops": {name: [min(used), max(used)] for name, used in versions.items()},
        "custom_ops": sorted(name for name in others if not name.startswith(FLEX)),
        "flex_ops": sorted(name for name in others if name.startswith(FLEX)),
        "models": [{"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()} for path in paths],
    }


def embed(record: Record, library: Path, objcopy: Path | str) -> None:
    """Within the library, the record goes wherever the library does."""
    with tempfile.NamedTemporaryFile("w") as text:
        json.dump(record, text, sort_keys=True)
        text.flush()
        subprocess.run([objcopy, "--add-section", f".matrix.tflite={text.name}", library], check=True)
