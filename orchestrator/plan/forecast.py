"""A graph with what is likely to become of each job."""

from dataclasses import dataclass
from enum import Enum

from orchestrator.plan.graph import Graph
from orchestrator.plan.jobs import Job
from orchestrator.plan.savings import Savings


class Outlook(str, Enum):
    RUN = "run"
    CACHED = "cached"
    SKIPPED = "skipped"
    NOT_REACHED = "not-reached"
    """It comes after a failure that is expected and cached, or a cached step did not leave what it is given."""


@dataclass(frozen=True)
class JobForecast:
    outlook: Outlook
    reason: str | None = None
    seconds: float | None = None
    share: float = 0
    """Of the machine's CPUs."""
    runs_again: bool = False
    """Whether it runs in every run, because it can see more than its key does."""


@dataclass(frozen=True)
class Forecast:
    graph: Graph
    jobs: dict[Job, JobForecast]
    savings: Savings | None = None

    @property
    def seconds(self) -> float | None:
        """A lower bound: the machine kept full, or else the slowest cell. None until every step has run once."""
        if any(job.outlook is Outlook.RUN and job.seconds is None for job in self.jobs.values()):
            return None
        work = sum((job.seconds or 0) * job.share for job in self.jobs.values())
        return max(work, *(sum(self.jobs[job].seconds or 0 for job in chain.jobs) for chain in self.graph.chains))
