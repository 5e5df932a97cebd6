"""Following a stream: who is speaking now, the timeline of the last half minute, and both stages on a short window."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.results import Identification, StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats, Ints
from msid_core.bank.bank import Bank
from msid_core.methods.answering import make_answer
from msid_core.methods.stages import follows_timeline, gather_evidence, stage_one
from msid_core.methods.table import effective_parameters
from msid_core.methods.turns import labelled, step_scores, step_settings
from msid_core.networks.download import installed_model
from msid_core.networks.encoder import CONTEXT_STEPS, FRAMES_PER_STEP, STEPS_PER_SECOND, Encoding
from msid_core.networks.segmentation import count_talkers
from msid_core.parallel import one_blas_thread
from msid_core.parameters import Parameters
from msid_core.sound.activity import MIN_ACTIVE_FRAMES
from msid_core.sound.bandwidth import signal_band
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.frames import Frames
from msid_core.sound.stream import KEPT_SECONDS, Recent
from msid_core.timelines.diarization import StepScores, combine_counts, diarize
from msid_core.timelines.settings import Settings
from msid_core.timelines.timeline import Timeline, joined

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
_HISTORY_STEPS = 28 * STEPS_PER_SECOND
"""The steps whose voices are clustered at each update."""
_REWRITTEN_SECONDS = 15
"""Older turns are final."""
_RESCORED_STEPS = 14
"""The newest steps are scored again at each update, until enough sound has followed them."""
_MODEL_STEPS = 7 * STEPS_PER_SECOND
"""The least that the segmentation model hears in a run."""
_MODEL_REWRITES_STEPS = 4 * STEPS_PER_SECOND
"""The earlier counts that a run replaces, now that it knows what followed them."""
_STEPS_PER_MODEL_RUN = 10
"""The new steps that make a run worth its time."""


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
        self._steps = _Steps()
        self._window = _Window()
        self._timeline = Timeline()

    def update(self, recent: Recent, bank: Bank, parameters: Parameters, window_seconds: float) -> LiveAnswer:
        now = recent.seconds_so_far
        cochleogram = recent.cochleogram[-round((window_seconds + _LEVEL_SECONDS) * FRAMES_PER_SECOND) :]
        context = Frames.of(cochleogram, self._band_of(recent, bank), recent.frames_so_far - len(cochleogram))
        stop = recent.frames_so_far // FRAMES_PER_STEP if recent.frames_so_far >= _SETTLING_FRAMES else 0
        start = max(0, stop - round(window_seconds * STEPS_PER_SECOND))
        window = _stretch(recent, context, start, stop)
        model = installed_model()
        turns = list(self._timeline.crop(now - KEPT_SECONDS, now - _REWRITTEN_SECONDS))
        if stop:
            with one_blas_thread():
                scores = self._steps.advance(recent, context, stop, bank, parameters)
                if model and follows_timeline(bank, parameters):
                    scores = self._steps.with_segmentation(recent, context, model)
                found = diarize(scores, effective_parameters(bank, parameters), Settings())
                turns += Timeline(found).crop(now - _REWRITTEN_SECONDS, now)
            window.outputs.encodings[context.band] = scores.encoding.steps(slice(start - stop, None))
        self._timeline = labelled(bank, window, parameters, joined(turns, 0), model)

        first = self._window.stage_one(window, bank, parameters)
        result = make_answer(bank, first, None, stream=self._timeline)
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


class _Steps:
    """The scores of the latest steps, kept between updates unless a setting changes."""

    def __init__(self) -> None:
        self._scored_for: object = None
        self._scores: StepScores
        self._start = self._stop = self._counted_until = 0
        self._counts: Floats = np.zeros((0, 3), np.float32)
        """The segmentation model's, for the steps just before `_counted_until`."""

    def advance(self, recent: Recent, context: Frames, stop: int, bank: Bank, parameters: Parameters) -> StepScores:
        start = max(0, stop - _HISTORY_STEPS)
        settings = bank, context.band, step_settings(bank, parameters)
        fresh = max(start, self._stop - _RESCORED_STEPS) if settings == self._scored_for else start
        first = max(start, fresh - CONTEXT_STEPS)
        newer = step_scores(bank, _stretch(recent, context, first, stop), parameters, None)
        if fresh > start:

            def spliced(old: Floats, new: Floats) -> Floats:
                return np.concatenate([old[start - self._start : fresh - self._start], new[fresh - first :]])

            encoding = Encoding._make(map(spliced, self._scores.encoding, newer.encoding, strict=False))
            ratios = spliced(self._scores.ratios, newer.ratios)
            newer = StepScores(encoding, encoding.talkers, ratios, newer.names, start / STEPS_PER_SECOND)
        self._scored_for = settings
        self._scores = newer
        self._start, self._stop = start, stop
        return newer

    def with_segmentation(self, recent: Recent, context: Frames, model: Path) -> StepScores:
        """The model is too slow to run at every update, so the newest few steps have the encoder's counts alone."""
        if (new := self._stop - self._counted_until) >= _STEPS_PER_MODEL_RUN:
            rewritten = min(new + _MODEL_REWRITES_STEPS, self._stop - self._start)
            start = max(self._start, self._stop - max(rewritten, _MODEL_STEPS))
            heard = _stretch(recent, context, start, self._stop)
            counts = count_talkers(model, heard.samples, heard.rate, self._stop - start)[-rewritten:]
            kept = self._counts[: max(0, len(self._counts) + new - rewritten)] if rewritten >= new else counts[:0]
            self._counts = np.concatenate([kept, counts])[-_HISTORY_STEPS:]
            self._counted_until = self._stop
        talkers = self._scores.talkers.copy()
        covered = self._counted_until - self._start
        if (count := min(covered, len(self._counts))) > 0:
            rows = slice(covered - count, covered)
            talkers[rows] = combine_counts(talkers[rows], self._counts[-count:], Settings())
        return self._scores._replace(talkers=talkers)


