"""The commands on a folder of mixtures: evaluate, sweep and compare. Each returns its exit status."""

import json
import math
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from msid_core import experiments
from msid_core.bank.store import open_bank
from msid_core.corpus import evaluation
from msid_core.corpus.measures import PAPER, measure_named
from msid_core.corpus.truth import Mixture
from msid_core.errors import FileError
from msid_core.explain import words
from msid_core.export import charts, sheets
from msid_core.export.page import CHART_FORMATS, Chart, FigureOptions, save_chart
from msid_core.export.results import Evaluation
from msid_core.files import refuse_existing
from msid_core.methods.table import answering_method
from msid_core.methods.training import prepare
from msid_gui.cli.progress import ProgressBar


def figure_options(arguments: Namespace) -> FigureOptions:
    return FigureOptions(width=arguments.width, panels=arguments.panels, title=arguments.title)


def _begin(arguments: Namespace, bar: ProgressBar) -> list[Mixture]:
    """The mixtures. An output that couldn't be saved is refused first, since the run may be long."""
    if output := arguments.output:
        kinds = [*sheets.SHEET_FORMATS, *([] if getattr(arguments, "per_file", False) else CHART_FORMATS)]
        if output.suffix.lower() not in kinds:
            raise FileError(f"{output}: the name must end in one of {', '.join(kinds)}")
        if not arguments.overwrite:
            refuse_existing(output)
    return experiments.read_truth(arguments.mixtures, arguments.talkers, skipped=bar.skipped)


def _save(arguments: Namespace, sheet: sheets.Sheet, chart: Callable[[], Chart]) -> None:
    if (output := arguments.output) is None:
        return
    if output.suffix.lower() in CHART_FORMATS:
        save_chart(chart(), output, overwrite=arguments.overwrite, options=figure_options(arguments))
    else:
        sheets.save_sheet(sheet, output, overwrite=arguments.overwrite)


def _tell(problems: Sequence[str]) -> None:
    for problem in problems:
        print(problem, file=sys.stderr)


def _print_rows(sheet: sheets.Sheet) -> None:
    print(*map("\t".join, sheet.texts()), sep="\n")


def evaluate(arguments: Namespace) -> int:
    parameters = arguments.parameters
    with ProgressBar() as bar:
        mixtures = _begin(arguments, bar)
        bank = prepare(open_bank(arguments.bank), parameters.method, bar)
        scores = experiments.evaluate(mixtures, bank, parameters, baselines=arguments.baselines, progress=bar)
    if arguments.full > 0:
        seconds = evaluation.full_seconds_estimate(scores.outcomes, arguments.full, bank, parameters)
        with ProgressBar() as bar:
            bar.say(f"The full composition will take about {words.clock(seconds)}.")
            outcomes = evaluation.evaluate_fully(scores.outcomes, arguments.full, bank, parameters, bar)
        scores = Evaluation.of(outcomes, bank.names)
    _tell(scores.problems)
    if not (scores.tables or arguments.per_file):
        raise FileError(f"No file in {arguments.mixtures} could be scored")

    method = answering_method(bank, parameters.method)
    title = f"{arguments.mixtures.absolute().name}: {len(mixtures)} files, {replace(parameters, method=method)}"
    measure = measure_named(arguments.score or PAPER.name)
    if arguments.per_file:
        sheet = sheets.per_file_sheet(scores.outcomes, bank.names, title)
    else:
        sheet = sheets.summary_sheet(scores, title, measure)
    errors = {fault: len(files) for fault, files in scores.errors.items()}

    if arguments.json:
        systems: dict[str, Any] = {system: table.to_json() for system, table in scores.tables.items()}
        found = {"method": method, "parameters": parameters.to_json(), "files": len(mixtures)}
        found |= systems.get(scores.system, {}) | {"systems": systems, "errors": errors, "problems": scores.problems}
        print(json.dumps(found | {"per_file": scores.rows()} if arguments.per_file else found))
    elif arguments.per_file and not arguments.output:
        _print_rows(sheet)
    else:
        print("Each cell: percent of best guesses right (right/files, 95% interval)")
        print(*(f"\n{system.capitalize()}\n{table}" for system, table in scores.tables.items()), sep="\n")
        counts = ", ".join(f"{fault} {count}" for fault, count in errors.items() if count)
        if counts:
            print(f"\nWhere the errors of {scores.system} arose: {counts}")
    _save(arguments, sheet, lambda: charts.accuracy_chart(scores, title, measure))
    return int(any(outcome.error for outcome in scores.outcomes))


def sweep(arguments: Namespace) -> int:
    with ProgressBar() as bar:
        mixtures = _begin(arguments, bar)
        options = {"score": arguments.score, "progress": bar}
        swept = experiments.sweep(mixtures, arguments.bank, arguments.parameters, **options, **arguments.values)
    _tell(swept.errors)
    if left_out := len(mixtures) - len(swept.mixtures) - len(swept.errors):
        _tell([f"Not scored: {left_out} file(s) with no truth in their names or a manifest."])
    if arguments.json:
        for row, setting in zip(swept.rows(), swept.settings, strict=True):
            plain = {key: _in_json(value) for key, value in row.items()}
            print(json.dumps(plain | {"parameters": setting.parameters.to_json()}))
    else:
        print(swept)
    _save(arguments, sheets.sweep_sheet(swept), lambda: charts.combinations_chart(swept))
    return int(bool(swept.errors))


def _in_json(value: object) -> object:
    """JSON has no infinity, and no NaN for a score that no file counts towards."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "inf"
    return value


def compare(arguments: Namespace) -> int:
    with ProgressBar() as bar:
        mixtures = _begin(arguments, bar)
        options = {"versus": arguments.versus, "score": arguments.score, "progress": bar}
        comparison = experiments.compare(mixtures, arguments.bank, arguments.parameters, **options)
    _tell(comparison.problems)
    sheet = sheets.changes_sheet(comparison) if arguments.per_file else sheets.comparison_sheet(comparison)
    changed = {"fixed": comparison.fixed, "broken": comparison.broken}
    if arguments.json:
        found: dict[str, Any] = {"score": comparison.measure.name, "p_value": comparison.p_value}
        for key, side, tally in zip("ab", comparison.sides, (comparison.a, comparison.b), strict=True):
            found[key] = {"bank": str(side.bank.path), "parameters": side.parameters.to_json(), **tally.to_json()}
        found |= {key: [str(mixture.path) for mixture in files] for key, files in changed.items()}
        found["problems"] = comparison.problems
        print(json.dumps(found | {"per_file": comparison.rows()} if arguments.per_file else found))
    elif arguments.per_file and not arguments.output:
        _print_rows(sheet)
    else:
        print(comparison)
        for key, files in changed.items():
            for mixture in files:
                print(f"{key}: {mixture.path}")
    _save(arguments, sheet, lambda: charts.comparison_chart(comparison))
    return 0
