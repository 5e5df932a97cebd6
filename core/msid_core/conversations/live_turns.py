"""The turns of the last half minute of a stream, found again as each block of sound arrives."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from msid_core.answers.stretch import Stretch
from msid_core.arrays import Bools, Floats
from msid_core.bank.bank import Bank
from msid_core.methods.table import effective_parameters
from msid_core.methods.turns import members_for, step_scores, step_settings
from msid_core.networks.encoder import CONTEXT_STEPS, FRAMES_PER_STEP, STEPS_PER_SECOND, Encoding
from msid_core.networks.segmentation import LocalVoices, segment
from msid_core.parameters import Parameters
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.sound.decay import dryness
from msid_core.sound.frames import Frames
from msid_core.sound.stream import Recent
from msid_core.timelines.diarization import cluster_steps, decoding_passes, voices_of
from msid_core.timelines.settings import Settings
from msid_core.timelines.steps import StepScores, combine_counts
from msid_core.timelines.timeline import Turn

_HISTORY_STEPS = 28 * STEPS_PER_SECOND
"""The steps whose voices are clustered at each update."""
_RESCORED_STEPS = 14
"""The newest steps are scored again at each update, until enough sound has followed them."""
_MODEL_STEPS = 7 * STEPS_PER_SECOND
"""The least that the segmentation model hears in a run."""
_MODEL_REWRITES_STEPS = 4 * STEPS_PER_SECOND
"""The earlier counts that a run replaces, now that it knows what followed them."""
_STEPS_PER_MODEL_RUN = 10
"""The new steps that make a run worth its time."""
_STEPS_PER_KEPT_WINDOW = 90
"""The model's windows are kept about as densely as a file's."""
_STEPS_PER_CLUSTERING = 10


class LiveTurns:
    """The scores of the latest steps, kept between updates unless a setting changes."""

    def __init__(self) -> None:
        self._scored_for: object = None
        self._scores: StepScores
        self._start = self._stop = self._counted_until = 0
        self._counts: Floats = np.zeros((0, 3), np.float32)
        """The segmentation model's, for the steps just before `_counted_until`."""
        self._windows: list[LocalVoices] = []
        """Their steps count from the start of the stream."""
        self._clusters: Bools = np.zeros((0, 0), bool)
        """(steps, clusters), for the steps just before `_clustered_until`."""
        self._clustered_until = 0

    @property
    def encoding(self) -> Encoding:
        return self._scores.encoding

    def find(
        self, recent: Recent, context: Frames, stop: int, bank: Bank, parameters: Parameters, model: Path | None
    ) -> list[Turn]:
        """Up to that step."""
        self._advance(recent, context, stop, bank, parameters)
        scores = self._with_segmentation(recent, context, model) if model else self._scores
        parameters = effective_parameters(bank, parameters)
        voices = voices_of(decoding_passes(scores, self._clusters_of(scores), parameters, Settings())[-1])
        return voices.named_turns(parameters) if voices else []

    def _advance(self, recent: Recent, context: Frames, stop: int, bank: Bank, parameters: Parameters) -> None:
        start = max(0, stop - _HISTORY_STEPS)
        settings = bank, context.band, step_settings(bank, parameters)
        fresh = max(start, self._stop - _RESCORED_STEPS) if settings == self._scored_for else start
        first = max(start, fresh - CONTEXT_STEPS)
        newer = step_scores(bank, steps_of_stream(recent, context, first, stop), parameters, None)
        if fresh > start:
            older = self._scores

            def spliced(old: Floats, new: Floats) -> Floats:
                return np.concatenate([old[start - self._start : fresh - self._start], new[fresh - first :]])

            encoding = Encoding._make(map(spliced, older.encoding, newer.encoding, strict=True))
            newer = newer._replace(
                encoding=encoding,
                talkers=spliced(older.talkers, newer.talkers),
                ratios=spliced(older.ratios, newer.ratios),
                shares=None if older.shares is None or newer.shares is None else spliced(older.shares, newer.shares),
                # A pause says nothing about how the microphone differs from the enrolment's.
                members=members_for(bank, context, parameters) if context.active.any() else older.members,
                dryness=dryness(context) or older.dryness,
                start=start / STEPS_PER_SECOND,
            )
        self._scored_for = settings
        self._scores = newer
        self._start, self._stop = start, stop

    def _with_segmentation(self, recent: Recent, context: Frames, model: Path) -> StepScores:
        """The model is too slow to run at every update, so the newest few steps have the encoder's counts alone."""
        if (new := self._stop - self._counted_until) >= _STEPS_PER_MODEL_RUN:
            rewritten = min(new + _MODEL_REWRITES_STEPS, self._stop - self._start)
            start = max(self._start, self._stop - max(rewritten, _MODEL_STEPS))
            heard = steps_of_stream(recent, context, start, self._stop)
            counts, windows = segment(model, heard.samples, heard.rate, self._stop - start)
            kept = self._counts[: max(0, len(self._counts) + new - rewritten)] if rewritten >= new else counts[:0]
            self._counts = np.concatenate([kept, counts[-rewritten:]])[-_HISTORY_STEPS:]
            self._counted_until = self._stop
            self._keep_windows(_moved(windows, start))
        talkers = self._scores.talkers.copy()
        covered = self._counted_until - self._start
        if (known := min(covered, len(self._counts))) > 0:
            rows = slice(covered - known, covered)
            talkers[rows] = combine_counts(talkers[rows], self._counts[-known:])
        return self._scores._replace(talkers=talkers, windows=_moved(self._windows, -self._start))

    def _keep_windows(self, newest: list[LocalVoices]) -> None:
        kept = [each for each in self._windows if each.first_step + len(each.chances) > self._start]
        if len(kept) > 1 and kept[-1].first_step - kept[-2].first_step < _STEPS_PER_KEPT_WINDOW:
            kept.pop()
        self._windows = [*kept, *newest]

    def _clusters_of(self, scores: StepScores) -> Bools:
        """Found less often than the turns, since a few more steps seldom change them."""
        if self._stop - self._clustered_until >= _STEPS_PER_CLUSTERING:
            self._clusters, self._clustered_until = cluster_steps(scores), self._stop
        clusters = np.pad(self._clusters, ((len(scores.talkers), self._stop - self._clustered_until), (0, 0)))
        clusters = clusters[-len(scores.talkers) :]
        return clusters[:, clusters.any(axis=0)]


def _moved(windows: list[LocalVoices], steps: int) -> list[LocalVoices]:
    return [window._replace(first_step=window.first_step + steps) for window in windows]


def steps_of_stream(recent: Recent, context: Frames, first_step: int, last_step: int) -> Stretch:
    """Those steps of the stream, on the context's level and with its active frames if it holds them all."""
    start = first_step * FRAMES_PER_STEP
    length = (last_step - first_step) * FRAMES_PER_STEP
    cochleogram = recent.cochleogram[start - recent.frames_so_far :][:length]
    if start >= context.start:
        frames = replace(
            context, cochleogram=cochleogram, active=context.active[start - context.start :][:length], start=start
        )
    else:
        frames = Frames.of(cochleogram, context.band, start)
    samples = recent.last_samples(recent.seconds_so_far - (start - 1) / FRAMES_PER_SECOND)
    return Stretch(frames, samples[: (length + 1) * recent.rate // FRAMES_PER_SECOND], recent.rate)
