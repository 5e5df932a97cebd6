"""A folder's scores and sweeps as JSON, with digests that tell whether they still hold."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from importlib.metadata import version
from typing import Any

import numpy as np

from msid_core.bank.bank import Bank
from msid_core.corpus.evaluation import Outcome
from msid_core.corpus.sweep_values import format_values, parse_values
from msid_core.corpus.truth import Mixture
from msid_core.corpus.tuning import Grid, Setting, Sweep
from msid_core.errors import FileError
from msid_core.parameters import MethodName, Parameters

Json = dict[str, Any]


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def bank_digest(bank: Bank, method: MethodName) -> str:
    """The same for banks that give the same answers by this method. A bank's files never change under their names."""
    voices = [(speaker.name, speaker.model_file) for speaker in bank.speakers]
    return _digest((voices, sorted(each.file for each in bank.all_derived if each.method == method)))


def answers_key(bank: Bank | None, parameters: Parameters) -> tuple[str, Parameters]:
    """The same wherever a file's answer must be. `parameters` are those that the bank's method takes."""
    return bank_digest(bank, parameters.method) if bank else "", replace(parameters, overlap=True)


def folder_digest(mixtures: Sequence[Mixture]) -> str:
    """It changes with any file or truth, with msid's version and with what is stored, but not when the folder moves."""
    files: list[object] = []
    for mixture in mixtures:
        files.append((mixture.path.name, mixture.talkers, mixture.tmr_db, mixture.condition))
        with suppress(OSError):
            status = mixture.path.stat()
            files.append((status.st_size, int(status.st_mtime)))
    return _digest((version("msid-gui"), [each.name for each in fields(Outcome)], files))


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise FileError(f"The workspace’s scores are damaged, so they were left out ({error!r}).") from error


def outcomes_to_json(mixtures: Sequence[Mixture], outcomes: Mapping[Mixture, Outcome]) -> list[Json | None]:
    """An entry for each mixture. A file that couldn't be read has none, so it is tried again."""
    names = [each.name for each in fields(Outcome) if each.name != "mixture"]
    found = (outcomes.get(mixture) for mixture in mixtures)
    return [{name: getattr(each, name) for name in names} if each and not each.error else None for each in found]


def outcomes_from_json(mixtures: Sequence[Mixture], saved: Sequence[Json | None]) -> dict[Mixture, Outcome]:
    def outcome(mixture: Mixture, entry: Json) -> Outcome:
        typed: Json = {
            "answers": {system: tuple(names) for system, names in entry["answers"].items()},
            "answer": tuple(entry["answer"]),
            "warnings": tuple(entry["warnings"]),
            "verdicts": dict(entry["verdicts"]),
            "faults": dict(entry["faults"]),
            "margin": float(entry["margin"]),
            "confidence": float(entry["confidence"]),
        }
        return Outcome(mixture, **entry | typed)

    return {mixture: outcome(mixture, entry) for mixture, entry in zip(mixtures, saved, strict=True) if entry}


def sweep_to_json(mixtures: Sequence[Mixture], grid: Grid, swept: Sweep) -> Json:
    """Each file's number, with two marks of 0 or 1 for each of the grid's settings."""
    numbers = {mixture: number for number, mixture in enumerate(mixtures)}
    return {
        "parameters": grid.start.parameters.to_json(),
        "stages": grid.start.stages,
        "values": {name: format_values(name, values) for name, values in grid.values.items()},
        "files": [numbers[mixture] for mixture in swept.mixtures],
        "with_strangers": sorted(numbers[mixture] for mixture in swept.with_strangers),
        "right": ["".join(map(str, marks.flatten().tolist())) for marks in swept.right.astype(int)],
    }


def sweep_from_json(mixtures: Sequence[Mixture], saved: Json) -> tuple[Grid, Sweep]:
    values = {name: parse_values(name, text) for name, text in saved["values"].items()}
    grid = Grid(Setting(Parameters.from_json(saved["parameters"]), saved["stages"]), values)
    swept, with_strangers = ([mixtures[number] for number in saved[key]] for key in ("files", "with_strangers"))
    right = np.array([[mark == "1" for mark in row] for row in saved["right"]], bool)
    settings = tuple(grid.settings)
    return grid, Sweep(settings, tuple(swept), right.reshape(len(swept), len(settings), 2), frozenset(with_strangers))
