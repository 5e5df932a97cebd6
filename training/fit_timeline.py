"""Fit the timeline algorithm on simulated talks of talkers whom the encoder never heard.

    python -m training.fit_timeline BACKGROUND MORE SOUNDS WORK [--groups N]

It writes the networks that merge clusters, name voices and judge turns to assets/models, and prints the constants for
timelines/settings.py and confidence.py. WORK keeps the banks and their talks.
Empty it after a change to the encoder or the methods.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks.hard import ConfidenceScores, Talk, confidence_scores
from msid_core import Parameters, Timeline, TimelineScore, compare_timelines
from msid_core.arrays import Floats
from msid_core.networks.fitted import Features
from msid_core.timelines import clustering, diarization, naming
from msid_core.timelines.confidence import DOUBTFUL_BELOW, SURE_FROM, ConfidenceScale
from msid_core.timelines.decoded import Decoded
from msid_core.timelines.pieces import Clusters, is_solo, solo_pieces, sums_over
from msid_core.timelines.settings import Settings
from msid_core.timelines.spans import total
from training.cases import Case, cases_of
from training.corpus import split_sounds
from training.fitting import Example, command_line, descend, fit_network, save_network, yes_or_no
from training.groups import held_out_pools

_STRIDES = {
    "self_overlap_bias": 1.0,
    "overlap_bias": 0.4,
    "speech_bias": 0.4,
    "name_weight": 0.15,
    "switch_cost": 1.0,
    "recording_weight": 0.15,
    "cluster_offset": 1.0,
    "newcomer_cost": 0.75,
    "stranger_cost": 0.75,
    "overlapped_stranger_cost": 1.0,
    "least_evidence": 12.0,
}
_WRONG_CAST_POINTS = 5.0
"""What a wrong list of talkers costs, in points of error."""
_FALSE_OVERLAP_WEIGHT = 1.0
_MOST_MERGE_SECONDS = 8
"""A wrong merge costs as much as the shorter cluster lasts, up to this."""
_MOST_VOICE_SECONDS = 10
_ROOM_AND_CLOSE_DRYNESS = (0.1, 0.45)
_STRANGER_WEIGHTS = (0.6, 2.5)
"""At those two. With these, a stranger in close sound is named about as seldom as a member is missed."""
_RIDGE = 5e-4
_NAMING_RIDGE = 4e-3
"""Both are the best in cross-validation by group. Voices of one group are much alike, so less overfits badly."""
_MOST_DOUBTFUL_BELOW = 0.86
_MOST_SURE_FROM = 0.98
_LEAST_WRONG_MARKED = 75
"""In %, as is the next."""
_LEAST_RIGHT_WHEN_SURE = 99
_LATE_CLUSTERS = 8
"""From this many clusters down, every pair is an example, and not just the one that merges."""


def merge_examples(case: Case, pair_odds: clustering.PairOdds) -> Iterator[Example]:
    """The pairs met while clustering in the order of `pair_odds`. Two are one voice if one talker leads in both."""
    scores = case.scores
    pieces = solo_pieces(is_solo(scores.talkers))
    singles = Clusters.of_pieces(pieces, scores.encoding, scores.windows, scores.band)
    talk = sums_over(pieces, case.truth)
    earlier: clustering.Groups = []
    seen: set[tuple[tuple[int, ...], ...]] = set()
    for stage in clustering.agglomerate(singles, pair_odds):
        merged = [group for group in earlier if group not in stage.groups]
        for groups in (merged, stage.groups if len(stage.groups) <= _LATE_CLUSTERS else stage.groups[:3]):
            first, second = np.triu_indices(len(groups), 1)
            keys = [(tuple(groups[one]), tuple(groups[other])) for one, other in zip(first, second, strict=True)]
            is_new = np.array([key not in seen for key in keys], bool)
            seen.update(keys)
            if is_new.any():
                yield _merge_example(singles, talk, groups, first[is_new], second[is_new])
        earlier = stage.groups
        # After a merge of two clear voices, the later stages are ones that clustering never reaches.
        if stage.log_odds < -4:
            return


def _merge_example(
    singles: Clusters, talk: Floats, groups: clustering.Groups, first: np.ndarray, second: np.ndarray
) -> Example:
    clusters = singles.grouped(groups)
    talkers = np.array([talk[group].sum(axis=0) for group in groups])
    leaders = talkers.argmax(axis=1)
    is_same = (leaders[first] == leaders[second]) & talkers[first].any(axis=1) & talkers[second].any(axis=1)
    weights = np.minimum(clusters.seconds[first], clusters.seconds[second]).clip(max=_MOST_MERGE_SECONDS)
    return yes_or_no(clusters.features(first, second), is_same.astype(float), weights)


def fit_same_voice(cases: Sequence[Case]) -> None:
    """First along the merges of average linkage, and then along its own."""

    def average_linkage(features: Features) -> Floats:
        return np.asarray(12 * (np.asarray(features["mean_cosine"]) - 0.5))

    for pair_odds in (average_linkage, clustering.same_voice_odds):
        examples = [example for case in cases for example in merge_examples(case, pair_odds)]
        save_network(clustering.SAME_VOICE, fit_network(examples, units=6, ridge=_RIDGE, networks=2))


def naming_example(case: Case, sums: naming.VoiceSums, weights: Floats) -> Example:
    """`weights` is (steps, voices). A voice is whoever talks most in it."""
    scores = case.scores
    shortlists, features = naming.naming_features(sums, scores.members, scores.shares is not None)
    is_member = shortlists == case.member_of[(weights.T @ case.truth).argmax(axis=1)][:, None]
    truth = np.full((len(shortlists), naming.SHORTLIST + 1), np.nan)
    truth[:, : shortlists.shape[1]] = is_member
    truth[:, -1] = ~is_member.any(axis=1)
    padding = (0, 0), (0, naming.SHORTLIST - shortlists.shape[1])
    padded = {name: np.pad(np.broadcast_to(each, shortlists.shape), padding, "edge") for name, each in features.items()}
    stranger_weight = np.interp(scores.dryness, _ROOM_AND_CLOSE_DRYNESS, _STRANGER_WEIGHTS)
    weights = sums.seconds.clip(1, _MOST_VOICE_SECONDS) * np.where(truth[:, -1], stranger_weight, 1)
    return Example(padded, truth, weights)


def naming_examples(case: Case, settings: Settings | None) -> Iterator[Example]:
    """The clusters, and with `settings` the voices of the first and the last decoding too."""
    if case.clusters.size:
        yield naming_example(case, diarization.cluster_sums(case.scores, case.clusters), case.clusters.astype(float))
    if settings:
        passes = case.decoding_passes(settings)
        for decoded in (passes[0], passes[-1]):
            if decoded.heard:
                yield naming_example(case, decoded.sums, decoded.weights.mean(axis=1))


def fit_naming(cases: Sequence[Case], settings: Settings) -> None:
    """Decoding needs the clusters' names, so those are fitted first. The cases must share one kind of evidence."""
    name = naming.naming_network(cases[0].scores.members, cases[0].scores.shares is not None)
    for decoded_under in (None, settings):
        examples = [example for case in cases for example in naming_examples(case, decoded_under)]
        save_network(name, fit_network(examples, units=6, ridge=_NAMING_RIDGE))


