"""Checks Android libraries together, ABI by ABI, as an app would hold them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.binaries import android_system
from orchestrator.binaries.android_format import format_faults
from orchestrator.binaries.android_linker import Linker, is_extracted
from orchestrator.binaries.elf import EXECUTABLE, SHARED, Elf
from orchestrator.binaries.elf_layout import DATA_FILE, Tag
from orchestrator.binaries.machines import BY_ABI, HEXAGON, android_name, machine_of
from orchestrator.binaries.package import Library
from orchestrator.core.errors import InputError, Problem
from orchestrator.core.predictions import ERROR, WARNING, Prediction

Abis = dict[str, list[Library]]


def by_abi(libraries: Sequence[Library]) -> Abis:
    abis: Abis = {}
    for library in libraries:
        if not library.elf or library.elf.machine != HEXAGON:
            abis.setdefault(library.abi or (android_name(library.elf) if library.elf else ""), []).append(library)
    return dict(sorted(abis.items()))


def check_android(abis: Abis, min_api: int, provided: Collection[str], ndk: Path | None) -> list[Prediction]:
    findings: list[Prediction] = []
    for abi, libraries in abis.items():
        if abi in BY_ABI:
            findings += _check_abi(abi, libraries, max(min_api, BY_ABI[abi].first_api), provided, ndk)
        else:
            findings += _unknown_abi(abi, libraries)
    absent = {(finding.abi, *finding.symbols) for finding in findings if finding.signature == "load.missing-library"}
    known = {abi: libraries for abi, libraries in abis.items() if abi in BY_ABI}
    return findings + [finding for finding in _uneven(known, provided) if (finding.abi, finding.library) not in absent]


def _unknown_abi(abi: str, libraries: list[Library]) -> Iterator[Prediction]:
    for library in libraries:
        if library.fault:
            yield Prediction("load.corrupt-library", ERROR, library.name, abi or None, library.fault)
        elif abi.startswith("mips"):
            yield Prediction("load.unverified", WARNING, library.name, abi, "is for MIPS, which matrix doesn't check")
        else:
            detail = f"is under '{abi}', which is no ABI of Android ({', '.join(BY_ABI)})"
            yield Prediction("load.abi-mismatch", ERROR, library.name, abi, detail)


def _check_abi(
    abi: str, libraries: list[Library], api: int, provided: Collection[str], ndk: Path | None
) -> Iterator[Prediction]:
    machine = BY_ABI[abi]
    system = android_system.from_ndk(ndk, machine) if ndk else android_system.from_table(machine)
    if not system:
        raise InputError(Problem(f"this NDK has no stubs for {abi}; use another, or leave out --ndk", str(ndk)))
    installed: dict[str, Library] = {}
    needed = {name for library in libraries if library.elf for name in library.elf.needed}
    for library in libraries:
        if library.name in installed:
            yield _twice(installed[library.name], library, abi)
        elif library.abi and not is_extracted(library.name):
            yield from _not_extracted(library, abi, needed)
        elif library.fault == DATA_FILE and library.name not in needed:
            yield Prediction("load.unverified", WARNING, library.name, abi, DATA_FILE)
        elif refusal := _refusal(library, abi):
            installed[library.name] = replace(library, elf=None)
            yield refusal
        else:
            installed[library.name] = library
    linker = Linker(abi, api, installed, system, provided)
    yield from linker.missing_libraries()
    for name, library in installed.items():
        if library.elf:
            yield from linker.unresolved(name)
            for fault in format_faults(library.elf, machine, api):
                yield Prediction(fault.signature, fault.severity, name, abi, fault.detail, api=fault.api)


def _not_extracted(library: Library, abi: str, needed: set[str]) -> Iterator[Prediction]:
    if library.name not in needed:  # Otherwise it is reported as missing.
        detail = "is not named lib*.so, so Android doesn't install it"
        yield Prediction("load.not-extracted", ERROR if library.is_jni else WARNING, library.name, abi, detail)


def _refusal(library: Library, abi: str) -> Prediction | None:
    """Why the linker would not get as far as this file's symbols."""
    elf = library.elf
    if not elf:
        return Prediction("load.corrupt-library", ERROR, library.name, abi, str(library.fault))
    if machine_of(elf) != BY_ABI[abi]:
        return Prediction("load.abi-mismatch", ERROR, library.name, abi, f"is built for {android_name(elf)}, not {abi}")
    if "libc.so.6" in elf.needed:
        detail = "needs libc.so.6, so it was built for Linux; build it with the NDK"
        return Prediction("load.missing-library", ERROR, library.name, abi, detail, ("libc.so.6",))
    if elf.kind == EXECUTABLE:
        return Prediction(
            "load.unverified", WARNING, library.name, abi, "is a program, which can be run but not loaded"
        )
    if elf.kind != SHARED or Tag.STRTAB not in elf.tags:
        return Prediction("load.corrupt-library", ERROR, library.name, abi, "is an ELF file, but no shared library")
    return None


def _same_build(first: Elf | None, second: Elf | None) -> bool:
    """Stripping keeps the build id, but so do tools that change what the linker sees."""
    return bool(first and second and first.build_id and vars(first) == vars(second))


def _twice(first: Library, second: Library, abi: str) -> Prediction:
    same = first.checksum == second.checksum or _same_build(first.elf, second.elf)
    detail = f"is in both {first.source} and {second.source}, "
    detail += (
        "as the same build; Gradle needs pickFirst for it" if same else "in different versions; an app keeps only one"
    )
    return Prediction("android.duplicate-library", WARNING if same else ERROR, first.name, abi, detail)


def _uneven(abis: Abis, provided: Collection[str]) -> Iterator[Prediction]:
    """A device installs one ABI's folder, and nothing from the others."""
    names = {abi: {library.name for library in libraries} for abi, libraries in abis.items()}
    everything = {library.name: library for libraries in abis.values() for library in libraries if library.abi}
    for abi in [abi for abi, libraries in abis.items() if any(library.abi for library in libraries)]:
        for name in sorted(filter(is_extracted, everything.keys() - names[abi] - set(provided))):
            holders = ", ".join(other for other in abis if name in names[other])
            detail = f"the ABIs hold different libraries: this one is in {holders}, but not in {abi}"
            if everything[name].is_jni:
                yield Prediction("load.missing-library", ERROR, name, abi, f"{detail}, where Java will fail to load it")
            else:
                yield Prediction("android.uneven-abis", WARNING, name, abi, detail)
