"""What each of TensorFlow's portable files registers, and where a missing symbol may be defined."""

import re
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](.+?)[">].*', re.MULTILINE)
_COMMENT = re.compile(r"//.*")
# Registrations are written with the macros of these headers. The others would only take time.
_FOLLOWED = re.compile(r"tensorflow/(core|c)/(kernels|ops)/.*|tensorflow/core/framework/register_types\w*\.h")
_MARKERS = """
#define MARK(builder, ...) @kernel builder @class __VA_ARGS__ @end
#define REGISTER_KERNEL_BUILDER(builder, ...) MARK(builder, __VA_ARGS__)
#define REGISTER_SYSTEM_KERNEL_BUILDER(builder, ...) @system MARK(builder, __VA_ARGS__)
#define REGISTER_OP(name) @op name @end
#define REGISTER_SYSTEM_OP(name) @system @op name @end
#define REGISTER_OP_GRADIENT(...) @gradient
#define IS_MOBILE_PLATFORM
#define SUPPORT_SELECTIVE_REGISTRATION
"""
_STRINGS = r'((?:"\w*"\s*)+)'
# TensorFlow's C interface registers by calls.
_C_OP = re.compile(r'TF_NewOpDefinitionBuilder\(\s*"(\w+)"')
_C_KERNEL = re.compile(r'TF_NewKernelBuilder\(\s*"(\w+)",\s*tensorflow::DEVICE_CPU')
ANY = "*"
"""For a name that the preprocessor can't tell, such as a constant's."""


def unspaced(text: str) -> str:
    return "".join(text.split())


def _joined(strings: str) -> str:
    return re.sub(r'["\s]', "", strings)


@dataclass(frozen=True)
class Registrations:
    ops: frozenset[str]
    kernels: frozenset[tuple[str, str]]
    """Each as its op and its class, for the CPU."""
    is_system: bool
    """Whether it registers something whatever the selection."""
    has_gradients: bool

    @classmethod
    def of(cls, expanded: str) -> "Registrations":
        ops = {*map(_joined, re.findall(rf"@op\s*{_STRINGS}@end", expanded)), *_C_OP.findall(expanded)}
        kernels = {(op, ANY) for op in _C_KERNEL.findall(expanded)}
        for builder, kernel in re.findall(r"@kernel([^@]*)@class([^@]*)@end", expanded):
            if "DEVICE_CPU" in builder or "DEVICE_DEFAULT" in builder:
                op = re.match(rf"\s*Name\(\s*\(?{_STRINGS}\)", builder)
                kernels.add((_joined(op[1]) if op else ANY, unspaced(kernel)))
        return cls(frozenset(ops), frozenset(kernels), "@system" in expanded, "@gradient" in expanded)


class Sources:
    def __init__(self, root: Path, files: Iterable[str], defines: Sequence[str] = ()) -> None:
        self.root = root
        self._defines = defines
        self._texts: dict[str, str] = {}
        self.files = sorted(file for file in files if file.endswith(".cc"))

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = (self.root / path).read_text(errors="replace")
        return self._texts[path]

    def _followed(self, path: str) -> bool:
        return bool(_FOLLOWED.fullmatch(path)) and (self.root / path).exists()

    def includes(self, files: Iterable[str]) -> set[str]:
        """What these files include, directly or through the kernels' own headers."""
        found, waiting = set[str](), list(files)
        while waiting:
            new = set(_INCLUDE.findall(self._text(waiting.pop()))) - found
            found |= new
            waiting += filter(self._followed, new)
        return found

    @cached_property
    def registrations(self) -> dict[str, Registrations]:
        """By the real preprocessor, since names are pasted together, and types are left out on phones."""
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
            for path in {*self.files, *filter(self._followed, self.includes(self.files))}:
                (copy := Path(folder, path)).parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(_INCLUDE.sub(lambda line: line[0] * self._followed(line[1]), self._text(path)))
            Path(folder, "markers.h").write_text(_MARKERS)
            # The wrapper called gcc may go through ccache, and stops at no error that matters here.
            command = ["gcc", "-E", "-P", "-w", "-nostdinc", "-I.", "-includemarkers.h", *self._defines]

            def expand(path: str) -> Registrations:
                done = subprocess.run([*command, path], cwd=folder, capture_output=True, text=True, check=False)
                return Registrations.of(done.stdout)

            return dict(zip(self.files, pool.map(expand, self.files), strict=True))

    def defining(self, op: str) -> set[str]:
        return {file for file, found in self.registrations.items() if op in found.ops}

    def implementing(self, op: str, kernel: str = ANY) -> set[str]:
        """The files with a kernel of this op: of this class, or of any."""
        kernel = unspaced(kernel)
        return {
            file
            for file, found in self.registrations.items()
            for its_op, its_class in found.kernels
            if (its_op == op and (kernel in (ANY, its_class) or its_class == ANY))
            or (its_op, its_class) == (ANY, kernel)
        }

    def helpers(self, symbol: str, chosen: Collection[str]) -> set[str]:
        """The likeliest files to define a symbol, of those not chosen yet. Only the linker can say which does."""
        return next((files for files in self._suspects(symbol, chosen) if files), set())

    def _suspects(self, symbol: str, chosen: Collection[str]) -> Iterator[set[str]]:
        word = re.compile(rf"\b{re.escape(_declared_name(symbol))}\b")

        def mentions(path: str) -> bool:
            return bool(word.search(self._text(path)) and word.search(_COMMENT.sub("", self._text(path))))

        others = [file for file in self.files if file not in chosen]
        plain = [file for file in others if not self.registrations[file].kernels]
        headers = {path for path in self.includes(chosen) if self._followed(path) and mentions(path)}
        yield {file for file in others if file.removesuffix(".cc") + ".h" in headers and mentions(file)}
        yield set(filter(mentions, plain))
        # Files that only choose which instances of a template to compile.
        yield {file for file in plain if any(map(mentions, filter(self._followed, _INCLUDE.findall(self._text(file)))))}
        yield set(filter(mentions, others))
        yield {file for file in others if any(map(mentions, filter(self._followed, self.includes([file]))))}


def _declared_name(symbol: str) -> str:
    """The class of a member, or else the function: tensorflow::functor::Fill<float>::operator()(int) gives Fill."""
    symbol = symbol.partition("::operator")[0]
    while (shorter := re.sub(r"<[^<>]*>|\[[^][]*]", "", symbol)) != symbol:
        symbol = shorter
    names = symbol.partition("(")[0].split()[-1].split("::")
    return next((name for name in names if not name.islower()), names[-1])
