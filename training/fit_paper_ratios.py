"""Choose how the paper's method weighs a member against a stranger in timelines, on talks of held-out talkers.

    python -m training.fit_paper_ratios BACKGROUND SOUNDS

It prints the weights, for methods/paper/ratios.py.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from msid_core import Parameters, Recording, Timeline, TimelineScore, add_speech, compare_timelines
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.methods.paper.ratios import StepFit, Weights, fit_steps
from msid_core.methods.turns import step_scores
from msid_core.timelines.diarization import StepScores, diarize
from msid_core.timelines.settings import Settings
from training.acoustics import RATE
from training.corpus import split_sounds
from training.trials import SETTINGS, Group, held_out_talkers

_STRIDES = Weights(temperature=0.05, offset=0.4, per_misfit=1.5)
_SIZES, _ENROLLED_SECONDS, _TALK_SECONDS = (2, 3, 4, 8, 12), (15, 30, 30), 45

Case = tuple[StepScores, StepFit, Timeline]


def _cases(talkers: list[list[Floats]], sounds: list[Floats], number: int) -> list[Case]:
    """A talk of members, and one with a guest."""
    random, parameters, cases = np.random.default_rng(number), Parameters(method="paper"), []
    size, seconds, setting = (choices[number % len(choices)] for choices in (_SIZES, _ENROLLED_SECONDS, SETTINGS))
    group = Group(talkers, size, seconds, setting, random)  # type: ignore[arg-type]
    with tempfile.TemporaryDirectory() as folder:
        bank = add_speech(folder, {str(n): [Recording.from_samples(x, RATE)] for n, x in enumerate(group.enrolments)})
    for guests in (0, 1):
        samples, reference = group.talk(
            min(len(bank.names), int(random.integers(2, 4))), guests, _TALK_SECONDS, sounds, True
        )
        stretch = Stretch.of(Recording.from_samples(samples, RATE), bank.models.band)
        scores = step_scores(bank, stretch, parameters, None)
        cases.append((scores, fit_steps(bank.models, stretch, parameters), reference))
    return cases


def _error(cases: list[Case], weights: Weights) -> float:
    def score(scores: StepScores, fit: StepFit, reference: Timeline) -> TimelineScore:
        turns = diarize(scores._replace(ratios=fit.log_ratios(weights)), Parameters(), Settings())
        return compare_timelines(Timeline(turns, reference.seconds), reference, scores.names)

    return TimelineScore.pooled(score(*case) for case in cases).error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("background", type=Path)
    parser.add_argument("sounds", type=Path)
    parser.add_argument("--groups", type=int, default=20)
    arguments = parser.parse_args()
    talkers, sounds = held_out_talkers(arguments.background), split_sounds(arguments.sounds)[1]
    cases = [case for number in range(arguments.groups) for case in _cases(talkers, sounds, number)]
    weights = Weights()
    best = _error(cases, weights)
    for name, stride in [*_STRIDES._asdict().items()] * 2:
        print(f"{weights}: error {best:.1f}%", flush=True)
        for change in (stride, -stride):
            while (error := _error(cases, tried := _moved(weights, name, change))) < best - 0.05:
                best, weights = error, tried
    print(
        f"{weights}: {_error(cases[::2], weights):.1f}% with members, {_error(cases[1::2], weights):.1f}% with a guest"
    )


def _moved(weights: Weights, name: str, change: float) -> Weights:
    return weights._replace(**{name: round(getattr(weights, name) + change, 3)})


if __name__ == "__main__":
    main()
