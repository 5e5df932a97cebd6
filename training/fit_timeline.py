"""Choose the timeline algorithm's settings on simulated talks of talkers whom the encoder never heard.

    python -m training.fit_timeline BACKGROUND SOUNDS WORK [--groups N]

It prints them, for timelines/settings.py. WORK is that of `fit_verdict`, whose banks it uses.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from msid_core import Parameters, Recording, Timeline, TimelineScore, Turn, compare_timelines, download_model
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.methods.turns import step_scores
from msid_core.parallel import map_in_background
from msid_core.timelines.clustering import piece_profiles, solo_pieces, sort_into_voices
from msid_core.timelines.diarization import StepScores, diarize
from msid_core.timelines.settings import Settings
from msid_core.timelines.spans import total
from training.acoustics import RATE
from training.corpus import split_sounds
from training.fit_verdict import group_number
from training.trials import by_telephone, held_out_talkers

_STRIDES = {
    "overlap_bias": 0.4,
    "speech_bias": 0.4,
    "name_weight": 0.15,
    "switch_cost": 1.0,
    "same_voice": 0.05,
    "member_threshold": 0.5,
    "second_cluster_margin": 0.5,
    "recording_weight": 0.15,
    "cluster_offset": 1.0,
    "newcomer_cost": 0.5,
    "stranger_cost": 0.5,
    "overlapped_stranger_cost": 0.75,
    "least_evidence": 10.0,
}
"""The segmentation model's weight stays at a half. Simulated talks would undervalue what it learned on real ones."""
_FALSE_OVERLAP_WEIGHT, _WRONG_CAST_POINTS = 1.0, 5.0


class Case(NamedTuple):
    scores: StepScores
    reference: Timeline

    def timeline(self, settings: Settings) -> Timeline:
        return Timeline(diarize(self.scores, Parameters(), settings), self.reference.seconds)


def cases_of(talkers: list[list[Floats]], sounds: list[Floats], work: Path, number: int) -> list[Case]:
    """A long talk and a short one. One of them has strangers, and some are telephone calls without overlap."""
    group, random, cases = group_number(talkers, number), np.random.default_rng(number), []
    bank = group.bank(work / f"bank-{number}")

    def case(recording: Recording, reference: Timeline) -> Case:
        scores = step_scores(bank, Stretch.of(recording, bank.models.band), Parameters(), download_model())
        return Case(scores, reference)

    for index, seconds in enumerate((80, random.choice([8, 15, 30]))):
        members, strangers = int(random.integers(2, 5)), (number + index) % 2 * random.choice([1, 1, 2])
        is_call = random.random() < 0.2
        samples, reference = group.talk(min(members, len(bank.names)), strangers, seconds, sounds, not is_call)
        recording = Recording.from_samples(*((by_telephone(samples), RATE // 2) if is_call else (samples, RATE)))
        cases.append(case(recording, reference))
    # Two people who talk at once throughout.
    trial = group.trial(random.choice(["mm", "mm", "ms", "ss"]) if len(bank.names) > 1 else "ms", 8)
    turns = [Turn(str(name), 0, 8) for name in (*trial.members, *["stranger"] * trial.strangers)]
    return [*cases, case(Recording.from_samples(trial.samples, RATE), Timeline(turns, 8))]


def cost(cases: list[Case], settings: Settings) -> float:
    """The identification error in %, with extra for a wrong list of talkers and for overlap where there is none."""
    timelines = list(map_in_background(lambda case: case.timeline(settings), cases))
    both = list(zip(cases, timelines, strict=True))
    score = TimelineScore.pooled(compare_timelines(found, case.reference, case.scores.names) for case, found in both)
    wrong_casts = [
        set(found.by_speaker) != {name if name in case.scores.names else None for name in case.reference.by_speaker}
        for case, found in both
    ]
    calls = [found for case, found in both if not case.reference.overlap() and case.reference.seconds > 8]
    false_overlap = 100 * sum(total(found.overlap()) for found in calls) / sum(total(found.speech()) for found in calls)
    return float(score.error + _WRONG_CAST_POINTS * np.mean(wrong_casts) + _FALSE_OVERLAP_WEIGHT * false_overlap)


def descend(cases: list[Case], settings: Settings) -> Settings:
    """One setting at a time, for as long as a stride gains anything."""
    best = cost(cases, settings)
    for name, stride in [*_STRIDES.items()] * 2:
        for change in (stride, -stride):
            start = settings
            while (
                found := cost(cases, tried := settings._replace(**{name: round(getattr(settings, name) + change, 3)}))
            ) < best - 0.02:
                best, settings = found, tried
            if settings != start:
                break
        print(f"{name} {getattr(settings, name)}: {best:.2f}", flush=True)
    return settings


def fit_confidence(cases: list[Case], settings: Settings) -> tuple[float, float, float]:
    """A turn is right when its talker speaks for most of it."""
    features, right = [], []
    for case in cases:
        # With these weights, a turn's log odds are its mean lead.
        for turn in diarize(case.scores, Parameters(), settings._replace(confidence=(0, 1, 0))):
            there = case.reference.crop(turn.start, turn.stop)
            own = [t for t in there if (t.speaker if t.speaker in case.scores.names else None) == turn.speaker]
            chance = np.clip(turn.confidence, 1e-9, 1 - 1e-9)
            features.append((np.log(chance / (1 - chance)), np.log(min(turn.seconds, 4))))
            right.append(sum(each.seconds for each in own) > turn.seconds / 2)
    model = LogisticRegression().fit(features, right)
    return tuple(np.round([*model.intercept_, *model.coef_[0]], 2).tolist())


def voices_counted_rightly(cases: list[Case], settings: Settings) -> float:
    right = []
    for case in cases:
        pieces = solo_pieces(case.scores.talkers)
        found = sort_into_voices(
            piece_profiles(case.scores.encoding, pieces), np.ptp(pieces, axis=1) / 25, None, settings
        )
        right.append(len(found) == len(case.reference.by_speaker))
    return float(np.mean(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("background", "sounds", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--groups", type=int, default=44)
    arguments = parser.parse_args()
    make = partial(cases_of, held_out_talkers(arguments.background), split_sounds(arguments.sounds)[1], arguments.work)
    cases = [case for some in map_in_background(make, range(arguments.groups)) for case in some]
    settings = descend(cases, Settings())
    settings = settings._replace(confidence=fit_confidence(cases, settings))
    cuts = [settings._replace(same_discovered_voice=cut / 100) for cut in range(20, 75, 2)]
    print(max(cuts, key=partial(voices_counted_rightly, cases[::3])))


if __name__ == "__main__":
    main()
