"""The answer in words."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from msid_core import limits
from msid_core.answers.results import Identification
from msid_core.explain import words
from msid_core.methods.table import untrained_note
from msid_gui.model.capture import Capture
from msid_gui.model.derived import Explanations
from msid_gui.model.mixer import MixerModel
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.strips import Said
from msid_gui.model.timeline import TimelineModel
from msid_gui.theme import Theme
from msid_gui.views.headline import Headline
from msid_gui.views.other_answers import OtherAnswers
from msid_gui.views.parts import Facts, Redraw, column, described, row

_UNSURE_BELOW = 0.5


class AnswerView(QWidget):
    def __init__(
        self,
        source: SourceModel,
        scoring: ScoringModel,
        timeline: TimelineModel,
        explanations: Explanations,
        capture: Capture,
        mixer: MixerModel,
        theme: Theme,
        *,
        is_brief: bool = False,
    ) -> None:
        """One that `is_brief` has the headline and its marks alone."""
        super().__init__()
        self._source, self._scoring, self._timeline = source, scoring, timeline
        self._capture, self._theme, self._cause = capture, theme, explanations.cause
        self._mixer = mixer
        self._is_brief = is_brief
        self.headline = described(Headline(scale=1.3) if is_brief else Headline(), "Answer")
        self.details = Facts(lines=2)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.others = OtherAnswers(source, scoring, explanations, theme)
        self.setLayout(row(column(self.headline, self.details, spacing=0), self.others))
        self.details.setHidden(is_brief)
        Redraw(
            self,
            self._draw,
            scoring.result_changed,
            scoring.preview_changed,
            explanations.cause.changed,
            timeline.changed,
            source.selection_changed,
            capture.mode_changed,
            mixer.worker.changed,
            theme.changed,
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._draw()

    def _draw(self) -> None:
        answer = self._scoring.result
        self.headline.dots = {name: self._scoring.palette[name] for name in answer.heard} if answer else {}
        self.headline.marks = self._marks(answer) if answer else []
        self.headline.text, details = (
            (words.headline(answer), self._details(answer)) if answer else self._without_answer()
        )
        self.details.show_facts([*self.headline.marks_left_out(), *details])
        self.headline.setAccessibleDescription(
            ", ".join([self.headline.text, *(text for text, _ in self.headline.marks)])
        )
        self.headline.update()

    def _details(self, answer: Identification) -> list[str]:
        details = words.details(answer)
        if cause := self._cause.get():
            details.insert(1, cause.rstrip("."))
        if not self._source.stream and (opinion := words.second_opinion(answer)):
            details.insert(1, opinion)
        if answer.method != answer.parameters.method:
            details.append(untrained_note(answer.parameters.method).rstrip("."))
        if self._source.selection:
            details.append("{:.2f} to {:.2f} s".format(*self._source.selection))
        return [*details, "live" if self._source.stream else self._source.title]

    def _marks(self, answer: Identification) -> list[tuple[str, str]]:
        colours, marks = self._theme.colours, []
        if self._scoring.is_preview:
            return [("Updating…", colours.muted)]
        if self._source.mixture and self._scoring.truth:
            mark, truth = Said.of(answer, self._source.mixture).mark, words.pair_label(self._scoring.truth)
            text = {
                "right": "✓ Right" if self._is_brief else "✓ Matches the truth",
                "best guess only": f"≈ Best guess only. Truth: {truth}",
                "wrong": f"✗ Truth: {truth}",
                None: f"Not in this bank: {', '.join(self._source.mixture.missing(answer.names))}",
            }[mark]
            marks.append((text, colours.of_mark(mark) if mark else colours.caution))
        if answer.heard and answer.confidence < _UNSURE_BELOW:
            marks.append(("Unsure", colours.bad))
        is_by_stage_two = not (answer.composite_only or answer.second_opinion or self._source.stream)
        if answer.overruled and answer.heard and is_by_stage_two:
            marks.append(("Stage two overruled stage one", colours.accent))
        if answer.full:
            marks.append(("Full composition", colours.accent))
        talkers, bank = set(self._scoring.truth), self._scoring.bank
        if bank and bank.synthetic and talkers and talkers <= set(bank.names) and not self._is_brief:
            marks.append(("Synthetic voices", colours.muted))
        return marks

    def _without_answer(self) -> tuple[str, list[str]]:
        mode = self._capture.mode
        if mode in ("record", "reading"):
            return "Recording…", ["Press R to stop and analyse." if mode == "record" else "Reading for enrolment."]
        if self._scoring.bank and not self._scoring.bank.speakers:
            return "No speakers yet", ["Add people by microphone or from files, under Speakers."]
        if mode == "live":
            return "Listening…", ["Speak, alone or two at once."]
        if self._source.recording is None and self._mixer.worker.tasks:
            return "Mixing two voices…", ["The first launch takes some seconds longer."]
        if self._source.recording is None:
            return "Ready to listen", ["Press Live or Record and talk, or drop a recording here."]
        if self._source.recording.is_long and not self._source.selection:
            return "Who spoke when", [
                words.timeline_summary(self._timeline.value, 4),
                "drag over a stretch to inspect it",
            ]
        if self._source.selection and self._source.selection[1] - self._source.selection[0] > limits.LONG_SECONDS:
            return "Select a shorter stretch", ["One answer covers at most a minute."]
        return ("Analysing…" if self._scoring.bank else "Open a speaker bank"), [self._source.title]
