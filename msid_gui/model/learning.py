"""Learning from the corrections to the open recording."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from msid_core.bank.bank import Bank
from msid_core.bank.excerpts import MIN_SPEECH_SECONDS
from msid_core.bank.store import Change
from msid_core.conversations.learning import Learnt, learn, namesakes
from msid_core.conversations.recorded import whole_timeline
from msid_core.errors import BankError
from msid_core.parallel import part_of
from msid_gui.model.banks import Banks
from msid_gui.model.notices import Notice, Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Task
from msid_gui.model.timeline import TimelineModel

_OVERLAP_SHARE_OF_TIME = 0.8


class Learning:
    def __init__(
        self, source: SourceModel, scoring: ScoringModel, timeline: TimelineModel, banks: Banks, notices: Notices
    ) -> None:
        self._source = source
        self._scoring = scoring
        self._timeline = timeline
        self._banks = banks
        self._notices = notices
        timeline.history.changed.connect(lambda: notices.dismiss("learnt"))

    @property
    def namesakes(self) -> list[str]:
        """Names under which the bank has someone who may not be the person in the corrections. Ask before `start`."""
        return namesakes(self._banks.destination_bank, self._timeline.annotations.edits)

    def start(self, only: str | None = None, path: Path | None = None) -> None:
        """Add the corrected turns to their speakers' voices, or to one's. The rest of the timeline is made again."""
        recording, inputs, parameters = self._source.recording, self._scoring.inputs, self._scoring.parameters
        assert recording
        annotations, path = self._timeline.annotations, path or self._banks.destination
        corrections, fingerprints = annotations.edits, annotations.place.fingerprints
        outcome = Learnt()
        self._notices.dismiss("error")

        def work(task: Task, on_change: Callable[[Change], None]) -> Bank:
            nonlocal outcome
            overlap, begun = [], 0.0
            if inputs and (corrections.hid_overlap or not parameters.overlap):
                begun = _OVERLAP_SHARE_OF_TIME
                found = whole_timeline(*inputs, replace(parameters, overlap=True), part_of(task.progress, 0, begun))
                overlap = found.overlap()
            bank, outcome = learn(
                path,
                recording,
                corrections,
                only=only,
                overlap=overlap,
                fingerprints=fingerprints,
                progress=part_of(task.progress, begun, 1),
                on_change=on_change,
            )
            if not (outcome.added or outcome.taken_back or outcome.recognised):
                raise BankError(_describe(outcome))
            return bank

        def done() -> None:
            if outcome.taken_back:
                # News leaves by itself, and the user must not miss that speech left the bank.
                self._notices.post("learnt", Notice(_describe(outcome), stays=True))
            else:
                self._notices.tell(_describe(outcome))
            self._banks.enrolled.emit(list(outcome.added))

        self._banks.start_edit("Learning from the corrections", work, done)


def _describe(learnt: Learnt) -> str:
    sentences = []
    if learnt.added:
        sentences.append(f"Learnt {_amounts(learnt.added, 'of')}.")
    if learnt.taken_back:
        sentences.append(
            f"Took back {_amounts(learnt.taken_back, 'from')}, which you have since given to someone else."
        )
    if learnt.removed:
        sentences.append(f"That left too little of {' and '.join(learnt.removed)} to keep in the bank.")
    if learnt.too_little:
        names = " and ".join(learnt.too_little)
        sentences.append(f"The new turns of {names} hold less than {MIN_SPEECH_SECONDS:g} s of speech without overlap.")
    return " ".join(sentences) or "There is no corrected turn with a name that hasn’t been learnt already."


def _amounts(seconds: Mapping[str, float], preposition: str) -> str:
    return ", ".join(f"{amount:.1f} s {preposition} {name}" for name, amount in seconds.items())
