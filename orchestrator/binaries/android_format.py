"""What Android's linker demands of one library by itself, by API level."""

from collections.abc import Iterator
from typing import NamedTuple

from orchestrator.binaries.elf import Elf
from orchestrator.binaries.elf_layout import Tag
from orchestrator.binaries.machines import Machine
from orchestrator.core.predictions import ERROR, WARNING

PAGE_SIZE = 16384
TLS_API = 29


class Fault(NamedTuple):
    signature: str
    severity: str
    detail: str
    api: int | None = None


_PACKED = "load.packed-relocations"
_TAGS = {
    Tag.ANDROID_REL: Fault(_PACKED, ERROR, "has Android's packed relocations", 23),
    Tag.ANDROID_RELA: Fault(_PACKED, ERROR, "has Android's packed relocations", 23),
    Tag.ANDROID_RELR: Fault(_PACKED, ERROR, "has RELR relocations under Android's own tags", 28),
    Tag.RELR: Fault(_PACKED, ERROR, "has RELR relocations", 30),
    Tag.RUNPATH: Fault("load.runpath", WARNING, "has a DT_RUNPATH", 24),
}


def uses_tls(elf: Elf, machine: Machine) -> bool:
    return bool(elf.thread_local) or not elf.relocation_types.isdisjoint(machine.static_tls + machine.dynamic_tls)


def format_faults(elf: Elf, machine: Machine, api: int) -> Iterator[Fault]:
    yield from _too_new(elf, machine, api)
    if elf.bits == 64 and elf.page_size < PAGE_SIZE:
        detail = f"is aligned to {elf.page_size:,} bytes, and devices with 16 KB pages need {PAGE_SIZE:,}"
        yield Fault("load.page-size", ERROR, detail)
    if not elf.relocation_types.isdisjoint(machine.static_tls):
        yield Fault("load.tls", ERROR, "uses initial-exec thread-local storage, which no library of an app can have")
    # These three go by the app's target API, which app stores keep far above their levels.
    if elf.text_relocations:
        yield Fault("load.text-relocations", ERROR, "has text relocations, which are refused from target API 23 on")
    if elf.writable_code:
        detail = "has a segment that is both writable and executable, which is refused from target API 26 on"
        yield Fault("load.writable-code", ERROR, detail)
    if not elf.has_sections:
        detail = "is cut short before its section headers" if elf.declares_sections else "has no section headers"
        yield Fault("load.corrupt-library", ERROR, f"{detail}, which are required from target API 24 on")
    if not elf.soname and not elf.interpreter:
        yield Fault("load.no-soname", WARNING, "has no SONAME, so the linker goes by its file's name")


def _too_new(elf: Elf, machine: Machine, api: int) -> Iterator[Fault]:
    features = [feature for tag, feature in _TAGS.items() if tag in elf.tags]
    if Tag.HASH not in elf.tags:
        features.append(Fault("load.hash-style", ERROR, "has only a GNU hash table", 23))
    if uses_tls(elf, machine) and elf.relocation_types.isdisjoint(machine.static_tls):
        features.append(Fault("load.tls", ERROR, "uses ELF thread-local storage", TLS_API))
    # Two kinds of packed relocations are one cause, with the higher level.
    for feature in {feature.signature: feature for feature in features}.values():
        if api < (feature.api or 0):
            yield feature._replace(detail=f"{feature.detail}, which Android supports from API {feature.api}, not {api}")