def turn_example(case: Case, decoded: Decoded) -> Example:
    """A turn is its voice's for the share of its speech in which that voice's main talker talks."""
    leaders = (decoded.talking[:, decoded.heard].T @ case.truth).argmax(axis=1)
    # Strangers count as one voice.
    is_same = case.member_of[leaders][:, None] == case.member_of
    rows, spans = decoded.runs[:, 0], decoded.runs[:, 1:]
    right = sums_over(spans, case.truth @ is_same.T > 0)[np.arange(len(rows)), rows]
    spoken = sums_over(spans, case.truth.any(axis=1, keepdims=True))[:, 0]
    return yes_or_no(decoded.turn_features(), right / np.maximum(spoken, 1), np.sqrt(spans[:, 1] - spans[:, 0]))


def fit_turns(cases: Sequence[Case], settings: Settings) -> None:
    found = ((case, case.decoding_passes(settings)[-1]) for case in cases)
    examples = [turn_example(case, decoded) for case, decoded in found if decoded.heard]
    save_network(diarization.RIGHT_TURN, fit_network(examples, units=6, ridge=_RIDGE, networks=2))


def cost(cases: Sequence[Case], settings: Settings) -> float:
    """The identification error in %, with extra for a wrong list of talkers and for overlap where there is none."""
    scores, wrong_casts = [], []
    false_overlap = speech = 0.0
    for case in cases:
        names = case.scores.members.names
        voices = diarization.voices_of(case.decoding_passes(settings)[-1])
        found = Timeline(voices.named_turns(Parameters()) if voices else [], case.reference.seconds)
        scores.append(compare_timelines(found, case.reference, names))
        wrong_casts.append(set(found.by_speaker) != {n if n in names else None for n in case.reference.by_speaker})
        if not case.reference.overlap():
            false_overlap += total(found.overlap())
            speech += total(found.speech())
    extra = _WRONG_CAST_POINTS * np.mean(wrong_casts) + _FALSE_OVERLAP_WEIGHT * 100 * false_overlap / (speech + 1)
    return float(TimelineScore.pooled(scores).error + extra)


