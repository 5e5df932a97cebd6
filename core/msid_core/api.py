"""The entry points for one answer. Each prepares the bank, and nothing that it calls afterwards changes it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msid_core.answers.judgement import Pair, PairScore
from msid_core.answers.results import Identification, StageOne
from msid_core.bank.index import BankOrPath, as_bank
from msid_core.checks import as_count, as_kind, as_list, as_number, check_callable, wrong_type
from msid_core.errors import ParameterError
from msid_core.methods.analysis import Analysis
from msid_core.methods.stages import pairs_on_scale_of
from msid_core.methods.training import prepare
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters, as_parameters
from msid_core.sound.recording import Recording, as_recording


def identify(
    audio: str | Path | Recording,
    bank: BankOrPath,
    parameters: Parameters | None = None,
    *,
    full: bool = False,
    progress: Progress = no_progress,
    **changes: Any,
) -> Identification:
    """Say who is speaking in a recording of up to 60 s.

    Args:
        audio: A file, or a `Recording`.
        bank: The enrolled speakers, or their bank's path.
        parameters: The settings; by default `Parameters()`.
        full: Use the paper's method with the full composition, which is far slower.
        progress: Called with the fraction done and the current step, during the full composition, a download, and
            while the bank's outdated files are made again.
        **changes: Fields of `Parameters` to override, such as `gamma=0.5` or `method="paper"`.

    Raises:
        AudioError: The file can't be read, or is too long for one answer; use `timeline` then.

    Example:
        >>> result = identify("mixture.wav", bank, only=("Ann", "Bob", "Cat"))
        >>> result.verdict, result.heard
        ('two', ('Ann', 'Bob'))
    """
    parameters = as_parameters(parameters, **changes)
    check_callable("progress", progress)
    bank = as_bank(bank)
    analysis = Analysis.of(as_recording(audio), bank)
    if full:
        return analysis.identify_fully(parameters, progress)
    # The sound comes first, so that a file that can't be read is refused before any long training.
    return Analysis(prepare(bank, parameters.method, progress), analysis.stretch).identify(parameters, progress)


def analyse(
    audio: str | Path | Recording,
    bank: BankOrPath,
    start: float = 0,
    stop: float = math.inf,
    *,
    progress: Progress = no_progress,
) -> Analysis:
    """Prepare a recording, or a stretch of it, to be identified under any parameters.

    Args:
        audio: A file, or a `Recording`.
        bank: The enrolled speakers, or their bank's path.
        start: Seconds.
        stop: Seconds, at most 60 after `start`.
        progress: Called with the fraction done and the current step, while the bank's outdated files are made again.

    Raises:
        AudioError: The file can't be read, or the stretch is too long for one answer.

    Example:
        >>> analysis = analyse("mixture.wav", bank)
        >>> [analysis.identify(Parameters(gamma=gamma)).speakers for gamma in (0.5, 0.9)]
    """
    bank = as_bank(bank)
    stretch = Analysis.of(as_recording(audio), bank, as_number("start", start), as_number("stop", stop)).stretch
    return Analysis(prepare(bank, progress=progress), stretch)


def score_pairs(bank: BankOrPath, result: StageOne, pairs: Sequence[Pair]) -> list[PairScore]:
    """Score any pairs by the method that gave `result`, on the scale of its own pairs.

    Args:
        bank: The bank that gave the result.
        result: From `identify`.
        pairs: Pairs of indices into `result.names`. The same index twice stands for one talker.

    Returns:
        A score for each pair in the order given, or none if there was no speech.
    """
    bank = as_bank(bank)
    if as_kind("result", result, StageOne).names != bank.names:
        raise ParameterError(f"{bank.path} doesn't have the speakers of the bank that gave this result")
    checked = [_as_pair(pair) for pair in as_list("pairs", pairs, "a list such as [(0, 1)]")]
    return pairs_on_scale_of(prepare(bank, result.method), result, checked)


def _as_pair(pair: object) -> Pair:
    wanted = "two indices into the result's names, such as (0, 1)"
    members = as_list("Each pair", pair, wanted)
    if len(members) != 2:
        raise wrong_type("Each pair", wanted, pair)
    return as_count("A pair's member", members[0]), as_count("A pair's member", members[1])
