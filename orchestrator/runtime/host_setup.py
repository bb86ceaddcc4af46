"""Changes to the host that need root. Nothing here acts without the user's leave, or without saying so."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from orchestrator.core.errors import EngineError
from orchestrator.core.text import command
from orchestrator.runtime import network

_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def find_program(name: str) -> str | None:
    """Looks in the sbin folders too, which ordinary users lack on their PATH."""
    return shutil.which(name) or shutil.which(name, path=_SYSTEM_PATH)


def as_root(arguments: Sequence[str]) -> subprocess.CompletedProcess[str]:
    """Through sudo where needed, with the host's proxy and certificates."""
    sudo = [] if os.geteuid() == 0 else ["sudo", f"--preserve-env={','.join(network.host_settings()) or 'TERM'}"]
    environment = ["env", f"PATH={_SYSTEM_PATH}", "DEBIAN_FRONTEND=noninteractive"]
    return subprocess.run(
        [*sudo, *environment, *arguments],
        env=os.environ | network.host_settings(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )


def can_be_root() -> bool:
    if os.geteuid() == 0:
        return True
    if not shutil.which("sudo"):
        return False
    ask = [] if sys.stdin and sys.stdin.isatty() else ["-n"]
    return subprocess.call(["sudo", *ask, "true"], stderr=subprocess.DEVNULL) == 0


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2]


@dataclass(frozen=True)
class Setup:
    allowed: bool
    say: Callable[[str], None]

    @staticmethod
    def allowed_by_environment() -> bool:
        return os.environ.get("MATRIX_SETUP") == "1"

    def require_root(self, problem: str, by_hand: str) -> None:
        """Raises the one line that tells the user what to do, unless we may and can do it ourselves."""
        if not self.allowed:
            raise EngineError(f"{problem}; run '{command('doctor', '--fix')}', or {by_hand}")
        if not can_be_root():
            raise EngineError(f"{problem}, and matrix can't become root to fix that; {by_hand}")

    def install(self, packages: Sequence[str], problem: str, by_hand: str) -> None:
        if not find_program("apt-get"):
            raise EngineError(f"{problem}; {by_hand}")
        self.require_root(problem, by_hand)
        self.say(f"{problem}; installing {', '.join(packages)} with apt-get")
        as_root(["apt-get", "update"])  # A broken third-party source fails this without harming the install.
        done = as_root(
            ["apt-get", "-o", "DPkg::Lock::Timeout=120", "install", "-y", "--no-install-recommends", *packages]
        )
        if done.returncode:
            raise EngineError(f"{problem}, and apt-get failed ({last_line(done.stdout)}); {by_hand}")