class _Window:
    """Stage one on a sliding window. The GMMs score each frame once, unless a setting changes."""

    def __init__(self) -> None:
        self._scored_for: object = None
        self._evidence: Evidence | None = None
        self._rows: Ints = np.zeros(0, int)
        self._start = self._scored_until = 0

    def stage_one(self, window: Stretch, bank: Bank, asked: Parameters) -> StageOne:
        frames = window.frames
        parameters = effective_parameters(bank, asked)
        settings = bank, frames.band, parameters.lambda_, parameters.gains
        if settings != self._scored_for or frames.start < self._start:
            self._scored_for = settings
            self._evidence = None
            self._rows = self._rows[:0]
            self._scored_until = 0
        new = frames.rows[frames.rows >= self._scored_until - frames.start]
        evidence = Evidence.gather(frames.relative[new], bank.models, frames.band, parameters)
        dropped = int(np.searchsorted(self._rows, frames.start))
        self._evidence = evidence = self._evidence.advance(dropped, evidence) if self._evidence else evidence
        self._rows = np.concatenate([self._rows[dropped:], new + frames.start])
        self._start, self._scored_until = frames.start, frames.start + len(frames.active)

        active = np.zeros_like(frames.active)
        if frames.active[self._rows - frames.start].sum() >= MIN_ACTIVE_FRAMES:
            active[self._rows - frames.start] = True
        else:
            evidence = Evidence.gather(evidence.features[:0], bank.models, frames.band, parameters)
        window = replace(window, frames=replace(frames, active=active))
        return stage_one(bank, window, gather_evidence(bank, window, asked, evidence), asked)


def _stretch(recent: Recent, context: Frames, first_step: int, last_step: int) -> Stretch:
    """Those steps of the stream, on the context's level and with its active frames if it holds them all."""
    start = first_step * FRAMES_PER_STEP
    count = (last_step - first_step) * FRAMES_PER_STEP
    cochleogram = recent.cochleogram[start - recent.frames_so_far :][:count]
    if start >= context.start:
        frames = replace(
            context, cochleogram=cochleogram, active=context.active[start - context.start :][:count], start=start
        )
    else:
        frames = Frames.of(cochleogram, context.band, start)
    samples = recent.last_samples(recent.seconds_so_far - (start - 1) / FRAMES_PER_SECOND)
    return Stretch(frames, samples[: (count + 1) * recent.rate // FRAMES_PER_SECOND], recent.rate)
