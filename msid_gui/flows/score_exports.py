"""Exporting the view on screen: a figure of the recording, or the folder's scores, sweep or comparison."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from msid_core.export import charts, sheets
from msid_core.export.page import CHART_FORMATS, WIDTHS, Chart, FigureOptions, save_chart
from msid_core.export.sheets import SHEET_FORMATS, Sheet, save_sheet
from msid_core.export.view import View
from msid_gui.flows.dialogs import Dialogs
from msid_gui.flows.export_dialog import OTHER_FORMATS, ExportDialog, Part
from msid_gui.model.app_models import AppModels
from msid_gui.model.tasks import JobSlot, Task
from msid_gui.model.wording import counted
from msid_gui.workbench.evaluation import Shown

_VIEW_TITLES = {
    "mixture": "Mixture",
    "evidence": "Evidence",
    "ownership": "Who owns what",
    "sources": "Sources",
    "frame": "Frame inspector",
    "timeline": "Who spoke when",
}
_TABLE_KINDS = {suffix: SHEET_FORMATS[suffix][0] for suffix in (".tex", ".md", ".csv")}


class ScoreExports:
    """Each takes what is on show now, even if scoring goes on while the dialogs are open."""

    def __init__(self, window: QWidget, models: AppModels, dialogs: Dialogs) -> None:
        self._window, self._models, self._dialogs = window, models, dialogs
        self._corpus = models.corpus
        self._previewing = JobSlot(models.jobs, is_urgent=True)

    def export_view(self, names: Sequence[str], other: Callable[[], object]) -> None:
        """`names` are the views on screen, the main one first. `other` exports the formats that aren't figures."""
        models = self._models
        source, focus, timeline = models.source, models.focus, models.timeline
        if not (findings := timeline.findings):
            return
        complete = timeline.completion()
        view = View(
            mixture=source.mixture,
            reference=timeline.annotations.reference,
            span=focus.plotted,
            range_db=focus.range_db,
            pairs=models.scoring.pairs,
            chosen_pair=focus.chosen_pair,
            chosen_speaker=focus.speaker,
            pointer=focus.pointer,
            mix=source.mix,
        )
        whole_view = replace(view, name="timeline", span=focus.visible)

        def make(name: str, task: Task) -> Chart:
            from msid_core.export.figure import view_chart  # matplotlib is slow to import.

            if name == "timeline" or findings.result is None:
                return view_chart(replace(findings, timeline=complete(task)), whole_view)
            return view_chart(findings, replace(view, name=name))

        stem = Path(findings.recording.name).stem
        parts = [Part(_VIEW_TITLES[name], f"{stem} {name}", partial(make, name)) for name in names]
        self._offer(parts, other=other)

    def export_evaluation(self, shown: Shown) -> None:
        corpus, run = self._corpus, self._corpus.reported
        system, measure, scores, outcomes = shown.system, shown.measure, run.scores, corpus.outcomes_of(run)
        remark = ""
        if not corpus.covers_folder(run):
            remark = f"It covers only {len(outcomes)} of {counted(len(corpus.mixtures), 'file')}."
        elif run is not corpus.run:
            remark = f"These are the earlier scores, by the {run.parameters}."
        title = f"{self._name}: {run.parameters}. {remark}".strip()
        of_system = f"{measure.title}, by {system}. {title}"
        parts = {}
        if scores.table(system, measure).overall.total:
            parts["table"] = self._part("Systems × TMR", "scores", sheets.summary_sheet, scores, title, measure)
            parts["conditions"] = self._part(
                "TMR × condition", "conditions", sheets.conditions_sheet, scores, system, measure, title
            )
            parts["chart"] = self._part(
                "Accuracy chart", "accuracy", charts.accuracy_chart, scores, title, measure, shown.figures
            )
        if cases := scores.confusions(system, measure):
            parts["confusions"] = self._part(
                "Confusions", "confusions", charts.confusion_chart, cases, scores.names, of_system
            )
        if any((faults := scores.faults(system, measure)).values()):
            parts["errors"] = self._part("Where the errors arose", "errors", charts.fault_chart, faults, of_system)
        parts["files"] = self._part("Each file", "files", sheets.per_file_sheet, outcomes, scores.names, title)
        self._offer([parts[name] for name in sorted(parts, key=lambda name: name != shown.part)], remark)

    def export_sweep(self) -> None:
        if current := self._models.tuner.current:
            grid, swept = current
            chart = self._part("Sweep chart", "sweep", charts.sweep_chart, swept, grid, self._name)
            self._offer([chart, self._part("Sweep table", "sweep", sheets.sweep_sheet, swept, self._name)])

    def export_comparison(self) -> None:
        comparer = self._models.comparer
        if result := comparer.result:
            total = counted(len(self._corpus.mixtures), "file")
            remark = "" if comparer.is_whole else f"It covers only {len(result.outcomes)} of {total}."
            title = f"{self._name}. {remark}".strip()
            parts = [
                self._part("A and B × TMR", "comparison", sheets.comparison_sheet, result, title),
                self._part("Comparison chart", "comparison", charts.comparison_chart, result, title),
                self._part("Each file", "compared files", sheets.changes_sheet, result, title),
            ]
            self._offer(parts, f"B is an earlier setting: {result.sides[1]}." if comparer.is_stale else remark)

    @property
    def _name(self) -> str:
        return self._corpus.source.name if self._corpus.source else ""

    def _part[**Given](
        self, title: str, what: str, make: Callable[Given, Chart | Sheet], *given: Given.args, **named: Given.kwargs
    ) -> Part:
        return Part(title, f"{self._name} {what}", lambda task: make(*given, **named))

    def _offer(self, parts: Sequence[Part], remark: str = "", other: Callable[[], object] | None = None) -> None:
        """A save that is cancelled comes back to the preview."""
        preferences = self._models.preferences
        width = preferences["export/width"]
        options = FigureOptions(
            width=width if width in list(WIDTHS) else "page", title=preferences["export/title"] != "no"
        )
        dialog = ExportDialog(
            self._window, self._previewing, parts, options, remark, "Scores or labels…" if other else ""
        )
        while (answer := dialog.exec()) == QDialog.DialogCode.Accepted and not self._save(dialog, remark):
            dialog.refresh()
        preferences["export/width"] = dialog.options.width
        preferences["export/title"] = "yes" if dialog.options.title else "no"
        dialog.deleteLater()
        if other and answer == OTHER_FORMATS:
            other()

    def _save(self, dialog: ExportDialog, remark: str) -> bool:
        if isinstance(dialog.made, Chart):
            kinds, save = CHART_FORMATS, partial(save_chart, dialog.made, options=dialog.options)
        else:
            kinds, save = _TABLE_KINDS, partial(save_sheet, dialog.sheet)
        if not (path := self._dialogs.destination("Export", dialog.part.file_name, kinds)):
            return False

        def write(task: Task) -> str:
            save(path, overwrite=True)
            return remark

        self._models.saves.write(path, write)
        return True
