"""Asks an image, or this machine, which versions its tools really have."""

import shlex
from collections.abc import Mapping

from orchestrator.core.results import Command
from orchestrator.core.text import printable
from orchestrator.runtime.launch import Launch

_USUAL = {
    "os": '. /etc/os-release && echo "$PRETTY_NAME"',
    "gcc": "gcc --version",
    "clang": "clang --version",
    "ld": "ld --version",
    "cmake": "cmake --version",
    "python": "python3 --version",
}
_FAILED = '"unknown, since its command failed: $said"'
_MARK = "version\t"


def probe(declared: Mapping[str, str], env: dict[str, str], *, in_container: bool) -> Launch:
    # On the host, `bazel` is often Bazelisk, which would download a release just to answer.
    commands = _USUAL | ({"bazel": "bazel --version"} if in_container else {}) | dict(declared)
    script = "\n".join(
        f'said=$("$BASH" -o pipefail -c {shlex.quote(command)} 2>&1) || said={_FAILED if tool in declared else ""}\n'
        f"printf '{_MARK}%s\\t%s\\n' {shlex.quote(printable(tool))} \"${{said%%$'\\n'*}}\""
        for tool, command in commands.items()
    )
    return Launch(Command(script, env, network=not in_container), timeout=120)


def read_answer(output: bytes) -> dict[str, str]:
    lines = [
        line.removeprefix(_MARK) for line in output.decode(errors="replace").splitlines() if line.startswith(_MARK)
    ]
    return {tool: printable(version, 200) for tool, _, version in (line.partition("\t") for line in lines) if version}
