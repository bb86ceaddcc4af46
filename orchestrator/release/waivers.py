"""Which findings block a release, and which are let through for now."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from fnmatch import fnmatchcase

from orchestrator.core.predictions import ERROR, Prediction
from orchestrator.spec.policy import Policy, Waiver


@dataclass
class Sorted:
    reasons: list[str] = field(default_factory=list)
    waived: list[tuple[Prediction, Waiver]] = field(default_factory=list)
    warnings: list[Prediction] = field(default_factory=list)
    unused: list[Waiver] = field(default_factory=list)


def _covers(waiver: Waiver, finding: Prediction) -> bool:
    # A missing library can be named by itself, or by all that need it.
    named = [[finding.library or "", *finding.others]]
    named += [[name] for name in finding.symbols if finding.signature == "load.missing-library"]
    library = any(all(fnmatchcase(name, waiver.library) for name in names) for names in named)
    symbols = not waiver.symbol or all(fnmatchcase(name, waiver.symbol) for name in finding.symbols or [""])
    return waiver.signature == finding.signature and waiver.abi in (None, finding.abi) and library and symbols


def sort_findings(findings: Sequence[Prediction], policy: Policy, today: date) -> Sorted:
    """A waiver holds up to and including its last day."""
    result = Sorted(unused=[waiver for waiver in policy.waive if not any(_covers(waiver, item) for item in findings)])
    for finding in findings:
        waiver = max(
            (waiver for waiver in policy.waive if _covers(waiver, finding)),
            key=lambda waiver: waiver.until,
            default=None,
        )
        if waiver and waiver.until >= today:
            result.waived.append((finding, waiver))
        elif finding.severity == ERROR or finding.signature in policy.block_on:
            result.reasons.append(f"{finding}" + (f" (its waiver expired on {waiver.until})" if waiver else ""))
        else:
            result.warnings.append(finding)
    return result
