"""Turns what happened to a command into a status and a finding. Facts come before the log's text."""

from dataclasses import replace
from pathlib import Path

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.errors import DISK_FULL, InfrastructureError
from orchestrator.core.results import Finding, JobResult
from orchestrator.core.status import Status
from orchestrator.core.units import format_duration, format_size
from orchestrator.core.verbose import trace
from orchestrator.diagnose.custom import rulebook
from orchestrator.diagnose.scan import Rulebook, default_rulebook, diagnose
from orchestrator.plan.jobs import Job
from orchestrator.runtime.launch import Launch, Outcome


def book_of(job: Job) -> Rulebook:
    return rulebook(job.source.signatures)


def failure(finding: Finding, *, from_log: bool = False, book: Rulebook | None = None) -> JobResult:
    if finding.infrastructure:
        return JobResult(Status.ERROR, finding.evidence, finding)
    return JobResult(Status.FAILED, finding=finding, rules=(book or default_rulebook()).version if from_log else None)


def of_fact(signature: str, evidence: str, book: Rulebook | None) -> JobResult:
    return failure((book or default_rulebook()).rules[signature].finding(evidence))


def of_error(error: InfrastructureError | OSError, book: Rulebook | None = None) -> JobResult:
    trace(error)
    if isinstance(error, InfrastructureError):
        return of_fact(error.signature, str(error), book)
    return of_fact("infra.disk-full" if error.errno in DISK_FULL else "infra.machine", str(error), book)


def of_image(error: InfrastructureError | OSError, log: Path, book: Rulebook | None = None) -> JobResult:
    """A broken builder says nothing about the code, whatever broke it."""
    result, found = of_error(error, book), diagnose(log, 1, book)
    assert result.finding
    # The engine did its part if a command of the build failed, so only the log can call for another attempt.
    finding = replace(result.finding, retryable=False) if found.signature == "unknown" else found
    return JobResult(Status.ERROR, result.reason, finding)


def of_outcome(outcome: Outcome, launch: Launch, log: Path, book: Rulebook, cancellation: Cancellation) -> JobResult:
    if outcome.passed:
        return JobResult(Status.PASSED)
    if outcome.timed_out:
        return of_fact("infra.timeout", f"stopped after {format_duration(launch.timeout or 0)}", book)
    if outcome.out_of_memory:
        return _out_of_memory(launch.command.memory, book)
    if outcome.exit_code:
        return failure(diagnose(log, outcome.exit_code, book, cancellation), from_log=True, book=book)
    return of_fact(*outcome.harvest.faults[0], book)


def _out_of_memory(limit: int | None, book: Rulebook) -> JobResult:
    """The machine may have more to spare next time; the step's own limit stays."""
    rule = book.rules["infra.out-of-memory"]
    exceeded = f"its limit of {format_size(limit)}" if limit else "the machine's memory"
    finding = rule.finding(f"a process was killed for exceeding {exceeded}")
    return failure(replace(finding, retryable=rule.retryable and not limit))
