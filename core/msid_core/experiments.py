"""The entry points for folders of mixtures. They run the code behind the window's Evaluation and Tuning tabs."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from msid_core.bank.index import BankOrPath, as_bank
from msid_core.checks import as_count, as_list, as_path, check_callable, wrong_type
from msid_core.corpus import evaluation
from msid_core.corpus.measures import measure_named
from msid_core.corpus.paired import Side
from msid_core.corpus.truth import Mixture, find_sexes, list_mixtures, mixture_from_name
from msid_core.errors import BankError, FileError, ParameterError
from msid_core.export.results import ComparisonResult, Evaluation, SweepResult
from msid_core.methods.stages import check_speakers, who_is_present
from msid_core.methods.table import answering_method, untrained_note
from msid_core.methods.training import prepare
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters, as_parameters
from msid_core.sound.folders import AUDIO_SUFFIXES

type Mixtures = str | os.PathLike[str] | Iterable[Mixture | str | os.PathLike[str]]

_log = logging.getLogger("msid")


def read_truth(
    source: str | Path, talkers: str | Path | None = None, *, skipped: Callable[[str], None] | None = None
) -> list[Mixture]:
    """List sound files with who really speaks in each, from their SSC names or a manifest.

    Args:
        source: A folder, a CSV manifest, or one sound file.
        talkers: A table of the talkers' sexes; by default a `talkers.csv` in the folder or its parent.
        skipped: Called with a message for each file in the folder that isn't sound.

    Raises:
        FileError: There are no sound files, or a table can't be read.

    Example:
        >>> [(each.talkers, each.tmr_db, each.condition) for each in read_truth("mixtures")]
        [(('11', '30'), -9.0, 'DG')]
    """
    source = as_path("source", source)
    table = None if talkers is None else as_path("talkers", talkers)
    check_callable("skipped", skipped)
    if source.suffix.lower() in AUDIO_SUFFIXES and source.is_file():
        return [mixture_from_name(source.absolute(), find_sexes(source.parent, table))]
    return list_mixtures(source, table, skipped)


def evaluate(
    mixtures: Mixtures,
    bank: BankOrPath,
    parameters: Parameters | None = None,
    *,
    score: str = "paper",
    baselines: bool = True,
    full: int = 0,
    progress: Progress = no_progress,
    **changes: Any,
) -> Evaluation:
    """Answer for each of many mixtures, and score the answers against their truth.

    Args:
        mixtures: A folder or a manifest, or a list of sound files or of `Mixture`s from `read_truth`.
        bank: The enrolled speakers, or their bank's path.
        parameters: The settings; by default `Parameters()`.
        score: The one that its table and chart show: "paper", "strict", "shown" or "headline".
        baselines: Also score conventional scoring and the paper's two stages, which takes longer.
        full: Also run the paper's full composition, on this many files.
        progress: Called with the fraction done and the current step.
        **changes: Fields of `Parameters` to override, such as `method="paper"`.

    Returns:
        The scores. Its `problems` says which files were left out, and why.

    Raises:
        FileError: There are no sound files, or a manifest can't be read.

    Example:
        >>> scores = evaluate("mixtures", "my.bank", method="paper")
        >>> scores.strict_score.percent, scores.rows()[0]["headline"]
        (92.5, 'Ann + Bob')
    """
    parameters = as_parameters(parameters, **changes)
    measure, full = measure_named(score), as_count("full", full)
    listed = _listed(mixtures)
    side = _prepared(bank, parameters, progress)
    outcomes = list(evaluation.evaluate(listed, side.bank, side.parameters, progress, baselines=baselines))
    if full > 0:
        outcomes = evaluation.evaluate_fully(outcomes, full, side.bank, side.parameters, progress)
    return replace(Evaluation.of(outcomes, side.bank.names), caption=f"{len(outcomes)} files, {side}", measure=measure)


def sweep(
    mixtures: Mixtures,
    bank: BankOrPath,
    parameters: Parameters | None = None,
    *,
    score: str | None = None,
    progress: Progress = no_progress,
    **values: Any,
) -> SweepResult:
    """Score many mixtures at every combination of some parameters' values.

    Args:
        mixtures: As for `evaluate`.
        bank: The enrolled speakers, or their bank's path.
        parameters: The settings that don't vary; by default `Parameters()`.
        score: "strict", "paper", "shown" or "headline". By default it is "strict", or "headline" if a bias varies.
        progress: Called with the fraction done and the current step.
        **values: Fields of `Parameters`. A list is swept, and one value is held. `gains` sweeps a list of lists.

    Raises:
        ParameterError: Nothing is swept, or the method doesn't take a parameter that is.
        FileError: No file can be scored.

    Example:
        >>> curve = sweep("mixtures", "my.bank", method="paper", lambda_=[3.5, 7.5])
        >>> [(row["lambda_"], row["percent"]) for row in curve.rows()]
        [(3.5, 90.0), (7.5, 92.5)]
    """
    values = {name: list(value) if _is_many(value) else value for name, value in values.items()}
    swept = {name: value for name, value in values.items() if _is_swept(name, value)}
    held = as_parameters(parameters, **{name: value for name, value in values.items() if name not in swept})
    swept = {
        name: [getattr(as_parameters(held, **{name: value}), name) for value in each] for name, each in swept.items()
    }
    if not swept:
        raise ParameterError("A sweep needs a list of values for some parameter, such as lambda_=[3.5, 7.5]")
    listed = _listed(mixtures)
    bank = as_bank(bank)
    for method in swept.get("method", [held.method]):
        side = _prepared(bank, replace(held, method=method), progress, must_answer="method" in swept)
        bank = side.bank
        held = side.parameters
    return SweepResult.run(listed, bank, held, swept, score, progress)


def compare(
    mixtures: Mixtures,
    bank: BankOrPath,
    parameters: Parameters | None = None,
    *,
    versus: Mapping[str, Any],
    score: str | None = None,
    progress: Progress = no_progress,
    **changes: Any,
) -> ComparisonResult:
    """Score two settings, methods or banks, A and B, on the same mixtures, with an exact McNemar test.

    Args:
        mixtures: As for `evaluate`.
        bank: A's enrolled speakers, or their bank's path.
        parameters: A's settings; by default `Parameters()`.
        versus: What B has instead: fields of `Parameters`, or `"bank"`.
        score: "headline" (the default), "shown", "strict" or "paper".
        progress: Called with the fraction done and the current step.
        **changes: Fields of `Parameters` to override, for A and B.

    Raises:
        BankError: The methods differ, and a bank isn't trained for its own.
        FileError: No file can be scored.

    Example:
        >>> comparison = compare("mixtures", "my.bank", method="paper", versus={"bank": "k32.bank"})
        >>> len(comparison.fixed), len(comparison.broken), comparison.p_value
        (1, 9, 0.021484375)
    """
    if not isinstance(versus, Mapping) or not versus:
        raise wrong_type("versus", 'a dict such as {"lambda_": 3.5} or {"bank": "other.bank"}', versus)
    first = as_parameters(parameters, **changes)
    second = as_parameters(first, **{name: value for name, value in versus.items() if name != "bank"})
    listed = _listed(mixtures)
    other_bank = as_bank(versus["bank"]) if "bank" in versus else None
    must_answer = first.method != second.method
    a = _prepared(bank, first, progress, must_answer=must_answer)
    b = _prepared(other_bank or a.bank, second, progress, must_answer=must_answer)
    return ComparisonResult.run(listed, a, b, score, progress)


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is_swept(name: str, value: Any) -> bool:
    """One value of `gains` or of `only` is a list itself."""
    return _is_many(value) and (name not in ("gains", "only") or any(map(_is_many, value)))


def _listed(mixtures: Mixtures) -> list[Mixture]:
    if isinstance(mixtures, str | os.PathLike):
        return read_truth(Path(mixtures))
    listed: list[Mixture] = []
    for each in as_list("mixtures", mixtures, "a folder, a manifest, or a list of files or Mixtures"):
        listed += [each] if isinstance(each, Mixture) else read_truth(as_path("Each of the mixtures", each))
    if not listed:
        raise FileError("The list of mixtures is empty")
    return list(dict.fromkeys(listed))


def _prepared(bank: BankOrPath, parameters: Parameters, progress: Progress, *, must_answer: bool = False) -> Side:
    """The bank ready to ask, and the parameters with the method that will answer, so that no score is mislabelled."""
    bank = prepare(bank, parameters.method, progress)
    check_speakers(bank)
    who_is_present(bank, parameters)
    method = answering_method(bank, parameters.method)
    if method != parameters.method:
        if must_answer:
            raise BankError(
                f"{bank.path} isn't trained for the {parameters.method} method; "
                "enrol its speakers again with that method, or call train"
            )
        _log.warning(untrained_note(parameters.method))
    return Side(bank, replace(parameters, method=method))