def choose_scale(cases: Sequence[Case], settings: Settings) -> ConfidenceScale:
    """The lowest chances that mark enough of the wrongly named time, and leave the sure turns nearly always right."""
    heard = [(case, diarization.voices_of(case.decoding_passes(settings)[-1])) for case in cases]

    def scores_on(scale: ConfidenceScale) -> ConfidenceScores:
        found = ((case, Timeline(voices.named_turns(Parameters(), scale))) for case, voices in heard if voices)
        return confidence_scores([Talk(turns, case.reference, case.scores.members.names) for case, turns in found])

    scale = ConfidenceScale(DOUBTFUL_BELOW, SURE_FROM)
    while scale.sure_from < _MOST_SURE_FROM and scores_on(scale).right_when_sure < _LEAST_RIGHT_WHEN_SURE:
        scale = scale._replace(sure_from=round(scale.sure_from + 0.01, 2))
    while scale.doubtful_below < _MOST_DOUBTFUL_BELOW and scores_on(scale).wrong_marked < _LEAST_WRONG_MARKED:
        scale = scale._replace(doubtful_below=round(scale.doubtful_below + 0.02, 2))
    print(scores_on(scale))
    return scale


def fit(load: Callable[[str], list[Case]], strides: dict[str, float]) -> Settings:
    """`load` gives the cases under one kind of evidence."""
    fit_same_voice([*load("classifier"), *load("ratios")[::3]])
    cases, settings = load("classifier"), Settings()
    fit_naming(cases, settings)
    fit_turns(cases, settings)
    settings = descend(partial(cost, cases), settings, strides, least_gain=0.03, rounds=1)
    fit_naming(cases, settings)
    fit_turns(cases, settings)
    for evidence in ("profiles", "ratios"):
        fit_naming(load(evidence), settings)
    return settings


def main() -> None:
    arguments = command_line(__doc__, "sounds")
    pools = held_out_pools(arguments.background, arguments.more, arguments.work)
    sounds = split_sounds(arguments.sounds)[1]

    def load(evidence: str) -> list[Case]:
        numbers = range(arguments.groups)
        return [case for number in numbers for case in cases_of(pools, sounds, arguments.work, number)[evidence]]

    settings = fit(load, _STRIDES)
    print(settings, choose_scale(load("classifier"), settings), sep="\n")


if __name__ == "__main__":
    main()
