"""Which stretches of which recording a clip holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

type Stretches = Iterable[tuple[float, float]]
"""Starts and stops, in seconds."""


@dataclass(frozen=True)
class Origin:
    """A clip is these stretches of a recording, laid end to end."""

    recording: str
    """Its fingerprint."""
    spans: tuple[tuple[float, float], ...]
    """In order, in seconds of the recording."""
    learnt: bool = False
    """Whether the clip came from corrections to a timeline, so that later corrections may take it back."""

    def in_clip(self, stretches: Stretches) -> list[tuple[float, float]]:
        """Where the clip holds these stretches of the recording, in seconds of the clip."""
        return [
            (max(first, start) + shift, min(last, stop) + shift)
            for first, last in stretches
            for start, stop, shift in self._placed()
            if first < stop and start < last
        ]

    def without(self, cuts: Stretches) -> Origin:
        """The origin of what is left when these stretches, in seconds of the clip, are cut out."""
        kept, cuts = [], sorted(cuts)
        for start, stop, shift in self._placed():
            for first, last in cuts:
                if first - shift < stop and start < last - shift:
                    kept.append((start, first - shift))
                    start = last - shift
            kept.append((start, stop))
        rounded = ((round(start, 6), round(stop, 6)) for start, stop in kept)
        return replace(self, spans=tuple((start, stop) for start, stop in rounded if start < stop))

    def _placed(self) -> Iterator[tuple[float, float, float]]:
        """Each span's start and stop, and what to add to them for their times in the clip."""
        elapsed = 0.0
        for start, stop in self.spans:
            yield start, stop, elapsed - start
            elapsed += stop - start

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Origin:
        spans = tuple((float(start), float(stop)) for start, stop in saved["spans"])
        return cls(str(saved["recording"]), spans, bool(saved["learnt"]))
