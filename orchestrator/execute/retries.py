"""Further attempts, with back-off, after a failure that another attempt may not have."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from orchestrator.core.cancellation import Cancellation
from orchestrator.core.results import Finding, JobResult

DEFAULT_RETRIES = 2
_LONGEST_WAIT = 300
# Servers count requests by the minute, so a second's wait would only add to the count.
_FIRST_WAITS = {"infra.rate-limit": 20}

_Outcome = TypeVar("_Outcome")


def allowed(retries: int | None) -> int:
    return DEFAULT_RETRIES if retries is None else retries


def may_pass_next_time(finding: Finding, retries: int | None) -> bool:
    """Asking for `retries` extends them to failures that no signature knows."""
    return finding.retryable or (finding.signature == "unknown" and bool(retries))


def delay(failed: Sequence[Finding]) -> float:
    first = _FIRST_WAITS.get(failed[-1].signature, 1)
    return min(first * 2.0 ** (len(failed) - 1), _LONGEST_WAIT) + random.uniform(0, first / 2)


def after(retried: Sequence[Finding], result: JobResult, attempts: int) -> JobResult:
    result = replace(result, retried=tuple(retried), attempts=attempts)
    return (
        replace(result, reason=f"passed on attempt {attempts}, after {retried[0].signature}")
        if result.flaky
        else result
    )


def with_retries(
    attempt: Callable[[], _Outcome], retries: int | None, cancellation: Cancellation
) -> tuple[_Outcome, tuple[Finding, ...]]:
    """The last attempt's outcome, and why the earlier ones failed. An outcome that is no JobResult is a success."""
    failed: list[Finding] = []
    while True:
        outcome = attempt()
        finding = outcome.finding if isinstance(outcome, JobResult) else None
        if not finding or not may_pass_next_time(finding, retries) or len(failed) == allowed(retries):
            return outcome, tuple(failed)
        failed.append(finding)
        cancellation.sleep(delay(failed))
