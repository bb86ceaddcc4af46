"""Text from logs and users, made safe to show."""

import os
import re
import shlex
from collections.abc import Mapping

from orchestrator.core.urls import mask_passwords

ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
_ESCAPE_SEQUENCE = re.compile(ESCAPE_SEQUENCE)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DEEPEST_INDENT = 200


def printable(text: str, limit: int | None = None) -> str:
    """One line that can neither steer a terminal nor pass for a command to GitHub's runner, without passwords."""
    line = _UNPRINTABLE.sub(" ", mask_passwords(_ESCAPE_SEQUENCE.sub("", text))).strip().replace("##[", "## [")
    if line.startswith("::"):
        line = ": " + line[1:]
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def indented(text: str, limit: int | None = None) -> str:
    """Printable, with its indentation."""
    text = text.expandtabs()
    return " " * min(len(text) - len(text.lstrip(" ")), _DEEPEST_INDENT) + printable(text, limit)


def label(axes: Mapping[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in axes.items())


def command(*arguments: str) -> str:
    """A command of ours, ready to paste."""
    return shlex.join([os.environ.get("MATRIX_COMMAND", "matrix"), *arguments])
