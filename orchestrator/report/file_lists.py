"""Keeps a run's JSON from growing with cells times files: a long list that steps share is written once."""

from collections import Counter
from collections.abc import Iterable

from orchestrator.core.results import File, JobResult

MAX_REPEATED = 20
Files = tuple[File, ...]


class SharedLists:
    def __init__(self, results: Iterable[JobResult]) -> None:
        uses = [files for result in results for files in (result.inputs, result.outputs) if len(files) > MAX_REPEATED]
        # Cells that share a job share its very tuples, so each is hashed once.
        objects, counts = {id(files): files for files in uses}, Counter(map(id, uses))
        alike: dict[Files, list[int]] = {}
        for identity, files in objects.items():
            alike.setdefault(files, []).append(identity)
        shared = [identities for identities in alike.values() if sum(counts[item] for item in identities) > 1]
        self.lists = [objects[identities[0]] for identities in shared]
        self._places = {identity: place for place, identities in enumerate(shared) for identity in identities}

    def place_of(self, files: Files) -> int | None:
        return self._places.get(id(files))
