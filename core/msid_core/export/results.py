"""Evaluations, sweeps and comparisons as a script gets them: with rows, plots and files."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msid_core.bank.bank import Bank
from msid_core.corpus.faults import Fault
from msid_core.corpus.measures import HEADLINE, MEASURES, PAPER, SHOWN, STRICT, Measure, measure_named
from msid_core.corpus.paired import Comparison, Side, compare
from msid_core.corpus.scores import Scores, Tally
from msid_core.corpus.truth import Mixture
from msid_core.corpus.tuning import Sweep, combinations, sweep
from msid_core.errors import FileError
from msid_core.export import charts, sheets
from msid_core.export.page import CHART_FORMATS, Chart, FigureOptions, save_chart
from msid_core.export.sheets import SHEET_FORMATS, Sheet, save_sheet
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import VERDICT_BIASES, Parameters

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Publishable:
    def _sheet(self) -> Sheet:
        raise NotImplementedError

    def _chart(self) -> Chart:
        raise NotImplementedError

    def plot(self, ax: Axes | None = None, panel: str | None = None) -> Axes:
        """Draw its chart, or another `panel` of it, into `ax` or a new pyplot figure."""
        return self._chart().plot(ax, panel)

    def save(self, path: str | Path, *, overwrite: bool = False, options: FigureOptions | None = None) -> None:
        """Write a table (.csv, .md, .tex) or a chart (.pdf, .svg, .png)."""
        path = Path(path)
        if path.suffix.lower() in CHART_FORMATS:
            save_chart(self._chart(), path, overwrite=overwrite, options=options)
        elif path.suffix.lower() in SHEET_FORMATS:
            save_sheet(self._sheet(), path, overwrite=overwrite)
        else:
            raise FileError(f"{path}: the name must end in one of {', '.join([*SHEET_FORMATS, *CHART_FORMATS])}")

    def _repr_png_(self) -> bytes | None:
        try:
            return self._chart().notebook_png()
        except FileError:
            return None  # Nothing was scored, which the repr says.


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Scores, _Publishable):
    """A folder's scores. Those without a system's name are by the method that answered.

    Attributes:
        outcomes: Each file's answers.
        tables: Each system's best guesses by TMR and condition.
        problems: Why some files aren't in the scores, and which are damaged.
        caption: The bank and the settings, as its tables and charts print them.
        measure: The score that they show.
    """

    caption: str = ""
    measure: Measure = PAPER

    @property
    def headline_score(self) -> Tally:
        """Every file with a truth, right when the verdict and its names are."""
        return self.table(self.system, HEADLINE).overall

    @property
    def shown_score(self) -> Tally:
        """Files of two different enrolled talkers, right when the verdict is "two" and names them."""
        return self.table(self.system, SHOWN).overall

    @property
    def strict_score(self) -> Tally:
        """The same files, by the best guess."""
        return self.table(self.system, STRICT).overall

    @property
    def paper_score(self) -> Tally:
        """As the paper counts: right when the best guess holds every true talker."""
        return self.table(self.system, PAPER).overall

    @property
    def errors(self) -> dict[Fault, list[Mixture]]:
        """The files that aren't right as shown, by the stage at which the error arose."""
        return self.faults(self.system)

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each file, with the columns of `msid evaluate --per-file`."""
        return sheets.per_file_sheet(self.outcomes, self.names).records()

    def _sheet(self) -> Sheet:
        return sheets.summary_sheet(self, self.caption, self.measure)

    def _chart(self) -> Chart:
        return charts.accuracy_chart(self, self.caption, self.measure)

    def __str__(self) -> str:
        scores = (f"{each.title}: {self.table(self.system, each).overall}" for each in MEASURES.values())
        errors = ", ".join(f"{fault} {len(mixtures)}" for fault, mixtures in self.errors.items())
        return "\n".join([self._sheet().aligned(), "", f"By {self.system}", *scores, f"Errors: {errors or 'none'}"])


class SweepResult(Sweep, _Publishable):
    """A folder's score at each of many settings.

    Attributes:
        settings: Those that were tried. Each has its `parameters`.
        errors: Why some files couldn't be read.
    """

    @classmethod
    def run(
        cls,
        mixtures: Sequence[Mixture],
        bank: Bank,
        parameters: Parameters,
        values: Mapping[str, Iterable[Any]],
        score: str | None = None,
        progress: Progress = no_progress,
    ) -> SweepResult:
        # The biases move the verdict more than the best guess.
        usual = HEADLINE if set(values) & set(VERDICT_BIASES) else STRICT
        preferred = usual if score is None else measure_named(score)
        (swept,) = deque(sweep(mixtures, bank, combinations(parameters, values), progress), maxlen=1)
        if not swept.mixtures:
            raise FileError(f"No file could be read. {swept.errors[0]}")
        if score is not None and not swept.has(preferred):
            raise FileError(f"No file counts towards the score “{score}”. {preferred.explanation}")
        return cls(**_fields_of(replace(swept, preferred=preferred)))

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each setting: the parameters that vary, its `score` with the counts, and all four percentages."""
        rows = []
        for setting in self.settings:
            tally = self.tally(setting)
            low, high = tally.interval
            counts = {
                "percent": tally.percent,
                "right": tally.right,
                "total": tally.total,
                "low_95": low,
                "high_95": high,
            }
            every = {f"{name}_score": self.table(setting, each).overall.percent for name, each in MEASURES.items()}
            values = {name: setting.value(name) for name in self.varied}
            rows.append(values | {"score": self.measure.name} | counts | every)
        return rows

    def _sheet(self) -> Sheet:
        return sheets.sweep_sheet(self)

    def _chart(self) -> Chart:
        return charts.combinations_chart(self)

    def __str__(self) -> str:
        return self._sheet().aligned()


class ComparisonResult(Comparison, _Publishable):
    """Two settings, methods or banks on the same files.

    Attributes:
        a: The first one's score.
        b: The second one's.
        fixed: The files that A gets wrong and B right.
        broken: The files that A gets right and B wrong.
        p_value: Of the exact, two-sided McNemar test.
        problems: Why some files were left out.
    """

    @classmethod
    def run(
        cls, mixtures: Sequence[Mixture], a: Side, b: Side, score: str | None = None, progress: Progress = no_progress
    ) -> ComparisonResult:
        measure = HEADLINE if score is None else measure_named(score)
        (whole,) = deque(compare(mixtures, a, b, measure, progress), maxlen=1)
        return cls(**_fields_of(whole))

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each file that counts: its truth, both answers, and whether B fixed or broke it."""
        return sheets.changes_sheet(self).records()

    def _sheet(self) -> Sheet:
        return sheets.comparison_sheet(self)

    def _chart(self) -> Chart:
        return charts.comparison_chart(self)


def _fields_of(value: Any) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value)}
