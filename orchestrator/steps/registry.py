"""The built-in steps, by name."""

from orchestrator.steps.contract import BuiltIn
from orchestrator.steps.inspect import INSPECT

BUILT_IN: dict[str, BuiltIn] = {"inspect": INSPECT}
