"""Covering arrays: few rows that together hold every allowed pair, or triple, of values."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from orchestrator.plan.space import Row, Space

MAX_COMBINATIONS = 300_000

_Combination = frozenset[tuple[str, str]]


def combinations_to_cover(space: Space, strength: int) -> int:
    totals = [1] + [0] * min(strength, len(space.domains))
    for values in space.domains.values():
        for size in range(len(totals) - 1, 0, -1):
            totals[size] += totals[size - 1] * len(values)
    return totals[-1]


def covering_rows(space: Space, strength: int, required: Iterable[Row]) -> list[Row]:
    """Greedy, and determined by its arguments. Each partial row in `required` is part of some row."""
    strength = min(strength, len(space.domains))
    wanted = [combination for combination in _combinations(space, strength) if space.admits(dict(combination))]
    uncovered = set(wanted)
    demand = Counter(item for combination in wanted for item in combination)
    rows: list[Row] = []

    def add(start: Row) -> None:
        row = _complete(space, strength, start, uncovered, demand)
        for combination in uncovered.intersection(map(frozenset, itertools.combinations(row.items(), strength))):
            uncovered.remove(combination)
            demand.subtract(combination)
        rows.append(row)

    for start in required:
        if space.admits(start) and not any(start.items() <= row.items() for row in rows):
            add(start)
    for combination in wanted:
        if combination in uncovered:
            add(dict(combination))
    return sorted(rows, key=lambda row: [list(space.domains[axis]).index(value) for axis, value in row.items()])


def _combinations(space: Space, strength: int) -> Iterator[_Combination]:
    for axes in itertools.combinations(space.domains, strength):
        for values in itertools.product(*(space.domains[axis] for axis in axes)):
            yield frozenset(zip(axes, values, strict=True))


def _complete(
    space: Space, strength: int, start: Row, uncovered: set[_Combination], demand: Counter[tuple[str, str]]
) -> Row:
    row = dict(start)
    for axis, values in space.domains.items():
        if axis in row:
            continue
        partners = list(itertools.combinations(row.items(), strength - 1))
        merit = {
            value: (sum(frozenset([*others, (axis, value)]) in uncovered for others in partners), demand[axis, value])
            for value in values
            if space.admits({**row, axis: value})
        }
        row[axis] = max(merit, key=merit.__getitem__)
    return {axis: row[axis] for axis in space.domains}
