"""Checks across fields. They read the raw data, so that they still speak when other parts are invalid."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from orchestrator.core.errors import suggest
from orchestrator.spec.document import Location
from orchestrator.spec.fields import Scope, listed

Faults = Iterator[tuple[Location, str]]
Vocabulary = Mapping[str, Collection[str]]
"""Each signature, with the fields that it captures."""

_EXPECT_KEYS = ("when", "signature", "step", "reason")


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _entries(value: Any) -> Iterator[tuple[int, dict[str, Any]]]:
    if isinstance(value, list):
        yield from ((index, entry) for index, entry in enumerate(value) if isinstance(entry, dict))


def scope_of(data: dict[str, Any]) -> Scope:
    axes = _mapping(data.get("axes"))
    added = [key for _, entry in _entries(data.get("include")) for key in entry if key not in axes]
    settings = [
        f"{axis}.{key}" for axis in axes for _, value in _entries(axes[axis]) for key in value if key != "value"
    ]
    return Scope(list(axes), list(_mapping(data.get("params"))), dict.fromkeys(added), dict.fromkeys(settings))


def cross_check(data: dict[str, Any], scope: Scope, signatures: Vocabulary) -> Faults:
    yield from _names(data, scope)
    if data.get("steps") == []:
        yield ("steps",), "a matrix needs at least one step"
    names: list[str] = []
    for index, step in _entries(data.get("steps")):
        yield from ((("steps", index, *place), message) for place, message in _step(step, names))
        names.append(str(step.get("name")))
    for index, entry in _entries(data.get("expect")):
        yield from ((("expect", index, *place), message) for place, message in _expectation(entry, names, signatures))


def _names(data: dict[str, Any], scope: Scope) -> Faults:
    places: list[tuple[str | int, ...]] = [("axes", name) for name in scope.axes]
    places += [("include", index, key) for index, entry in _entries(data.get("include")) for key in entry]
    for place in places:
        if place[-1] in scope.params:
            yield place, f"'{place[-1]}' is a param too; rename one of them"
    for place in [*places, *(("params", name) for name in scope.params)]:
        if place[-1] in ("matrix", "params"):
            yield place, f"the name '{place[-1]}' is reserved; choose another"


def _step(step: dict[str, Any], earlier: list[str]) -> Faults:
    if str(step.get("name")) in earlier and step.get("name"):
        yield ("name",), f"an earlier step is named '{step['name']}' too; rename one of them"
    for index, name in enumerate(listed(step.get("needs") or [])):
        if isinstance(name, str) and name not in earlier:
            yield ("needs", index), f"no earlier step is named '{name}'{suggest(name, earlier)}"
    for index, name in enumerate(listed(step.get("secrets") or [])):
        if isinstance(name, str) and name in _mapping(step.get("env")):
            yield ("secrets", index), f"'{name}' is in env too; keep one of them"
    if isinstance(step.get("run"), str) and not step["run"].strip():
        yield ("run",), "the script is empty"
    yield from _image(step)


def _image(step: dict[str, Any]) -> Faults:
    image = step.get("image")
    if isinstance(image, dict):
        if bool(image.get("name")) == bool(image.get("build")):
            yield ("image",), "give either 'name' or 'build'"
        elif image.get("name") and image.keys() & {"args", "file", "target"}:
            yield ("image",), "'args', 'file' and 'target' go with 'build', not with 'name'"
    elif image is None:
        if "image" in step:
            yield ("image",), "the image is empty; name one, or remove the key to run a local process"
        if str(step.get("network")).lower() in ("false", "no", "off", "0", "n", "f"):
            yield ("network",), "only a container can be cut off the network; give the step an image"
        if any(_mapping(step.get("caches")).values()):
            yield ("caches",), "a local process can't mount a cache; list its name, and use $MATRIX_CACHE_<NAME>"


def _expectation(entry: dict[str, Any], steps: list[str], signatures: Vocabulary) -> Faults:
    step, signature = entry.get("step"), entry.get("signature")
    if isinstance(step, str) and step not in steps:
        yield ("step",), f"no step is named '{step}'{suggest(step, steps)}"
    if isinstance(signature, str) and signature not in signatures:
        yield ("signature",), f"unknown signature '{signature}'{suggest(signature, signatures)}"
    any_field = {field for captured in signatures.values() for field in captured}
    known = [*_EXPECT_KEYS, *sorted(signatures.get(str(signature), any_field))]
    for key in entry:
        if key not in known:
            yield (key,), f"unknown key '{key}'{suggest(key, known)}"
