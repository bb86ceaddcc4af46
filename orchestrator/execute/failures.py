"""Turns what happened to a command into a status and a finding. Facts come before the log's text."""

import errno
from pathlib import Path

from orchestrator.core.errors import InfrastructureError
from orchestrator.core.results import Finding, JobResult
from orchestrator.core.status import Status
from orchestrator.core.units import format_duration, format_size
from orchestrator.diagnose.rules import rules, rules_version
from orchestrator.diagnose.scan import diagnose
from orchestrator.runtime.launch import Launch, Outcome


def failure(finding: Finding, *, from_log: bool = False) -> JobResult:
    if finding.infrastructure:
        return JobResult(Status.ERROR, finding.evidence, finding)
    return JobResult(Status.FAILED, finding=finding, rules=rules_version() if from_log else None)


def of_error(error: InfrastructureError | OSError) -> JobResult:
    if isinstance(error, InfrastructureError):
        return failure(rules()[error.signature].finding(str(error)))
    full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    return failure(rules()["infra.disk-full" if full else "infra.machine"].finding(str(error)))


def of_image(error: InfrastructureError | OSError, log: Path) -> JobResult:
    """A broken builder says nothing about the code, whatever broke it."""
    result = of_error(error)
    if (found := diagnose(log, 1)).signature != "unknown":
        return JobResult(Status.ERROR, result.reason, found)
    return result


def of_outcome(outcome: Outcome, launch: Launch, log: Path) -> JobResult:
    if outcome.passed:
        return JobResult(Status.PASSED)
    if outcome.timed_out:
        return failure(rules()["infra.timeout"].finding(f"stopped after {format_duration(launch.timeout or 0)}"))
    if outcome.out_of_memory:
        limit = (
            f"its limit of {format_size(launch.command.memory)}" if launch.command.memory else "the machine's memory"
        )
        return failure(rules()["infra.out-of-memory"].finding(f"a process was killed for exceeding {limit}"))
    if outcome.exit_code:
        return failure(diagnose(log, outcome.exit_code), from_log=True)
    signature, evidence = outcome.harvest.faults[0]
    return failure(rules()[signature].finding(evidence))
