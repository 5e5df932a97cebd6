"""Following a stream: who is speaking now, the timeline of the last half minute, and both stages on a short window."""

import math
from dataclasses import dataclass, replace

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.results import Identification, StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Ints
from msid_core.bank.bank import Bank
from msid_core.conversations.live_turns import LiveTurns, steps_of_stream
from msid_core.methods.answering import make_answer
from msid_core.methods.stages import follows_timeline, gather_evidence, stage_one
from msid_core.methods.table import effective_parameters
from msid_core.methods.turns import labelled
from msid_core.networks.download import installed_model
from msid_core.networks.encoder import FRAMES_PER_STEP, STEPS_PER_SECOND
from msid_core.parallel import one_blas_thread
from msid_core.parameters import Parameters
from msid_core.sound.activity import MIN_ACTIVE_FRAMES
from msid_core.sound.bandwidth import signal_band
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.frames import Frames
from msid_core.sound.stream import KEPT_SECONDS, Recent
from msid_core.timelines.spans import gaps
from msid_core.timelines.steps import is_mostly_overlap
from msid_core.timelines.timeline import Timeline, Turn, joined

MIN_WINDOW_SECONDS = 1.0
MAX_WINDOW_SECONDS = 10.0

_LEVEL_SECONDS = 6
"""The sound before the window on which the level and the band are judged."""
_SETTLING_FRAMES = 50
"""Until there is this much sound, a steady background can't be told from speech, and nothing is scored."""
_BAND_CHECK_SECONDS = 2
"""Between checks of the band."""
_RECENT_SPEECH_SECONDS = 1.0
"""The band is checked only if there was speech this recently."""
_BAND_TOLERANCE_CHANNELS = 6
"""A smaller change of the band is ignored."""
_REWRITTEN_SECONDS = 15
"""Older turns are final."""


@dataclass(frozen=True, eq=False)
class LiveAnswer:
    result: Identification
    """Who is speaking now, with both stages for the window that ends now."""
    timeline: Timeline
    """The last half minute, which ends in the result's turns. Its newer half may still change."""


class Tracker:
    """Follows one stream. Call it from one thread at a time."""

    def __init__(self) -> None:
        self._band = Band()
        self._band_checked_at = -math.inf
        self._turns = LiveTurns()
        self._window = _Window()
        self._timeline = Timeline()
        self._in_mixtures = Timeline()
        """Who was named while two went on talking at once. As in a file, that is the method's to say."""

    def update(self, recent: Recent, bank: Bank, parameters: Parameters, window_seconds: float) -> LiveAnswer:
        now = recent.seconds_so_far
        cochleogram = recent.cochleogram[-round((window_seconds + _LEVEL_SECONDS) * FRAMES_PER_SECOND) :]
        context = Frames.of(cochleogram, self._band_of(recent, bank), recent.frames_so_far - len(cochleogram))
        stop = recent.frames_so_far // FRAMES_PER_STEP if recent.frames_so_far >= _SETTLING_FRAMES else 0
        start = max(0, stop - round(window_seconds * STEPS_PER_SECOND))
        window = steps_of_stream(recent, context, start, stop)
        model = installed_model()
        turns = list(self._timeline.crop(now - KEPT_SECONDS, now - _REWRITTEN_SECONDS))
        if stop:
            usable_model = model if follows_timeline(bank, parameters) else None
            with one_blas_thread():
                found = self._turns.find(recent, context, stop, bank, parameters, usable_model)
            turns += Timeline(found).numbered_as_in(self._timeline).crop(now - _REWRITTEN_SECONDS, now)
            window.outputs.encodings[context.band] = self._turns.encoding.steps(slice(start - stop, None))
        self._in_mixtures = self._in_mixtures.crop(now - _REWRITTEN_SECONDS, now)
        self._timeline = labelled(bank, window, parameters, _overlaid(Timeline(turns), self._in_mixtures), model)

        first = self._window.stage_one(window, bank, parameters)
        result = make_answer(bank, first, None, stream=self._timeline)
        if result.verdict == "two" and is_mostly_overlap(window.encoding()):
            self._in_mixtures = _ending_in(result.timeline, self._in_mixtures)
        shown = _ending_in(result.timeline, self._timeline)
        return LiveAnswer(result, shown if parameters.overlap else shown.without_overlap())

    def _band_of(self, recent: Recent, bank: Bank) -> Band:
        """Judged on speech, and changed only by a real difference, since a change rescores everything."""
        now = recent.seconds_so_far
        is_due = now - self._band_checked_at >= _BAND_CHECK_SECONDS
        if is_due and self._timeline.crop(now - _RECENT_SPEECH_SECONDS, now):
            self._band_checked_at = now
            band = signal_band(recent.last_samples(_LEVEL_SECONDS), recent.rate) & bank.models.band
            if abs(len(band) - len(self._band & bank.models.band)) > _BAND_TOLERANCE_CHANNELS:
                self._band = band
        return self._band & Band.of_rate(recent.rate) & bank.models.band


def _ending_in(newest: Timeline, history: Timeline) -> Timeline:
    """The history up to the start of the newest turns, and then those."""
    if not newest:
        return history
    return replace(history, turns=joined([*history.crop(0, newest[0].start), *newest], 0))


def _overlaid(found: Timeline, settled: Timeline) -> list[Turn]:
    """The settled turns, and those found in the time between them."""
    return joined([*settled, *(turn for gap in gaps(settled.speech()) for turn in found.crop(*gap))], 0)


class _Window:
    """Stage one on a sliding window. The GMMs score each frame once, unless a setting changes."""

    def __init__(self) -> None:
        self._scored_for: object = None
        self._evidence: Evidence
        self._rows: Ints = np.zeros(0, int)
        self._start = self._scored_until = 0

    def stage_one(self, window: Stretch, bank: Bank, asked: Parameters) -> StageOne:
        frames = window.frames
        parameters = effective_parameters(bank, asked)
        settings = bank, frames.band, parameters.lambda_, parameters.gains
        if settings != self._scored_for or frames.start < self._start:
            self._scored_for = settings
            self._evidence = Evidence.gather(frames.relative[:0], bank.models, frames.band, parameters)
            self._rows = self._rows[:0]
            self._scored_until = 0
        new = frames.rows[frames.rows >= self._scored_until - frames.start]
        dropped = int(np.searchsorted(self._rows, frames.start))
        self._evidence = evidence = self._evidence.advance(dropped, frames.relative[new])
        self._rows = np.concatenate([self._rows[dropped:], new + frames.start])
        self._start, self._scored_until = frames.start, frames.start + len(frames.active)

        active = np.zeros_like(frames.active)
        if frames.active[self._rows - frames.start].sum() >= MIN_ACTIVE_FRAMES:
            active[self._rows - frames.start] = True
        else:
            evidence = Evidence.gather(evidence.features[:0], bank.models, frames.band, parameters)
        window = replace(window, frames=replace(frames, active=active))
        return stage_one(bank, window, gather_evidence(bank, window, asked, evidence), asked)
