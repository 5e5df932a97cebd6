"""The timeline algorithm, for any length of sound and for streams.

1. Cluster the solo speech by voice. Within one recording a person keeps their place and microphone, so this is easy.
2. Name each cluster from all of its speech, or call it a stranger.
3. Decode every step among those voices, the other members, and any further stranger.
4. Drop the voices that explain too little, and decode again.
"""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Bools, Floats, logistic, runs
from msid_core.networks.encoder import STEPS_PER_SECOND, Encoding, unit
from msid_core.parameters import Parameters
from msid_core.timelines.clustering import cluster_voices
from msid_core.timelines.decoding import decode
from msid_core.timelines.settings import Settings
from msid_core.timelines.timeline import Turn

_MOST_NEWCOMERS, _MOST_STRANGERS = 6, 6
_LEAST_PROBABILITY = 1e-3
_MOST_LEAD, _LONGEST_SECONDS = 8, 4
# The two biases are log odds for a whole answer; these are their shares in one step.
_SECOND_TALKER_BIAS_SHARE, _UNKNOWN_BIAS_SHARE = 0.3, 0.3


class StepScores(NamedTuple):
    """All that is known of each step of 40 ms."""

    encoding: Encoding
    talkers: Floats
    """(steps, 3): the log probabilities of no, one and two talkers."""
    ratios: Floats
    """(steps, heads, members): each member's log likelihood ratio to a stranger."""
    names: Sequence[str]
    start: float
    """Seconds."""


class Voice(NamedTuple):
    name: str | None
    ratios: Floats
    """(steps, heads)."""
    has_cluster: bool = False


def combine_counts(own: Floats, model: Floats | None, settings: Settings) -> Floats:
    """`StepScores.talkers`, from the encoder's log probabilities and the segmentation model's probabilities."""
    if model is None:
        return own
    logs = (1 - settings.model_weight) * own + settings.model_weight * np.log(model + _LEAST_PROBABILITY)
    return np.asarray(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))


def diarize(scores: StepScores, parameters: Parameters, settings: Settings) -> list[Turn]:
    """The turns of members and strangers."""
    settings = settings._replace(
        overlap_bias=settings.overlap_bias + _SECOND_TALKER_BIAS_SHARE * parameters.second_talker_bias
    )
    ratios = scores.ratios - np.float32(_UNKNOWN_BIAS_SHARE * parameters.unknown_bias)
    voices = _voices(scores._replace(ratios=ratios), parameters.strangers, settings)
    while True:
        talking = talking_among(scores, voices, settings)
        evidence = (talking * _leads(voices, talking)).sum(axis=0)
        weak = [index for index, voice in enumerate(voices) if not voice.has_cluster and talking[:, index].any()]
        weakest = min(weak, key=evidence.__getitem__, default=None)
        if weakest is None or evidence[weakest] >= settings.least_evidence or talking.any(axis=0).sum() == 1:
            return turns_of(scores, voices, talking, settings)
        voices = voices[:weakest] + voices[weakest + 1 :]


def talking_among(scores: StepScores, voices: Sequence[Voice], settings: Settings) -> Bools:
    """(steps, voices)."""
    anyone = voices[-1].name is None and not voices[-1].has_cluster
    return decode(scores.talkers, _stacked(voices), settings, last_is_anyone=anyone)


def turns_of(scores: StepScores, voices: Sequence[Voice], talking: Bools, settings: Settings) -> list[Turn]:
    """The runs of (steps, voices) `talking`, each with its confidence."""
    turns, leads = [], _leads(voices, talking)
    numbers = count(1)
    for voice, lane, lead in zip(voices, talking.T, leads.T, strict=True):
        number = closest = None
        if voice.name is None and lane.any():
            number, closest = next(numbers), scores.names[scores.ratios[lane].mean(axis=(0, 1)).argmax()]
        for first, last in runs(lane).tolist():
            start, stop = (round(scores.start + step / STEPS_PER_SECOND, 2) for step in (first, last))
            features = 1, lead[first:last].mean(), np.log(min(stop - start, _LONGEST_SECONDS))
            confidence = float(logistic(np.dot(settings.confidence, features)))
            turns.append(Turn(voice.name, start, stop, confidence, voice=number, closest=closest))
    return turns


def anyone_else(scores: StepScores, settings: Settings) -> Voice:
    """The stranger that nothing is known about."""
    return Voice(None, -settings.stranger_cost - settings.overlapped_stranger_cost * np.exp(scores.talkers[:, 2:]))


def _voices(scores: StepScores, strangers: bool, settings: Settings) -> list[Voice]:
    """The clusters by name, then the likeliest other members, then any further stranger."""
    clusters, means = cluster_voices(scores.talkers, scores.encoding, settings.same_voice), scores.ratios.mean(axis=1)
    fits = clusters @ means / clusters.sum(axis=1, keepdims=True)
    owned: dict[int, list[int]] = {}
    unknown = []
    for cluster in np.argsort(-fits.max(axis=1)).tolist():
        member = int(fits[cluster].argmax())
        best = fits[owned[member][0], member] if member in owned else -np.inf
        if fits[cluster, member] > max(settings.member_threshold, best - settings.second_cluster_margin):
            owned.setdefault(member, []).append(cluster)
        elif strangers:
            unknown.append(cluster)

    own = scores.encoding.log_ratios(unit(scores.encoding.pooled(clusters))) - np.float32(settings.cluster_offset)
    voices = []
    for member, rows in owned.items():
        enrolled = (1 - settings.recording_weight) * scores.ratios[..., member]
        voices.append(
            Voice(scores.names[member], enrolled + settings.recording_weight * own[..., rows].max(axis=2), True)
        )
    voices += [Voice(None, own[..., cluster], True) for cluster in sorted(unknown)[:_MOST_STRANGERS]]
    near_best = np.maximum(scores.ratios - scores.ratios.max(axis=2, keepdims=True) + 1, 0).sum(axis=1)
    support = (1 - np.exp(scores.talkers[:, 0])) @ near_best
    newcomers = [member for member in np.argsort(-support).tolist() if member not in owned][:_MOST_NEWCOMERS]
    voices += [Voice(scores.names[member], scores.ratios[..., member] - settings.newcomer_cost) for member in newcomers]
    return voices + [anyone_else(scores, settings)] * strangers


def _stacked(voices: Sequence[Voice]) -> Floats:
    """(steps, heads, voices)."""
    return np.stack(np.broadcast_arrays(*(voice.ratios for voice in voices)), axis=2, dtype=np.float32)


def _leads(voices: Sequence[Voice], talking: Bools) -> Floats:
    """(steps, voices): what a step's log likelihood would lose with the best other voice in this one's place."""
    odds = np.exp(_stacked(voices).clip(-30, 30))
    leads = np.zeros(talking.shape, np.float32)
    for index in np.flatnonzero(talking.any(axis=0)).tolist():
        others = (odds * (talking & (np.arange(len(voices)) != index))[:, None]).sum(axis=2, keepdims=True)
        rivals = [rival for rival, voice in enumerate(voices) if voice.name != voices[index].name]
        for start, stop in runs(talking[:, index]):
            logs = np.log(odds[start:stop] + others[start:stop]).mean(axis=1)
            rival = max(rivals, key=logs.sum(axis=0).__getitem__, default=None)
            leads[start:stop, index] = _MOST_LEAD if rival is None else logs[:, index] - logs[:, rival]
    return leads.clip(max=_MOST_LEAD)
