"""Finds an engine: the one that the user chose, or else the first that answers."""

import os
from contextlib import suppress

from orchestrator.core.errors import EngineError, InfrastructureError
from orchestrator.runtime import private_engine
from orchestrator.runtime.engine import Engine, configured_address
from orchestrator.runtime.host_setup import Setup

SYSTEM_SOCKET = "/var/run/docker.sock"


def _sockets() -> list[str]:
    runtime = os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}")
    return [SYSTEM_SOCKET, f"{runtime}/docker.sock", f"{runtime}/podman/podman.sock", "/run/podman/podman.sock"]


def find_engine() -> Engine | None:
    """Starts nothing. A chosen engine that doesn't answer is an error, never a reason to use another."""
    if configured_address():
        try:
            return Engine()
        except InfrastructureError as error:
            raise EngineError(f"{error}; start it, or change DOCKER_HOST or the Docker context") from None
    others = [] if os.environ.get("MATRIX_ENGINE_DIR") else [f"unix://{path}" for path in _sockets()]
    for address in [*others, private_engine.address()]:
        if os.path.exists(address.removeprefix("unix://")):
            with suppress(InfrastructureError):
                return Engine(address)
    return None


def ensure_engine(setup: Setup) -> Engine:
    if engine := find_engine():
        return engine
    if os.path.exists(SYSTEM_SOCKET) and not os.access(SYSTEM_SOCKET, os.W_OK):
        advice = "run 'sudo usermod -aG docker $USER', and log in again"
        raise EngineError(f"Docker is here, but this user may not use {SYSTEM_SOCKET}; {advice}")
    return private_engine.start(setup)
