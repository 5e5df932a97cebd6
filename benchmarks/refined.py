"""The verdicts, confidence and ablations of docs/refined.md."""

import runpy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import soundfile

from benchmarks.sets import RATE, Sets, row
from msid_core.answers.results import Identification
from msid_core.arrays import Floats
from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import add_speech, find_voices
from msid_core.corpus.truth import list_mixtures
from msid_core.methods.analysis import Analysis, analyse
from msid_core.methods.training import train
from msid_core.parallel import map_in_background
from msid_core.parameters import METHOD_NAMES, MethodName, Parameters
from msid_core.sound.recording import Recording

SHARED = Path(__file__).resolve().parents[2] / "shared"
CLEAN_CLIPS = SHARED / "speech" / "librispeech" / "same-chapter"
BANK_SIZES = {"studio": 34, "other-day": 34, "classroom": 12, "strangers": 34}
MAIN_SETS = ("studio", "other-day", "classroom")

SURE = 0.9

SCORING_ABLATIONS = {
    "Refined method": {},
    "No composite likelihood": {"refinement._COMPOSITE_WEIGHT": 0.0},
    "No GMM in the posteriors": {"refinement._GMM_WEIGHT": 0.0},
    "Told that there are two talkers": {"refinement._RELUCTANCE_TO_SAY_ONE": 1e6},
}
TRAINING_ABLATIONS = {
    "No overlap output": {"loss._OVERLAP_WEIGHT": 0.0},
    "No pitch changes": {"mixing._OTHER_DAY_CHANCE": 0.0},
    "No colour, ripple, room or noise": {
        f"mixing.{name}": 0.0 for name in ("_COLOUR_DB", "_RIPPLE_DB", "_ROOM_CHANCE", "_NOISE_CHANCE")
    },
    "About a fifth of the steps": {"training._WORK_FOR_SIX_MINUTES": 6e7},
}


class Case(NamedTuple):
    talkers: tuple[str, ...]
    tmr_db: float
    analysis: Analysis


class Answer(NamedTuple):
    talkers: tuple[str, ...]
    tmr_db: float
    result: Identification

    @property
    def of_two(self) -> bool:
        return len(set(self.talkers)) == 2

    @property
    def named(self) -> bool:
        """Whether the best guess is exactly the talkers."""
        return set(self.result.speakers) == set(self.talkers)

    @property
    def right(self) -> bool:
        """Whether the verdict, and every name that it stands behind, is right."""
        known = set(self.talkers) & set(self.result.names)
        return set(self.result.heard) == known and (known == set(self.talkers)) == (
            self.result.verdict in ("one", "two")
        )


def answers(cases: Sequence[Case], method: MethodName = "refined") -> list[Answer]:
    return list(
        map_in_background(lambda case: Answer(*case[:2], case.analysis.identify(Parameters(method=method))), cases)
    )


def percent(flags: Iterable[bool]) -> str:
    return f"{100 * np.mean(values):.1f}" if (values := list(flags)) else "–"


def strict(found: Sequence[Answer]) -> str:
    return percent(answer.named for answer in found if answer.of_two)


def right(found: Sequence[Answer]) -> str:
    return percent(answer.right for answer in found)


def called(verdict: str, found: Sequence[Answer]) -> str:
    return percent(answer.result.verdict == verdict for answer in found)


def sureness(found: Sequence[Answer]) -> tuple[str, str]:
    """The share of answers that are sure, and the share of those that are right."""
    sure = [answer.result.confidence >= SURE for answer in found]
    return percent(sure), percent(answer.right for answer, is_sure in zip(found, sure, strict=True) if is_sure)


def level_error(found: Sequence[Answer]) -> str:
    errors = [
        abs(result.level_difference_db - (tmr if result.speakers[0] == talkers[0] else -tmr))
        for talkers, tmr, result in found
        if result.level_difference_db is not None and set(result.speakers) == set(talkers)
    ]
    return f"{np.median(errors):.2f}" if errors else "–"


def heading(*cells: object) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def patched(changes: dict[str, float]) -> ExitStack:
    stack = ExitStack()
    for name, value in changes.items():
        stack.enter_context(patch(f"msid_core.methods.refined.{name}", value))
    return stack


def alone_in_a_room(names: Iterable[str]) -> list[tuple[tuple[str, ...], Recording]]:
    """Each talker's clean clips, in the room of `classroom`."""
    room, random = runpy.run_path(str(SHARED / "tools" / "make_sets.py")), np.random.default_rng(0)
    clips = [clip for name in names for clip in sorted((CLEAN_CLIPS / name).iterdir())]
    heard = (room["add_room_noise"](room["reverberate"](*soundfile.read(clip), random), random) for clip in clips)
    return [((clip.parent.name,), Recording.from_samples(x, RATE)) for clip, x in zip(clips, heard, strict=True)]


