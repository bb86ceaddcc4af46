"""The functions that Dask runs on a worker. Errors come back as values, since Dask would log their arguments."""

import asyncio
import hashlib
import pickle
import threading
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orchestrator
from orchestrator.core.cancellation import in_background
from orchestrator.core.errors import InfrastructureError
from orchestrator.core.text import printable
from orchestrator.core.verbose import trace

if TYPE_CHECKING:
    from orchestrator.execute.cluster.host import Host

hosts: list["Host"] = []
"""The one of this process, once there is one."""
_making = threading.Lock()


class Call:
    """A method of the host or of a session. Dask neither looks into it nor prints it: it may hold secrets."""

    def __init__(self, session: str | None, method: str, *arguments: object) -> None:
        self.method = method
        self._sealed = pickle.dumps((session, method, arguments))

    def perform(self, worker: Any) -> object:
        try:
            session, method, arguments = pickle.loads(self._sealed)
            return getattr(_host(worker).session(session) if session else _host(worker), method)(*arguments)
        except Exception as error:
            trace(error)
            return error


@cache
def release() -> str:
    """The version, and a hash of the code: two checkouts of one version can differ."""
    root, hasher = Path(orchestrator.__file__).parent, hashlib.sha256()
    for path in sorted(root.rglob("*")):
        if path.suffix in (".py", ".yaml", ".tsv", ".txt", ".java"):
            hasher.update(path.read_bytes())
    return f"{orchestrator.__version__} ({hasher.hexdigest()[:8]})"


async def answer(call: Call, dask_worker: Any) -> object:
    return await asyncio.wrap_future(in_background(partial(call.perform, dask_worker)))


def attempt(call: Call) -> object:
    """A task. The coordinator counts the slots, so it gives up its place in Dask's own pool."""
    import distributed

    worker = distributed.get_worker()
    distributed.secede()
    return call.perform(worker)


def _host(worker: Any) -> "Host":
    """A worker that `matrix worker` didn't start takes the threads and the memory that Dask gave it."""
    from orchestrator.execute.cluster.host import Host
    from orchestrator.runtime.discovery import ensure_engine
    from orchestrator.runtime.host_setup import Setup
    from orchestrator.runtime.machine import Capacity
    from orchestrator.store.store import default_home

    with _making:
        if not hosts:
            setup = Setup(Setup.allowed_by_environment(), lambda line: print(printable(line), flush=True))
            with suppress(InfrastructureError):
                ensure_engine(setup)
            share = Capacity(worker.state.nthreads, worker.memory_manager.memory_limit or 1 << 62)
            hosts.append(Host(default_home(), setup, share=share))
    return hosts[0]
