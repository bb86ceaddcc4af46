"""A cell's status, from its steps' results and the failures that it expects."""

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

from orchestrator.core.results import CellResult, Finding, JobResult, StepResult
from orchestrator.core.status import Status, worst
from orchestrator.plan.graph import Chain
from orchestrator.plan.jobs import Job
from orchestrator.spec.matrix import Expectation


def _fitting(chain: Chain, results: Collection[JobResult]) -> list[Expectation]:
    return [
        entry
        for entry in chain.cell.matrix.expect
        if entry.when.holds(chain.cell.values)
        if not entry.given or any(fnmatchcase(file.path, entry.given) for result in results for file in result.outputs)
    ]


def expectations(chain: Chain, results: Collection[JobResult] = ()) -> list[Expectation]:
    """The entries that apply: of those that name a step, only the ones for the cell's earliest."""
    fitting = _fitting(chain, results)
    named = {entry.step for entry in fitting}
    earliest = next((step.name for step in chain.steps if step.name in named), None)
    return [entry for entry in fitting if entry.step in (None, earliest)]


def _match(entries: list[Expectation], step: str, finding: Finding | None) -> Expectation | None:
    if finding is None:
        return None
    found = {"fingerprint": finding.fingerprint} | finding.fields
    for entry in entries:
        fields = all(
            any(fnmatchcase(value, pattern) for value in found.get(name, "").split("\n"))
            for name, pattern in entry.fields.items()
        )
        if entry.step in (None, step) and entry.signature == finding.signature and fields:
            return entry
    return None


def foreseen(
    chain: Chain, step: str, finding: Finding | None, results: Collection[JobResult] = ()
) -> Expectation | None:
    """The entry that expects this as the cell's first failure."""
    return _match(expectations(chain, results), step, finding)


def surprises(chain: Chain, job: Job, finding: Finding | None, known: Mapping[Job, JobResult]) -> bool:
    """Whether this failure of `job` would come unexpected to the cell, given the results so far."""
    results = [known[other] for other in chain.jobs if other in known]
    for step, earlier in zip(chain.steps, chain.jobs, strict=True):
        if earlier is job:
            break
        if earlier in known and known[earlier].status is Status.FAILED:
            # A later failure is no news if it repeats an expected one, as a load repeats a prediction.
            first = known[earlier].finding
            repeats = (
                first
                and finding
                and first.signature == finding.signature
                and foreseen(chain, step.name, first, results)
            )
            return step.continue_ and not repeats and not _match(_fitting(chain, results), job.step.name, finding)
    return not foreseen(chain, job.step.name, finding, results)


def judge(chain: Chain, results: Sequence[JobResult]) -> CellResult:
    known = dict(zip(chain.jobs, results, strict=True))
    steps = tuple(StepResult(job.step.name, job.key, known[job]) for job in chain.jobs if not job.is_left_out(known))
    status, reason = _verdict(chain, steps)
    return CellResult(chain.cell.id, chain.cell.matrix.name, chain.cell.axes, status, steps, reason)


def _verdict(chain: Chain, steps: tuple[StepResult, ...]) -> tuple[Status, str | None]:
    if not steps:
        return Status.SKIPPED, "no step applies to this cell; give it one, or leave it out with 'exclude'"
    verdicts: list[tuple[Status, str | None]] = []
    expected, decided = expectations(chain, [step.result for step in steps]), False
    for step in steps:
        status = step.result.status
        if status is not Status.FAILED:
            verdicts.append((status, step.result.reason))
        elif decided:
            continue
        elif not (entry := _match(expected, step.name, step.result.finding)):
            verdicts.append((status, f"expected {_describe(expected)} instead" if expected else None))
        elif all(earlier is Status.PASSED for earlier, _ in verdicts):  # Otherwise the cell stays skipped.
            verdicts.append((Status.EXPECTED_FAILURE, entry.reason))
        decided |= status in (Status.FAILED, Status.ERROR)
    status = worst(status for status, _ in verdicts)
    if status is Status.PASSED and expected:
        return Status.UNEXPECTED_PASS, f"expected {_describe(expected)}; if that is fixed, remove it from 'expect'"
    return status, next((reason for found, reason in verdicts if found is status and reason), None)


def _describe(entries: list[Expectation]) -> str:
    return " or ".join(
        entry.signature
        + "".join(f" with {name} {pattern}" for name, pattern in entry.fields.items())
        + (f" in {entry.step}" if entry.step else "")
        for entry in entries
    )
