"""The voices that may be talking in a stretch, and who talks in each of its steps."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Bools, Floats, runs
from msid_core.networks.encoder import HEADS, STEPS_PER_SECOND, unit
from msid_core.networks.fitted import Features
from msid_core.timelines.decoding import decode
from msid_core.timelines.naming import VoiceSums
from msid_core.timelines.pieces import sums_over
from msid_core.timelines.settings import Settings
from msid_core.timelines.steps import StepScores, is_mostly_overlap

_MOST_RATIO = 30
_MOST_LEAD = 8


class Voice(NamedTuple):
    ratios: Floats
    """(steps, heads) log likelihood ratios."""
    member: int | None
    """Whose it is taken to be, until all its speech has been heard."""
    has_cluster: bool = False

    @property
    def is_anyone(self) -> bool:
        return self.member is None and not self.has_cluster


def anyone_else(scores: StepScores, settings: Settings) -> Voice:
    """The stranger that nothing is known about. It must come last among the voices."""
    return Voice(-settings.stranger_cost - settings.overlapped_stranger_cost * np.exp(scores.talkers[:, 2:]), None)


class Decoded:
    """Some voices, decoded together."""

    def __init__(self, scores: StepScores, voices: Sequence[Voice], settings: Settings) -> None:
        self.scores = scores
        self.voices = voices
        shape = len(scores.talkers), HEADS
        ratios = np.stack([np.broadcast_to(voice.ratios, shape) for voice in voices], axis=2, dtype=np.float32)
        self._odds = np.exp(ratios.clip(-_MOST_RATIO, _MOST_RATIO))
        if len(voices) > 1 and is_mostly_overlap(scores.encoding):
            # An echo never sounds like two talkers for that long.
            settings = settings._replace(self_overlap_bias=-_MOST_RATIO)
        self.talking: Bools = decode(scores.talkers, ratios, settings, last_is_anyone=voices[-1].is_anyone)
        """(steps, voices)."""

    @cached_property
    def heard(self) -> list[int]:
        """The voices that talk at all."""
        return np.flatnonzero(self.talking.any(axis=0)).tolist()

    @cached_property
    def runs(self) -> np.ndarray:
        """(turns, 3): an index into `heard`, the first step, and the step after the last."""
        found = [(row, *run) for row, voice in enumerate(self.heard) for run in runs(self.talking[:, voice]).tolist()]
        return np.array(found, int).reshape(-1, 3)

    @cached_property
    def weights(self) -> Floats:
        """(steps, heads, heard): where two talk, each head is shared by its likelihood ratios."""
        odds = (self._odds * self.talking[:, None])[..., self.heard]
        return np.asarray(odds / (odds.sum(axis=2, keepdims=True) + np.float32(1e-30)))

    @cached_property
    def sums(self) -> VoiceSums:
        """Of the voices heard."""
        return VoiceSums.of(self.scores, self.weights)

    @cached_property
    def leads(self) -> Floats:
        """(turns,): what a turn's log likelihood would lose in each step with the best other person in its place."""
        leads = np.full(len(self.runs), _MOST_LEAD, np.float32)
        for turn, (row, start, stop) in enumerate(self.runs.tolist()):
            index, odds = self.heard[row], self._odds[start:stop]
            member = self.voices[index].member
            beside = self.talking[start:stop] & (np.arange(len(self.voices)) != index)
            logs = np.log(odds + (odds * beside[:, None]).sum(axis=2, keepdims=True)).mean(axis=1)
            if rivals := [rival for rival, voice in enumerate(self.voices) if voice.member != member]:
                rival = rivals[logs[:, rivals].sum(axis=0).argmax()]
                leads[turn] = np.minimum(logs[:, index] - logs[:, rival], _MOST_LEAD).mean()
        return leads

    @property
    def evidence(self) -> Floats:
        """(heard,): those leads, summed over each voice's steps."""
        rows, starts, stops = self.runs.T
        return np.bincount(rows, self.leads * (stops - starts), len(self.heard))

    def turn_features(self) -> Features:
        """Of each turn, for the network that says whether it is really that voice's."""
        scores, rows, spans = self.scores, self.runs[:, 0], self.runs[:, 1:]
        steps = spans[:, 1] - spans[:, 0]
        counts = sums_over(spans, np.exp(scores.talkers)) / steps[:, None]
        overlapped = sums_over(spans, self.talking.sum(axis=1, keepdims=True) > 1)[:, 0] / steps
        pooled = np.array(
            [
                np.tensordot(self.weights[start:stop, :, row], scores.encoding.embeddings[start:stop], 2)
                for row, start, stop in self.runs.tolist()
            ]
        )
        pooled /= HEADS * STEPS_PER_SECOND
        # The turn is left out of its own voice, which would otherwise resemble it just by holding it.
        rest = self.sums.embeddings[rows] - pooled
        has_rest = np.bincount(rows)[rows] > 1
        own = np.where(has_rest, (unit(pooled) * unit(rest)).sum(axis=1), 0.5)
        is_rival = np.arange(len(self.heard)) != rows[:, None]
        rival = (unit(pooled) @ unit(self.sums.embeddings).T * is_rival).max(axis=1)
        return {
            "lead": self.leads,
            "log_seconds": np.log(steps / STEPS_PER_SECOND),
            "silence": counts[:, 0],
            "two_talkers": counts[:, 2],
            "overlapped": overlapped,
            "own_cosine": own,
            "rival_cosine": rival,
            "has_other_turns": has_rest,
            "strength": np.linalg.norm(pooled, axis=1) * STEPS_PER_SECOND / steps,
            "log_voice_seconds": np.log(self.sums.solo_seconds[rows] + 0.5),
            "has_cluster": np.array([self.voices[index].has_cluster for index in self.heard])[rows],
        }
