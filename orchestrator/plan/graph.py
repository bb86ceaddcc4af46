"""The cells of a run, each with its chain of jobs."""

from collections.abc import Sequence
from dataclasses import dataclass

from orchestrator.core.errors import InputError, Problem
from orchestrator.plan.cells import Cell, select_cells
from orchestrator.plan.jobs import Job, make_job
from orchestrator.plan.selection import Selection
from orchestrator.spec.loader import Source
from orchestrator.spec.messages import MAX_PROBLEMS
from orchestrator.spec.step import Step

MAX_STEPS_A_RUN = 1_000_000


@dataclass(frozen=True, eq=False)
class Chain:
    """A cell's steps. A shared job may come from another matrix, so the cell's own step stands beside it."""

    cell: Cell
    steps: tuple[Step, ...]
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class Graph:
    chains: list[Chain]
    users: dict[Job, list[Chain]]
    """Every job, after those that it depends on, with the cells that use it."""


def build_graph(sources: Sequence[Source], selection: Selection) -> Graph:
    maker = _JobMaker(sources, set(selection.params))
    cells = select_cells(sources, selection)
    if (steps := sum(len(cell.matrix.steps) for cell in cells)) > MAX_STEPS_A_RUN:
        message = (
            f"the cells have {steps:,} steps, and the limit is {MAX_STEPS_A_RUN:,}; select fewer, or add 'cover: 2'"
        )
        raise InputError(cells[-1].source.problem(["steps"], message))
    chains = [maker.chain(cell) for cell in cells]
    if maker.problems:
        raise InputError(*maker.problems)
    users: dict[Job, list[Chain]] = {}
    for chain in chains:
        for job in chain.jobs:
            users.setdefault(job, []).append(chain)
    return Graph(chains, users)


class _JobMaker:
    def __init__(self, sources: Sequence[Source], overridden: set[str]) -> None:
        self._overridden = overridden
        self._names = {source: [step.names for step in source.matrix.steps] for source in sources}
        self._by_values: dict[object, Job] = {}
        self._by_key: dict[str, Job] = {}
        self.problems: dict[Problem, None] = {}

    def chain(self, cell: Cell) -> Chain:
        steps: list[Step] = []
        jobs: list[Job] = []
        for index, step in enumerate(cell.matrix.steps):
            givers = tuple(job for job in jobs if any(output.path == step.given for output in job.step.outputs))
            if not step.if_.holds(cell.values) or (step.given and not givers):
                continue
            upstream = tuple(job for job in jobs if job.outputs and (step.needs is None or job.step.name in step.needs))
            try:
                jobs.append(self._job(cell, index, upstream, givers))
                steps.append(step)
            except InputError as error:
                self.problems.update(dict.fromkeys(error.problems))
                if len(self.problems) > MAX_PROBLEMS:
                    raise InputError(*self.problems) from None
        return Chain(cell, tuple(steps), tuple(jobs))

    def _job(self, cell: Cell, index: int, upstream: tuple[Job, ...], givers: tuple[Job, ...]) -> Job:
        names = self._names[cell.source][index]
        identity = (cell.source, index, tuple(map(cell.values.get, names)), upstream, givers)
        if identity not in self._by_values:
            job = make_job(cell, index, names, upstream, givers, self._overridden)
            self._by_values[identity] = self._by_key.setdefault(job.key, job)
        return self._by_values[identity]
