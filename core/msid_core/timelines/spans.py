"""Sets of stretches of time. Results are in order, and their stretches don't touch."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

type Span = tuple[float, float]
"""A start and a stop, in seconds."""


def union(spans: Iterable[Span]) -> list[Span]:
    """Where any of the spans lies."""
    result: list[Span] = []
    for start, stop in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(result[-1][1], stop)
        else:
            result.append((start, stop))
    return result


def overlaps(spans: Iterable[Span]) -> list[Span]:
    """Where two or more of the spans lie."""
    shared, reached = [], -math.inf
    for start, stop in sorted(spans):
        if start < reached:
            shared.append((start, min(stop, reached)))
        reached = max(reached, stop)
    return union(shared)


def gaps(spans: Sequence[Span]) -> list[Span]:
    """All the time outside an ordered set."""
    edges = [-math.inf, *(edge for span in spans for edge in span), math.inf]
    return list(zip(edges[::2], edges[1::2], strict=True))


def intersection(spans: Iterable[Span], others: Sequence[Span]) -> list[Span]:
    """The time that two ordered sets share."""
    shared = []
    for start, stop in spans:
        index = bisect_right(others, start, key=itemgetter(1))
        while index < len(others) and others[index][0] < stop:
            shared.append((max(start, others[index][0]), min(stop, others[index][1])))
            index += 1
    return shared


def total(spans: Iterable[Span]) -> float:
    """Seconds."""
    return math.fsum(stop - start for start, stop in spans)
