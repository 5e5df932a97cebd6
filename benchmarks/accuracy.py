"""Two-second mixtures and lone talkers, against the large banks."""

from benchmarks.answers import answer_all, called, right, sureness
from benchmarks.report import Report, percent
from benchmarks.sets import Sets
from msid_core import Parameters
from msid_core.corpus.evaluation import Outcome, evaluate
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import Mixture, list_mixtures
from msid_core.timelines.confidence import SURE_FROM

_BANK_SIZES = {"studio": 34, "other-day": 34, "classroom": 12}
_SYSTEMS = {
    "refined": "Refined method",
    "two stages": "The paper's method",
    "stage one": "Its stage one",
    "conventional": "Conventional ranking",
}
_LONE_TALKERS = {
    "One member": "same-chapter",
    "One member, on another day": "other-chapter",
    "One stranger": "strangers",
}


def measure(sets: Sets, report: Report) -> None:
    outcomes, tables = {}, {}
    for name, size in _BANK_SIZES.items():
        bank = sets.bank(size)
        outcomes[name] = list(evaluate(list_mixtures(sets.mixtures / name), bank, Parameters()))
        tables[name] = Scores.of(outcomes[name], bank.names).tables
    report.table("System", "Score", *_BANK_SIZES)
    for system, label in _SYSTEMS.items():
        for score, title in (("shown", "As shown"), ("strict", "Strict score"), ("paper", "Paper score")):
            if (tallies := [getattr(each[system], score) for each in tables.values()])[0].total:
                report.row(label, title, *(tally.percent for tally in tallies))

    report.table("Refined method", *_BANK_SIZES)
    columns = [_verdicts(outcomes[name], sets.bank(size).names) for name, size in _BANK_SIZES.items()]
    for label in columns[0]:
        report.row(label, *(column[label] for column in columns))

    bank = sets.bank()
    report.table("Refined method, against `enrol`", "Files", "Right", "Called unknown", "Sure", "Right when sure")
    others = {"Two strangers (`strangers`)": list_mixtures(sets.mixtures / "strangers")}
    for label, folder in _LONE_TALKERS.items():
        others[label] = [Mixture(clip, (clip.parent.name,)) for clip in sorted((sets.corpus / folder).glob("*/*"))]
    for label, mixtures in others.items():
        answers = answer_all(mixtures, bank)
        report.row(label, len(answers), right(answers), called("unknown", answers), *sureness(answers))


def _verdicts(outcomes: list[Outcome], names: tuple[str, ...]) -> dict[str, float]:
    same_talker = [each for each in outcomes if each.mixture.condition == "ST"]
    return {
        "Same-talker files guessed as one talker twice": percent(
            each.answer == each.mixture.talkers for each in same_talker
        ),
        "Called unknown": percent(each.verdict == "unknown" for each in outcomes),
        "Sure": percent(each.confidence >= SURE_FROM for each in outcomes),
        "Right when sure": percent(each.mark(names) == "right" for each in outcomes if each.confidence >= SURE_FROM),
    }
