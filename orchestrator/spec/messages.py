"""pydantic's errors, in the words of the matrix file."""

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from orchestrator.core.errors import suggest
from orchestrator.spec.document import Location
from orchestrator.spec.matrix import Matrix
from orchestrator.spec.step import Download, Image, Input, Output, Resources, Step

_MODELS: dict[str | int, type[BaseModel]] = {
    "steps": Step,
    "image": Image,
    "inputs": Input,
    "outputs": Output,
    "downloads": Download,
    "resources": Resources,
}
_WANTED = {
    "string": "a single value",
    "tuple": "a list",
    "dict": "a mapping",
    "model": "a mapping",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
}
_OTHER_NAMES = {
    "continue-on-error": "continue",
    "timeout-minutes": "timeout",
    "container": "image",
    "command": "run",
    "script": "run",
    "matrix": "axes",
    "jobs": "steps",
}


def _keys(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def near_key(error: ErrorDetails) -> str:
    """The hint for an unknown key."""
    *parents, key = map(str, error["loc"])
    model = next((_MODELS[part] for part in reversed(parents) if part in _MODELS), Matrix)
    if _OTHER_NAMES.get(key) in _keys(model):
        return suggest(_OTHER_NAMES[key], _keys(model))
    if model is Matrix and key in _keys(Step):
        return "; it belongs in a step"
    if model is Step and key in _keys(Resources):
        return "; it belongs under 'resources'"
    if model is Step and key in ("uses", "with"):
        return "; this release has no built-in steps, so give the step a 'run' script"
    return suggest(key, _keys(model))


def _found(value: object) -> str:
    if isinstance(value, str):
        return f"'{value[:60]}'"
    return "nothing" if value is None else "a list" if isinstance(value, list) else "a mapping"


def describe(error: ErrorDetails) -> str:
    kind, location, context = error["type"], error["loc"], error.get("ctx", {})
    if kind == "extra_forbidden":
        return at(location[:-1], f"unknown key '{location[-1]}'{near_key(error)}")
    if kind == "missing":
        return at(location[:-1], f"'{location[-1]}' is missing")
    if kind == "value_error":
        return at(location, str(context["error"]))
    if kind == "too_long":
        return at(location, f"there are more than {context['max_length']} entries, which is the limit")
    if kind == "too_short":
        return at(location, "this is empty; fill it in or remove it")
    if wanted := _WANTED.get(kind.partition("_")[0]):
        hint = ""
        if kind == "tuple_type" and isinstance(error["input"], str):
            hint = f"; write [{error['input'][:60]}]"
        elif kind == "string_type" and isinstance(error["input"], dict):
            hint = "; put text that holds ': ' or starts with { in quotes"
        return at(location, f"expected {wanted}, found {_found(error['input'])}{hint}")
    return at(location, error["msg"].replace("Input should", "this should"))


def at(location: Location, message: str) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in location if part != "[key]")
    return f"{path.lstrip('.')}: {message}" if path else message
