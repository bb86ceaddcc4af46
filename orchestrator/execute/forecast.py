"""What a run would do, worked out without running, building or fetching anything."""

from functools import cache, partial

from orchestrator.core.results import Image, JobResult
from orchestrator.core.status import Status
from orchestrator.execute.keys import identity_of, sees_past_its_key
from orchestrator.execute.materials import Materials
from orchestrator.execute.reuse import Reuse
from orchestrator.execute.timings import Timings
from orchestrator.execute.worker import Worker
from orchestrator.plan.forecast import Forecast, JobForecast, Outlook
from orchestrator.plan.graph import Graph
from orchestrator.plan.jobs import ImageRecipe, Job
from orchestrator.runtime import downloads, images
from orchestrator.store.store import Store


def _existing_image(materials: Materials, worker: Worker, recipe: ImageRecipe) -> Image | None:
    return images.existing(worker.engine, materials.image(recipe)) if worker.engine else None


def forecast(graph: Graph, materials: Materials, worker: Worker, store: Store, reuse: Reuse) -> Forecast:
    image_of = cache(partial(_existing_image, materials, worker))

    def stored(job: Job) -> JobResult | None:
        image = image_of(job.image) if job.image else None
        files = [file for item in job.downloads if (file := downloads.stored(item, store))]
        if (job.image and not image) or len(files) < len(job.downloads) or not set(job.upstream) <= known.keys():
            return None
        key = reuse.key(job, materials.directory(job, files, known), image)
        return reuse.kept(job, identity_of(job, key)) or reuse.lookup(job, key, known)

    known: dict[Job, JobResult] = {}
    outlooks: dict[Job, JobForecast] = {}
    timings = Timings(store)
    for chain in graph.chains:
        for step, job in zip(chain.steps, chain.jobs, strict=True):
            if job.is_left_out(known):
                known[job] = JobResult(Status.NOT_RUN)
            elif job not in outlooks:
                if skip := worker.skip(job, known):
                    known[job] = skip
                    outlooks[job] = JobForecast(Outlook.SKIPPED, skip.reason)
                elif result := stored(job):
                    known[job] = result
                    outlooks[job] = JobForecast(Outlook.CACHED)
                else:
                    cpus = worker.pools[worker.pool(job)].cpus
                    share = min(job.command.cpus or 1, cpus) / cpus
                    outlooks[job] = JobForecast(Outlook.RUN, None, timings.expected(job), share, sees_past_its_key(job))
            if job in known and known[job].status is Status.FAILED and not step.continue_:
                break
    return Forecast(graph, {job: outlooks.get(job, JobForecast(Outlook.NOT_REACHED)) for job in graph.users})
