"""Planning and running a matrix file."""

import os
import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from orchestrator.api.cluster import Cluster
from orchestrator.api.loading import EVERYTHING, existing_or_empty, graph_of, never_inputs
from orchestrator.core.cancellation import Cancellation
from orchestrator.core.events import Event, Listener, Notice, RunStarted, ignore
from orchestrator.core.hashing import digest
from orchestrator.core.results import JobResult, RunResult, exit_code_of
from orchestrator.core.settings import lease_seconds, patience
from orchestrator.core.status import ExitCode, Status
from orchestrator.execute.continuation import Continuation, continuation_of, noting_breaks
from orchestrator.execute.materials import Materials
from orchestrator.execute.reuse import Reuse
from orchestrator.execute.sites import ManyMachines, Site, ThisMachine, Work
from orchestrator.execute.timings import Timings
from orchestrator.execute.worker import Worker, answering_engine
from orchestrator.plan.forecast import Forecast
from orchestrator.plan.graph import Graph
from orchestrator.plan.savings import savings
from orchestrator.plan.selection import Selection
from orchestrator.plan.verdict import judge
from orchestrator.runtime.host_setup import Setup
from orchestrator.runtime.inputs import Inputs
from orchestrator.store import store as stores
from orchestrator.store.runs import new_run_id
from orchestrator.store.shared import SharedCache
from orchestrator.store.store import Store


def plan(
    file: Path | str,
    selection: Selection = EVERYTHING,
    *,
    use_cache: bool = True,
    capabilities: Collection[str] = (),
    home: Path | None = None,
    listener: Listener = ignore,
) -> Forecast:
    """The cells and jobs that `run` would have, and which of them are cached. It changes nothing."""
    from orchestrator.execute.forecast import forecast

    graph, home = graph_of(Path(file), selection, listener), home or stores.default_home()
    materials = Materials(graph.users, Path(file).parent, Inputs(never_inputs(home), None))
    worker = Worker(capabilities)
    if any(job.image for job in graph.users):
        worker.use(answering_engine())
    with existing_or_empty(home) as store:
        continued = continuation_of(store, _request(file, graph, use_cache), use_cache=use_cache)
        found = forecast(graph, materials, worker, store, Reuse(store, graph, enabled=use_cache, continued=continued))
        return replace(found, savings=savings(graph, selection, Timings(store).expected))


def run(
    file: Path | str,
    selection: Selection = EVERYTHING,
    *,
    jobs: int | None = None,
    use_cache: bool = True,
    strict: bool = False,
    capabilities: Collection[str] = (),
    set_up: bool = False,
    home: Path | None = None,
    listener: Listener = ignore,
    stop: Cancellation | None = None,
    keep: Continuation | None = None,
    reuse_failures: bool = True,
    cluster: Cluster | None = None,
    shared_cache: str | None = None,
    portable: bool = False,
) -> RunResult:
    """Runs the selected cells. `set_up` allows installing and starting Docker; `stop` interrupts.

    `keep` has the earlier rounds of a search. Without `reuse_failures`, even the expected failures are repeated.
    With `portable`, a built image counts by its recipe, not by its id.
    """

    def say(message: str) -> None:
        listener(Notice(message))

    lease_seconds(), patience()  # A bad one must not stop a run that has begun.
    remote = cluster and (cluster.checked(), cluster.wait)
    shared = SharedCache(shared_cache, say) if shared_cache else None
    graph, stop = graph_of(Path(file), selection, listener), stop or Cancellation()
    request, pending = _request(file, graph, use_cache), JobResult(Status.PENDING)
    result = RunResult(
        id=new_run_id(),
        file=str(file),
        directory=os.getcwd(),
        arguments=_arguments(selection, capabilities),
        started=time.time(),
        cells=tuple(
            replace(judge(chain, [pending] * len(chain.jobs)), status=Status.PENDING) for chain in graph.chains
        ),
    )
    with Store(home or stores.default_home()) as store, store.working(result.id):
        materials = Materials(graph.users, Path(file).parent, Inputs(never_inputs(store.home), store.blobs))
        work = Work(result.id, graph, store, materials, frozenset(store.runs.ended(request)), capabilities, jobs, stop)
        site: Site = ManyMachines(work, *remote) if remote else ThisMachine(work, Setup(set_up, say))
        continued = continuation_of(store, request, use_cache=use_cache)
        if earlier := continued.runs or continued.unbroken[-1:]:
            say(f"continuing the unfinished run {earlier[0]}")
        if keep:
            continued = Continuation([*continued.runs, *keep.runs], [*keep.unbroken, *continued.unbroken])
        reuse = Reuse(
            store,
            graph,
            enabled=use_cache,
            continued=continued,
            run=result.id,
            failures=reuse_failures,
            shared=shared,
            portable=portable,
        )
        journal = store.runs.journal(result.id, request)

        def emit(event: Event) -> None:
            journal(event)
            listener(event)

        with noting_breaks(store, request, unbroken := [*continued.unbroken, result.id], stop):
            emit(RunStarted(result, len(graph.users)))
            cells = site.execute(reuse, emit)
        if not stop.requested and any(cell.signature == "infra.scheduler-lost" for cell in cells):
            store.unbroken.set(request, unbroken)  # As after a kill, its jobs go on, and wait to be taken over.
        code = ExitCode.INTERRUPTED if stop.requested else exit_code_of(cells, strict=strict)
        return replace(result, cells=cells, exit_code=int(code), finished=journal.finish(code))


def _request(file: Path | str, graph: Graph, use_cache: bool) -> str:
    """Equal for two runs if the second continues the first."""
    return digest(os.path.realpath(file), [chain.cell.id for chain in graph.chains], use_cache)


def _arguments(selection: Selection, capabilities: Collection[str]) -> tuple[str, ...]:
    options = [("--profile", selection.profile), ("--cover", selection.cover)]
    options += [("--set", f"{name}={value}") for name, value in selection.params.items()]
    options += [("--capability", name) for name in capabilities]
    return tuple(word for option, value in options if value is not None for word in (option, value))
