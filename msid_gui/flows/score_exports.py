"""Exporting what the Evaluation and Tuning tabs show."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msid_core.corpus.evaluation import System
from msid_core.export import charts, sheets
from msid_core.export.charts import CHART_FORMATS, Chart
from msid_core.export.sheets import SHEET_FORMATS, Sheet
from msid_gui.flows.dialogs import Dialogs
from msid_gui.model.app_models import AppModels
from msid_gui.model.tasks import Task
from msid_gui.model.wording import counted

# What can be exported, as the user is offered it.
_TABLE = "Score table"
_FILES = "Each file"
_CHART = "Accuracy chart"
_CONFUSIONS = "Confusions"


class ScoreExports:
    def __init__(self, models: AppModels, dialogs: Dialogs) -> None:
        self._corpus, self._tuner, self._saves, self._dialogs = models.corpus, models.tuner, models.saves, dialogs

    def export_evaluation(self, system: System) -> None:
        """What is on show now, even if the evaluation goes on while the dialogs are open."""
        corpus, run = self._corpus, self._corpus.reported
        scores, outcomes, names = run.scores, corpus.outcomes_of(run), corpus.names
        title, remark = f"{self._name}: {run.parameters}", ""
        if not corpus.covers_folder(run):
            remark = f"It covers only {len(outcomes)} of {counted(len(corpus.mixtures), 'file')}."
        elif run is not corpus.run:
            remark = f"These are the earlier scores, by the {run.parameters}."
        title = f"{title}. {remark}" if remark else title
        offered = [_TABLE, _FILES, _CHART] if scores.tables else [_FILES]
        offered += [_CONFUSIONS] if scores.confusions.get(system) else []
        chosen = self._dialogs.ask("Export", "Which part of the evaluation?", *offered)
        if chosen == _TABLE:
            self._save("scores", remark, sheet=partial(sheets.summary_sheet, scores, title))
        elif chosen == _FILES:
            self._save("files", remark, sheet=partial(sheets.per_file_sheet, outcomes, names, title))
        elif chosen == _CHART:
            self._save("accuracy", remark, chart=partial(charts.accuracy_chart, scores, title))
        elif chosen == _CONFUSIONS:
            cases = scores.confusions[system]
            self._save("confusions", remark, chart=partial(charts.confusion_chart, cases, names, f"{title} ({system})"))

    def export_sweep(self) -> None:
        if current := self._tuner.current:
            grid, swept = current
            sheet = partial(sheets.sweep_sheet, swept, f"{self._name}: around the {grid.start.parameters}")
            self._save("sweep", "", sheet=sheet, chart=partial(charts.sweep_chart, swept, grid))

    @property
    def _name(self) -> str:
        return self._corpus.source.name if self._corpus.source else ""

    def _save(
        self, what: str, remark: str, sheet: Callable[[], Sheet] | None = None, chart: Callable[[], Chart] | None = None
    ) -> None:
        kinds = {suffix: text for suffix, (text, _) in SHEET_FORMATS.items() if sheet} | (
            CHART_FORMATS if chart else {}
        )

        def write(path: Path, task: Task) -> str:
            if chart and (sheet is None or path.suffix.lower() in CHART_FORMATS):
                charts.save_chart(chart(), path, overwrite=True)
            elif sheet:
                sheets.save_sheet(sheet(), path, overwrite=True)
            return remark

        if path := self._dialogs.destination("Export", f"{self._name} {what}", kinds):
            self._saves.write(path, partial(write, path))
