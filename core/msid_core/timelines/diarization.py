"""The timeline algorithm, for any length of sound and for streams.

1. Cluster the solo speech by voice. Within one recording a person keeps their place and microphone.
2. Decode every step among the clusters, the likeliest other members, and any further stranger.
3. Drop the voices with no cluster that explain too little, and decode again.
4. In a long recording, link each block's voices to those before.
5. Name each voice from all of its speech, or call it unknown.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Bools, Floats, logistic, runs
from msid_core.networks.encoder import HEADS, STEPS_PER_SECOND, unit
from msid_core.networks.fitted import fitted_network
from msid_core.parameters import Parameters
from msid_core.timelines.clustering import cluster, name_sharing
from msid_core.timelines.confidence import ConfidenceScale
from msid_core.timelines.decoded import Decoded, Voice, anyone_else
from msid_core.timelines.naming import Identity, VoiceSums, identities
from msid_core.timelines.pieces import Clusters, is_solo, membership, solo_pieces
from msid_core.timelines.settings import Settings
from msid_core.timelines.steps import Members, StepScores, is_mostly_overlap
from msid_core.timelines.timeline import Timeline, Turn, joined

RIGHT_TURN = "right-turn"

_SCALE = ConfidenceScale()
_LEAST_CLUSTER_SECONDS = 2
_LEAST_DISTINCT_SECONDS = 1
_MOST_CLUSTERS = 12
_MOST_NEWCOMERS = 6
_SECOND_TALKER_BIAS_SHARE = 0.3
"""That bias is log odds for a whole answer, and this is its share in one step."""


class Diarization(NamedTuple):
    """Voices and their turns, before anyone is named."""

    sums: VoiceSums
    clusters: Clusters
    """Each voice's solo speech."""
    turns: list[Turn]
    """Each `voice` is a row of those, and each `confidence` the chance that the turn is that voice's."""
    members: Members
    has_classifier: bool

    def within(self, start: float, stop: float) -> Diarization:
        """With the turns cut to those times. What is known of each voice stays."""
        return self._replace(turns=list(Timeline(self.turns).crop(start, stop)))

    def followed_by(self, later: Diarization) -> Diarization:
        """Both, with the voices that they share made one."""
        clusters = Clusters.joined([self.clusters, later.clusters])
        groups = cluster(clusters)
        row_of = {voice: row for row, group in enumerate(groups) for voice in group}
        turns = [
            turn if (row := row_of[turn.voice + offset]) == turn.voice else replace(turn, voice=row)
            for offset, part in ((0, self), (len(self.sums.seconds), later))
            for turn in part.turns
            if turn.voice is not None
        ]
        sums = VoiceSums.joined([self.sums, later.sums]).grouped(membership(groups, len(row_of)))
        return self._replace(sums=sums, clusters=clusters.grouped(groups), turns=turns)

    def named_turns(self, parameters: Parameters, scale: ConfidenceScale = _SCALE) -> list[Turn]:
        """A turn's confidence includes that of its name. Unknown voices are numbered as they first speak."""
        found = identities(self.sums, self.members, self.has_classifier, parameters, name_sharing(self.clusters))
        names, numbers, turns = self.members.names, dict[int | None, int](), []
        for turn in sorted(self.turns, key=lambda turn: turn.start):
            row = turn.voice or 0
            identity = found[row]
            confidence = scale.confidence(turn.confidence * identity.confidence)
            if identity.member is not None:
                turns.append(Turn(names[identity.member], turn.start, turn.stop, confidence))
                continue
            # Voices that hardly speak alone can't be told apart, so they share a number.
            is_distinct = self.clusters.seconds[row] >= _LEAST_DISTINCT_SECONDS
            number = numbers.setdefault(row if is_distinct else None, len(numbers) + 1)
            turns.append(replace(turn, confidence=confidence, voice=number, closest=names[identity.closest]))
        return joined(_with_one_closest(turns), 0)


def separate_voices(scores: StepScores, parameters: Parameters, settings: Settings) -> Diarization | None:
    """None if nobody talks."""
    return voices_of(decoding_passes(scores, cluster_steps(scores), parameters, settings)[-1])


def voices_of(decoded: Decoded) -> Diarization | None:
    if not decoded.heard:
        return None
    scores = decoded.scores
    chances = logistic(fitted_network(RIGHT_TURN).logits(decoded.turn_features())[:, 0]).tolist()
    turns = [
        Turn(None, _seconds(scores, start), _seconds(scores, stop), chance, voice=row)
        for (row, start, stop), chance in zip(decoded.runs.tolist(), chances, strict=True)
    ]
    return Diarization(decoded.sums, _solo_speech(decoded), turns, scores.members, scores.shares is not None)


def cluster_steps(scores: StepScores) -> Bools:
    """(steps, clusters): the solo speech of each voice that has a few seconds of it, longest first."""
    pieces = solo_pieces(is_solo(scores.talkers))
    singles = Clusters.of_pieces(pieces, scores.encoding, scores.windows, scores.band)
    groups = [rows for rows in cluster(singles) if singles.seconds[rows].sum() >= _LEAST_CLUSTER_SECONDS]
    steps = np.zeros((len(scores.talkers), len(groups[:_MOST_CLUSTERS])), bool)
    for mask, rows in zip(steps.T, groups, strict=False):
        for start, stop in pieces[rows]:
            mask[start:stop] = True
    return steps


def cluster_sums(scores: StepScores, clusters: Bools) -> VoiceSums:
    return VoiceSums.of(scores, np.repeat(clusters[:, None], HEADS, axis=1).astype(np.float32))


