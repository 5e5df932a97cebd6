"""Answers over a sliding window of a stream. Each frame is scored once, unless a setting changes."""

import math
from collections import Counter, deque
from dataclasses import dataclass, replace

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.results import Identification
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Ints
from msid_core.bank.bank import Bank
from msid_core.methods.analysis import gather_evidence, stage_one, stage_two
from msid_core.methods.table import scorer_for
from msid_core.parameters import Parameters
from msid_core.sound.activity import MIN_ACTIVE_FRAMES
from msid_core.sound.bandwidth import signal_band
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.frames import Frames
from msid_core.sound.stream import KEPT_SECONDS, Recent
from msid_core.timelines.turns import Turn, between, merged, turns_in

MIN_WINDOW_SECONDS, MAX_WINDOW_SECONDS = 1.0, 10.0

_LEVEL_SECONDS = 6
_SETTLING_FRAMES = 50
_BAND_CHECK_SECONDS = 2
_BAND_TOLERANCE_CHANNELS = 6
_VOTE_SECONDS = 0.8
_VOTE_TO_CHANGE = 0.6


@dataclass(frozen=True, eq=False)
class LiveAnswer:
    result: Identification
    """For the window that ends now."""
    steady: Identification
    """The latest result that agrees with most recent ones: its names don't flicker."""
    turns: list[Turn]


class Tracker:
    """Follows one stream. Call it from one thread at a time."""

    def __init__(self) -> None:
        self._band = Band()
        self._band_checked_at = -math.inf
        self._scored_for: object = None
        self._evidence: Evidence | None = None
        self._rows: Ints = np.zeros(0, int)
        self._scored_until = 0
        self._votes: deque[tuple[float, tuple[str, frozenset[str]]]] = deque()
        self._last: LiveAnswer | None = None

    def update(self, recent: Recent, bank: Bank, parameters: Parameters, window_seconds: float) -> LiveAnswer:
        result = self._identify(recent, bank, parameters, round(window_seconds * FRAMES_PER_SECOND))
        now = recent.seconds_so_far
        steady = self._steadied(result, now)
        # The last second is rewritten each time; older turns have been judged with sound on both sides.
        settled = between(self._last.turns if self._last else [], now - KEPT_SECONDS, now - MIN_WINDOW_SECONDS)
        self._last = LiveAnswer(
            result, steady, merged(settled + between(turns_in(steady), now - MIN_WINDOW_SECONDS, now))
        )
        return self._last

    def _identify(self, recent: Recent, bank: Bank, parameters: Parameters, window: int) -> Identification:
        scorer = scorer_for(bank, parameters.method)[1]
        cochleogram = recent.cochleogram[-(window + _LEVEL_SECONDS * FRAMES_PER_SECOND) :]
        context = Frames.of(cochleogram, self._band_of(recent, bank), recent.frames_so_far - len(cochleogram))
        # Until there is enough sound to tell a steady background from speech, nothing is scored.
        stop = recent.frames_so_far - scorer.lookahead if recent.frames_so_far >= _SETTLING_FRAMES else 0
        start = max(0, stop - window)

        settings = bank, context.band, parameters.lambda_, parameters.gains, parameters.method, window
        if settings != self._scored_for:
            self._scored_for, self._evidence, self._rows, self._scored_until = settings, None, self._rows[:0], 0
        rows = context.rows + context.start
        new = rows[(rows >= max(start, self._scored_until)) & (rows < stop)]
        unscored = replace(context, active=np.isin(np.arange(len(context.active)), new - context.start))
        evidence = gather_evidence(bank, _stretch(unscored, recent), parameters)
        dropped = int(np.searchsorted(self._rows, start))
        self._evidence = evidence = self._evidence.advance(dropped, evidence) if self._evidence else evidence
        self._rows, self._scored_until = np.concatenate([self._rows[dropped:], new]), stop

        active = np.zeros(stop - start, bool)
        if context.active[self._rows - context.start].sum() >= MIN_ACTIVE_FRAMES:
            active[self._rows - start] = True
        else:
            evidence = Evidence.gather(evidence.features[:0], bank.models, context.band, parameters)
        frames = Frames(
            cochleogram[start - context.start : stop - context.start], context.band, active, context.level, start
        )
        return stage_two(bank, stage_one(bank, _stretch(frames, recent), evidence, parameters))

    def _band_of(self, recent: Recent, bank: Bank) -> Band:
        """Judged on speech, and changed only by a real difference, since a change rescores the window."""
        speaking = self._last is not None and bool(self._last.result.pairs)
        if speaking and recent.seconds_so_far - self._band_checked_at >= _BAND_CHECK_SECONDS:
            self._band_checked_at = recent.seconds_so_far
            band = signal_band(recent.last_samples(_LEVEL_SECONDS), recent.rate) & bank.models.band
            if abs(len(band) - len(self._band & bank.models.band)) > _BAND_TOLERANCE_CHANNELS:
                self._band = band
        return self._band & Band.of_rate(recent.rate) & bank.models.band

    def _steadied(self, result: Identification, now: float) -> Identification:
        self._votes.append((now, _vote(result)))
        while self._votes[0][0] < now - _VOTE_SECONDS:
            self._votes.popleft()
        if self._last is None or self._last.steady.names != result.names or _vote(result) == _vote(self._last.steady):
            return result
        counts = Counter(vote for _, vote in self._votes)
        outvoted = counts[_vote(result)] >= _VOTE_TO_CHANGE * len(self._votes) or not counts[_vote(self._last.steady)]
        return result if outvoted else self._last.steady


def _stretch(frames: Frames, recent: Recent) -> Stretch:
    samples = recent.last_samples(recent.seconds_so_far - frames.start / FRAMES_PER_SECOND)
    return Stretch(frames, samples[: (len(frames.active) + 1) * recent.rate // FRAMES_PER_SECOND], recent.rate)


def _vote(result: Identification) -> tuple[str, frozenset[str]]:
    return result.verdict, frozenset(result.heard)
