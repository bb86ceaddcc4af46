"""Resolves one ABI's libraries as Android's linker does: eagerly, and only through DT_NEEDED."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from orchestrator.binaries.android_format import TLS_API, uses_tls
from orchestrator.binaries.android_system import PRIVATE, PRIVATE_BEFORE, System
from orchestrator.binaries.elf import Elf, Import
from orchestrator.binaries.machines import BY_ABI
from orchestrator.binaries.names import MAX_NAMED, by_namespace, listing
from orchestrator.binaries.package import Library
from orchestrator.core.predictions import ERROR, WARNING, Prediction

_CXX_RUNTIME = "libc++_shared.so"
# Namespace std (but not the system's libc++ or GNU's), the C++ ABI, new and delete, the built-in types' typeinfo,
# and the compiler's helpers.
_CXX_RUNTIME_SYMBOL = re.compile(
    r"_Z(T[VISTC]|GV|T[hv][n\d_]+)?Z?N?[KVRO]*(St(?!3__1|7__cxx11)|10__cxxabiv1)"
    r"|_Z(n[wa]|d[la])|_ZT[IS]P?K?D?[a-z]+$|__cxa_(?!thread_atexit_impl|atexit|finalize)"
    r"|__gxx_|__dynamic_cast|_?_(gnu_)?[Uu]nwind_|unw_|__aeabi_|__emutls_|__[a-z]+[sdt][if]\d?$"
)
_BASE = ("libc.so", "libm.so", "libdl.so")
_PRIVATE_LIBRARY = re.compile(
    r"lib(cutils|utils|binder|crypto|ssl|c\+\+|base|hardware|ui|gui|skia|sqlite|expat|stlport|media|stagefright\w*"
    r"|android_runtime|art|dvm|icuuc|icui18n|selinux|backtrace|hidlbase)\.so"
)
_MISSING = "load.missing-symbol"


class _Cause(NamedTuple):
    """Imports with the same cause make one finding. In `detail`, {} stands for their names."""

    signature: str
    severity: str
    detail: str
    api: int | None = None


_NOBODY = _Cause(_MISSING, ERROR, "")


@dataclass
class _Closure:
    own: dict[str, Elf] = field(default_factory=dict)
    system: set[str] = field(default_factory=set)
    unseen: set[str] = field(default_factory=set)
    """Needed, but absent, unreadable, or left to the app: what they define is unknown."""


class Linker:
    def __init__(
        self, abi: str, api: int, libraries: Mapping[str, Library], system: System, provided: Collection[str]
    ) -> None:
        """`libraries` has those that the app gets; one that can't be loaded has no `elf`."""
        self._abi, self._api, self._system, self._provided = abi, api, system, provided
        self._libraries = libraries
        self._elves = {name: library.elf for name, library in libraries.items() if library.elf}
        self._needed = {name for elf in self._elves.values() for name in elf.needed}
        self._closure = cache(self._find_closure)

    def missing_libraries(self) -> Iterator[Prediction]:
        """One finding for each, however many libraries need it."""
        users: dict[str, list[str]] = {}
        for name, elf in self._elves.items():
            for needed in elf.needed:
                users.setdefault(needed, []).append(name)
        for needed, names in users.items():
            if needed in self._libraries or needed in self._provided:
                continue
            system = self._system.get(needed)
            if system and system.api <= self._api:
                continue
            why = (
                f"which Android has only from API {system.api}, not {self._api}" if system else self._why_absent(needed)
            )
            also = f" (also needed by {listing(names[1:])})" if names[1:] else ""
            detail = f"needs {needed}, {why}{also}"
            yield Prediction(
                "load.missing-library",
                ERROR,
                names[0],
                self._abi,
                detail,
                (needed,),
                system.api if system else None,
                tuple(names[1:]),
            )

    def _why_absent(self, needed: str) -> str:
        if "/" in needed or "\\" in needed:
            return "a path that Android takes literally; give that library a SONAME, and link again"
        if _PRIVATE_LIBRARY.fullmatch(needed):
            return "a private system library that apps may not load; use the NDK's API, or ship your own copy"
        if renamed := [name for name, elf in self._elves.items() if elf.soname == needed]:
            return f"which is here only as {renamed[0]}; Android looks for a file named like the SONAME"
        if not is_extracted(needed):
            return "which is not named lib*.so, so no app can hold it; it may have been built for Linux"
        return "which is neither here nor part of Android; ship it, or declare that the app provides it"

    def unresolved(self, name: str) -> Iterator[Prediction]:
        elf, causes = self._elves[name], dict[_Cause, list[str]]()
        for wanted in elf.imports:
            # Thread-local storage on too old a level has its own finding.
            if wanted.name.endswith("_tls_get_addr") and self._api < TLS_API and uses_tls(elf, BY_ABI[self._abi]):
                continue
            if cause := self._cause(name, wanted):
                causes.setdefault(cause, []).append(wanted.name)
        for namespace, symbols in by_namespace(causes.pop(_NOBODY, [])).items():
            hint = (
                f"the library that has {namespace} was not linked in"
                if namespace
                else "link in the code that defines it"
            )
            causes[_Cause(_MISSING, ERROR, f"needs {{}}, which nothing here or in Android defines; {hint}")] = symbols
        for cause, symbols in sorted(causes.items(), key=lambda item: item[0].api or 0, reverse=True):
            detail = cause.detail.replace("{}", listing(symbols, MAX_NAMED if cause.severity == ERROR else 3), 1)
            yield Prediction(cause.signature, cause.severity, name, self._abi, detail, tuple(symbols), cause.api)

    def _find_closure(self, root: str) -> _Closure:
        closure, queue, seen = _Closure(), [root], {root}
        for name in queue:
            if name in self._elves:
                closure.own[name] = self._elves[name]
                queue += (new := [needed for needed in self._elves[name].needed if needed not in seen])
                seen.update(new)
            elif name in self._system and name not in self._libraries:
                # Every system library needs libc, which needs libdl.
                closure.system |= {name} if name == "libdl.so" else {name, "libc.so", "libdl.so"} & self._system.keys()
            else:
                closure.unseen.add(name)
        return closure

    def _cause(self, name: str, wanted: Import) -> _Cause | None:
        closure = self._closure(name)
        if any(elf.provides(wanted) for elf in closure.own.values()):
            return None
        if _CXX_RUNTIME in closure.unseen and _CXX_RUNTIME_SYMBOL.match(wanted.name):
            return None
        offers = {
            library: entry.symbols[wanted.name]
            for library, entry in self._system.items()
            if wanted.name in entry.symbols
        }
        if linked := [library for library in offers if library in closure.system and offers[library].api]:
            library = min(linked, key=lambda library: (offers[library].api, offers[library].mark != "-"))
            return self._in_system(library, offers[library].api or 0, offers[library].mark)
        if unseen := sorted(closure.unseen - {_CXX_RUNTIME}):
            if any(library not in self._provided for library in unseen):
                return None  # The absent library has its own finding.
            return _Cause(
                "load.unverified", WARNING, f"leaves {{}} to {', '.join(unseen)}, which the app provides unseen"
            )
        return self._elsewhere(name, wanted, {library: offer.api for library, offer in offers.items()})

    def _in_system(self, library: str, api: int, mark: str) -> _Cause | None:
        if self._system[library].api > self._api:
            return None  # The library itself is too new, and has its own finding.
        if api > self._api and not (mark == PRIVATE_BEFORE and BY_ABI[self._abi].abi == "armeabi-v7a"):
            cure = f"compile for API {self._api}, or raise minSdk"
            return _Cause(_MISSING, ERROR, f"needs {{}}, which {library} has only from API {api}; {cure}", api)
        if mark == PRIVATE or api > self._api:
            return _Cause("load.private-symbol", WARNING, f"needs {{}}, which {library} exports, but not for apps")
        return None

    def _elsewhere(self, name: str, wanted: Import, offers: dict[str, int | None]) -> _Cause:
        """Who should have provided an import that the library's own dependencies don't."""
        closure = self._closure(name)
        if other := next((library for library, elf in closure.own.items() if wanted.name in elf.exports), None):
            detail = f"needs {{}} of version {wanted.version}, and the {other} here is another version"
            return _Cause(_MISSING, ERROR, detail)
        if sibling := next((library for library, elf in self._elves.items() if elf.provides(wanted)), None):
            detail = f"needs {{}} from {sibling}, which is not among its dependencies (DT_NEEDED); link against it"
            if self._loaded_only_beside(name, wanted):
                return _Cause("load.underlinked", WARNING, f"{detail}. It loads only as a dependency of others")
            return _Cause(_MISSING, ERROR, detail)
        if library := next((library for library, api in offers.items() if api), None):
            detail = (
                f"needs {{}} from {library} (API {offers[library]}), which is not among its dependencies (DT_NEEDED)"
            )
            detail += f"; link with -l{library.removeprefix('lib').removesuffix('.so')}"
            # The larger system libraries need libm and liblog themselves, though Android doesn't promise it.
            brought = closure.system - {*_BASE, "libstdc++.so", "libz.so"} and library in ("libm.so", "liblog.so")
            if (brought or self._loaded_only_beside(name, wanted)) and (offers[library] or 0) <= self._api:
                return _Cause("load.underlinked", WARNING, detail)
            return _Cause(_MISSING, ERROR, detail)
        if offers:
            return _Cause(_MISSING, ERROR, f"needs {{}}, which {next(iter(offers))} has only on other ABIs")
        if likely := sorted(library for library in closure.system if self._system[library].may_have(wanted.name)):
            detail = f"needs {{}}, which is not in matrix's table of {likely[0]}; check it with --ndk"
            return _Cause("load.unverified", WARNING, detail)
        return _NOBODY

    def _loaded_only_beside(self, name: str, wanted: Import) -> bool:
        """The linker searches the whole group of the library that the app asked for."""
        if name not in self._needed or self._libraries[name].is_jni:
            return False
        groups = [
            group for root in self._elves if root not in self._needed and name in (group := self._closure(root)).own
        ]
        return bool(groups) and all(
            any(elf.provides(wanted) for elf in group.own.values())
            or any(wanted.name in self._system[library].symbols for library in group.system)
            for group in groups
        )


def is_extracted(name: str) -> bool:
    """Android installs no other files from an app's library folder."""
    return name.startswith("lib") and name.endswith(".so")