class Benchmark:
    def __init__(self, sets: Sets) -> None:
        self._sets, self._banks = sets.folder, sets.made
        self._cases = cache(self._read_cases)
        self._bank = cache(sets.bank)

    def targets(self) -> None:
        cases = {name: self._cases(name) for name in BANK_SIZES}
        heading("Method", "Set", "Strict", "ST", "Unknown", "Partial", "Sure", "Right when sure", "Level error, dB")
        for method in METHOD_NAMES:
            for name in BANK_SIZES:
                found = answers(cases[name], method)
                twice = percent(answer.named for answer in found if not answer.of_two)
                verdicts = called("unknown", found), called("partial", found)
                row(method, name, strict(found), twice, *verdicts, *sureness(found), level_error(found))
        heading("Method", "Clean clips of one talker", "Right", "Unknown")
        for folder in map(CLEAN_CLIPS.with_name, ("same-chapter", "other-chapter", "strangers")):
            clips = sorted(folder.glob("*/*"))
            solos = list(
                map_in_background(lambda clip: Case((clip.parent.name,), 0, analyse(clip, self._bank(34))), clips)
            )
            for method in METHOD_NAMES:
                found = answers(solos, method)
                row(method, folder.name, right(found), called("unknown", found))

    def partial(self) -> None:
        """One enrolled talker and one stranger, equally loud, against the large bank."""
        bank, random = self._bank(34), np.random.default_rng(0)
        members, strangers = (
            sorted(folder.glob("*/*")) for folder in (CLEAN_CLIPS, CLEAN_CLIPS.with_name("strangers"))
        )
        cases = []
        for stranger in strangers:
            clips = members[random.integers(len(members))], stranger
            first, second = (soundfile.read(clip)[0][: 2 * RATE] for clip in clips)
            sound = Recording.from_samples(first / first.std() + np.resize(second / second.std(), len(first)), RATE)
            cases.append(Case(tuple(clip.parent.name for clip in clips), 0, analyse(sound, bank)))
        found = answers(cases)
        heading("Partial", "Unknown", "One", "Two", "Sure")
        row(*(called(verdict, found) for verdict in ("partial", "unknown", "one", "two")), sureness(found)[0])

    def small(self) -> None:
        """Banks of a few of the classroom's talkers, to whom the rest are strangers."""
        voices = find_voices(self._sets / "classroom-enrol")
        names = np.random.default_rng(0).permutation(list(voices)).tolist()
        sounds = [(each.talkers, Recording.load(each.path)) for each in list_mixtures(self._sets / "classroom")]
        sounds += alone_in_a_room(names)
        heading("Bank of", "Talkers", "Files", "Right", "Unknown", "Partial", "Names someone who is absent")
        for size, count in ((1, 4), (2, 3), (4, 3)):
            found = defaultdict(list)
            for start in range(0, size * count, size):
                bank = self._trained(f"{size}-from-{start}", {n: voices[n] for n in names[start : start + size]})
                cases = [
                    Case(talkers, 0, analyse(recording, bank))
                    for talkers, recording in sounds
                    if len(set(talkers)) == len(talkers) or talkers[0] in bank.names
                ]
                for answer in answers(cases):
                    kinds = sorted("member" if talker in bank.names else "stranger" for talker in answer.talkers)
                    found[" + ".join(kinds)].append(answer)
            for kind, some in sorted(found.items()):
                misnamed = percent(not set(answer.result.heard) <= set(answer.talkers) for answer in some)
                row(size, kind, len(some), right(some), called("unknown", some), called("partial", some), misnamed)

    def lengths(self) -> None:
        """Stretches made of the clean clips, 40 of each kind."""
        bank, random = self._bank(34), np.random.default_rng(0)
        clips = {
            name: [soundfile.read(path)[0] for path in sorted((CLEAN_CLIPS / name).iterdir())] for name in bank.names
        }

        def speech(name: str, seconds: int) -> Floats:
            shuffled = [clips[name][index] for index in random.permutation(len(clips[name]))]
            return np.resize(np.concatenate([clip / clip.std() for clip in shuffled]), seconds * RATE)

        heading("Seconds", "One talker: right", "Overlapped: right", "In turn: right", "Sure", "Right when sure")
        for seconds in (1, 2, 5, 30):
            kinds: list[list[Case]] = [[], [], []]
            for _ in range(40):
                talkers = tuple(random.choice(bank.names, 2, replace=False).tolist())
                first, second = (speech(name, seconds) for name in talkers)
                turn = round(len(first) * random.uniform(0.25, 0.75))
                sounds = first, first + second * 10 ** (random.uniform(-6, 6) / 20), np.r_[first[:turn], second[turn:]]
                for cases, truth, sound in zip(kinds, (talkers[:1], talkers, talkers), sounds, strict=True):
                    cases.append(Case(truth, 0, analyse(Recording.from_samples(sound, RATE), bank)))
            found = [answers(cases) for cases in kinds]
            everything = [answer for kind in found for answer in kind]
            row(seconds, *map(right, found), *sureness(everything))

    def ablations(self) -> None:
        alone = alone_in_a_room(self._bank(12).names)

        def right_alone(bank: Bank) -> str:
            return right(answers([Case(talkers, 0, analyse(recording, bank)) for talkers, recording in alone]))

        heading("Strict score", *MAIN_SETS, "Alone in the classroom: right")
        for label, changes in SCORING_ABLATIONS.items():
            with patched(changes):
                row(label, *(strict(answers(self._cases(name))) for name in MAIN_SETS), right_alone(self._bank(12)))
        for index, (label, changes) in enumerate(TRAINING_ABLATIONS.items()):
            with patched(changes):
                bank = self._trained(f"ablation-{index}", find_voices(self._sets / "classroom-enrol"))
            cases = [case._replace(analysis=Analysis(bank, case.analysis.stretch)) for case in self._cases("classroom")]
            row(label, "", "", strict(answers(cases)), right_alone(bank))

    def _read_cases(self, name: str) -> list[Case]:
        bank, mixtures = self._bank(BANK_SIZES[name]), list_mixtures(self._sets / name)
        return list(
            map_in_background(lambda one: Case(one.talkers, one.tmr_db or 0, analyse(one.path, bank)), mixtures)
        )

    def _trained(self, name: str, voices: dict[str, list[Path]]) -> Bank:
        add_speech(self._banks / name, voices)
        return train(self._banks / name)


def measure(sets: Sets) -> None:
    benchmark = Benchmark(sets)
    for section in (benchmark.targets, benchmark.partial, benchmark.lengths, benchmark.small, benchmark.ablations):
        section()
