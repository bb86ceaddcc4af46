"""The versions of a job's tools, asked once for each image, or for each state of this machine."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.hashing import digest
from orchestrator.core.results import Image
from orchestrator.runtime import machine, toolchain
from orchestrator.runtime.local import LocalRuntime
from orchestrator.runtime.log import Log
from orchestrator.store.store import Store

if TYPE_CHECKING:
    from orchestrator.runtime.container import ContainerRuntime


class Toolchains:
    def __init__(self, store: Store, run: str) -> None:
        self._store = store
        self._run = run
        self._asking: dict[object, threading.Lock] = defaultdict(threading.Lock)
        self._answers: dict[object, dict[str, str]] = {}

    def of(
        self,
        runtime: "LocalRuntime | ContainerRuntime",
        image: Image | None,
        own: dict[str, str],
        env: Mapping[str, str],
        cancellation: Cancellation,
    ) -> dict[str, str]:
        """`own` has the step's commands that print versions."""
        env = dict(env) if own or "PATH" in env else {}
        question = (image, tuple(own.items()), tuple(env.items()))
        with self._asking[question]:
            if question not in self._answers:
                launch = toolchain.probe(own, env, in_container=bool(image))
                # A local step's own commands may name programs that the fingerprint doesn't cover.
                place = image.id if image else self._run if own else machine.fingerprint(env.get("PATH"))
                key = digest(place, launch.command.script, env)
                if (versions := self._store.toolchains.get(key)) is None:
                    with Log(self._store.live_log(self._run, key)) as log:
                        outcome = runtime.run(launch, log, cancellation)
                    versions = toolchain.read_answer(log.path.read_bytes())
                    if outcome.passed and place != self._run:
                        self._store.toolchains.set(key, versions)
                self._answers[question] = versions
        return self._answers[question]
