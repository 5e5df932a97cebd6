"""Fitting the methods to a bank."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import add_speech, find_voices, stored_speech
from msid_core.bank.store import editing, open_bank
from msid_core.errors import BankError
from msid_core.methods.refined.training import train_refinement
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import Method

_GMM_SHARE_OF_TIME = 0.1


def enrol(
    folder: str | Path,
    bank: str | Path,
    *,
    method: Method = "refined",
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
) -> Bank:
    """Add each subfolder of `folder` to the bank as a speaker, making the bank if it is new.

    Speakers already in the bank stay, and one of the same name gains the recordings that it lacks. An unusable file is
    an error, unless `skipped` is given to take its message. `method="paper"` leaves the refined method untrained.
    """
    voices = find_voices(Path(folder), Path(bank))
    share = 1.0 if method == "paper" else _GMM_SHARE_OF_TIME
    enrolled = add_speech(Path(bank), voices, progress=part_of(progress, 0, share), skipped=skipped)
    return enrolled if method == "paper" else train(bank, progress=part_of(progress, share, 1))


def train(path: str | Path, *, progress: Progress = no_progress, seed: int = 0) -> Bank:
    """Train the refined method on the bank's own audio, unless it is up to date."""
    bank = open_bank(path)
    if bank.refinement or not bank.speakers:
        return bank
    refinement = train_refinement(stored_speech(bank), bank.models.gmms, progress, seed=seed)
    with editing(bank.path) as edit:
        file = edit.add_arrays("refined", refinement.to_arrays())

        def with_refinement(now: Bank) -> Bank:
            if [s.model_file for s in now.speakers] != [s.model_file for s in bank.speakers]:
                raise BankError(f"{bank.path} changed while the refined method was training; train it again")
            return replace(now, refinement=refinement, refinement_file=file)

        return edit.commit(with_refinement)
