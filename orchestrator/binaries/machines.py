"""Processors, as ELF numbers them and as Android and Debian name them."""

from dataclasses import dataclass

from orchestrator.binaries.elf import Elf

HEXAGON = 164
"""Apps carry libraries for this signal processor in their Arm folders, on purpose."""


@dataclass(frozen=True)
class Machine:
    abi: str
    number: int
    bits: int
    first_api: int
    ndk_triple: str
    linux_triple: str
    static_tls: tuple[int, ...]
    """The relocation types of initial-exec access to thread-local storage."""
    dynamic_tls: tuple[int, ...]


MACHINES = [
    Machine("armeabi-v7a", 40, 32, 9, "arm-linux-androideabi", "arm-linux-gnueabihf", (19,), (13, 17, 18)),
    Machine("arm64-v8a", 183, 64, 21, "aarch64-linux-android", "aarch64-linux-gnu", (1030,), (1028, 1029, 1031)),
    Machine("x86", 3, 32, 9, "i686-linux-android", "i386-linux-gnu", (14, 37), (35, 36, 41)),
    Machine("x86_64", 62, 64, 21, "x86_64-linux-android", "x86_64-linux-gnu", (18,), (16, 17, 36)),
    Machine("riscv64", 243, 64, 35, "riscv64-linux-android", "riscv64-linux-gnu", (11,), (7, 9, 12)),
]
BY_ABI = {machine.abi: machine for machine in MACHINES} | {"armeabi": MACHINES[0]}


def machine_of(elf: Elf) -> Machine | None:
    return next((machine for machine in MACHINES if (machine.number, machine.bits) == (elf.machine, elf.bits)), None)


def android_name(elf: Elf) -> str:
    machine = machine_of(elf)
    return machine.abi if machine else f"machine {elf.machine}, {elf.bits}-bit"


def linux_name(elf: Elf) -> str:
    machine = machine_of(elf)
    return machine.linux_triple.partition("-")[0] if machine else android_name(elf)
