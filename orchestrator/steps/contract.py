"""What a built-in step gets, and what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from orchestrator.binaries.linux_root import Root
from orchestrator.core.results import Finding


@dataclass(frozen=True)
class Context:
    folder: Path
    """The step's directory."""
    options: Mapping[str, tuple[str, ...]]
    """Its `with`."""
    image: Root | None
    say: Callable[[str], None]
    """Writes a line of the log."""


@dataclass(frozen=True)
class BuiltIn:
    options: Mapping[str, bool]
    """Each with whether it is required."""
    run: Callable[[Context], Finding | None]
    """None is a pass."""
    version: Callable[[bool], str]
    """Changes with whatever else decides the result. It is told whether the step has an image."""