def decoding_passes(scores: StepScores, clusters: Bools, parameters: Parameters, settings: Settings) -> list[Decoded]:
    """Each pass has fewer voices than the one before, and the last is the result."""
    overlap_bias = settings.overlap_bias + _SECOND_TALKER_BIAS_SHARE * parameters.second_talker_bias
    settings = settings._replace(overlap_bias=overlap_bias)
    passes = [Decoded(scores, _voices(scores, clusters, parameters, settings), settings)]
    while doubted := _doubted(passes[-1], parameters, settings):
        voices = [voice for index, voice in enumerate(passes[-1].voices) if index not in doubted]
        passes.append(Decoded(scores, voices, settings))
    return passes


def turns_of_talkers(scores: StepScores, names: Sequence[str], stranger: bool, speech: Bools) -> list[Turn]:
    """The turns of just these talkers, who are known to be there. Where none is heard, they get the (steps,) speech."""
    members = [scores.members.names.index(name) for name in names]
    voices = [Voice(scores.ratios[..., member], member) for member in members]
    talking = Decoded(scores, voices + [anyone_else(scores, Settings())] * stranger, Settings()).talking
    talking[:, ~talking.any(axis=0)] = talking.any(axis=1, keepdims=True) if talking.any() else speech[:, None]
    talkers = [Turn(name, 0, 0) for name in names]
    if stranger:
        likeness = scores.ratios[talking[:, -1]].mean(axis=(0, 1))
        # Someone who talks beside the stranger would seem closest just by being heard then.
        likeness[members] = -np.inf
        talkers.append(Turn(None, 0, 0, voice=1, closest=scores.members.names[int(likeness.argmax())]))
    return [
        replace(talker, start=_seconds(scores, start), stop=_seconds(scores, stop))
        for talker, lane in zip(talkers, talking.T, strict=True)
        for start, stop in runs(lane).tolist()
    ]


def _voices(scores: StepScores, clusters: Bools, parameters: Parameters, settings: Settings) -> list[Voice]:
    """The clusters, then the likeliest other members, then any further stranger."""
    voices = []
    if clusters.size:
        sums = cluster_sums(scores, clusters)
        own = scores.encoding.log_ratios(unit(sums.embeddings)) - np.float32(settings.cluster_offset)
        for row, identity in enumerate(_identities(scores, sums, parameters)):
            ratios: Floats = own[..., row]
            if identity.member is not None:
                ratios = ratios + (1 - settings.recording_weight) * (scores.ratios[..., identity.member] - ratios)
            voices.append(Voice(ratios, identity.member, has_cluster=True))
    near_best = np.maximum(scores.ratios - scores.ratios.max(axis=2, keepdims=True) + 1, 0).sum(axis=1)
    support = scores.encoding.speech @ near_best
    clustered = {voice.member for voice in voices}
    newcomers = [member for member in np.argsort(-support).tolist() if member not in clustered][:_MOST_NEWCOMERS]
    voices += [Voice(scores.ratios[..., member] - settings.newcomer_cost, member) for member in newcomers]
    return voices + [anyone_else(scores, settings)] * parameters.strangers


def _doubted(decoded: Decoded, parameters: Parameters, settings: Settings) -> set[int]:
    """The voices with no cluster to drop next: the weakest, or else members who turn out not to be."""
    weak = {row: index for row, index in enumerate(decoded.heard) if not decoded.voices[index].has_cluster}
    fewest = 2 if is_mostly_overlap(decoded.scores.encoding) else 1
    if not weak or len(decoded.heard) <= fewest:
        return set()
    # A member who wins no step now would only inherit what another has just lost.
    idle = {i for i, voice in enumerate(decoded.voices) if voice.member is not None and not voice.has_cluster}
    idle -= set(decoded.heard)
    evidence = decoded.evidence
    if evidence[weakest := min(weak, key=evidence.__getitem__)] < settings.least_evidence:
        return {weak[weakest], *idle}
    found = _identities(decoded.scores, decoded.sums, parameters)
    misnamed = {i for row, i in weak.items() if decoded.voices[i].member not in (None, found[row].member)}
    return misnamed | idle if misnamed and len(misnamed | idle) < len(decoded.voices) else set()


def _identities(scores: StepScores, sums: VoiceSums, parameters: Parameters) -> list[Identity]:
    return identities(sums, scores.members, scores.shares is not None, parameters)


def _solo_speech(decoded: Decoded) -> Clusters:
    """A cluster for each voice heard."""
    scores = decoded.scores
    alone = is_solo(scores.talkers) & (decoded.talking.sum(axis=1) == 1)
    pieces = [solo_pieces(alone & decoded.talking[:, index]) for index in decoded.heard]
    groups = np.split(np.arange(sum(map(len, pieces))), np.cumsum([len(each) for each in pieces[:-1]], dtype=int))
    singles = Clusters.of_pieces(np.concatenate(pieces), scores.encoding, scores.windows, scores.band)
    return singles.grouped([rows.tolist() for rows in groups])


def _with_one_closest(turns: list[Turn]) -> list[Turn]:
    """Voices that share a number take the closest member of the first."""
    closest: dict[int | None, str | None] = {}
    return [replace(turn, closest=closest.setdefault(turn.voice, turn.closest)) for turn in turns]


def _seconds(scores: StepScores, step: int) -> float:
    return round(scores.start + step / STEPS_PER_SECOND, 2)
