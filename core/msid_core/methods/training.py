"""Getting a bank ready for every method."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import Source, add_speech, find_voices
from msid_core.bank.store import OnChange, open_bank
from msid_core.errors import BankError
from msid_core.methods import fitting
from msid_core.methods.table import METHODS, method_named
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import MethodName, Parameters

_GMM_SHARE_OF_TIME = 0.1


def enrol(
    folder: str | Path,
    bank: str | Path,
    *,
    method: MethodName = Parameters.method,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
    on_change: OnChange = None,
) -> Bank:
    """Add each subfolder of `folder` to a bank as a speaker, and train the bank.

    Speakers already in the bank stay, and one of the same name gains the recordings that it lacks.

    Args:
        folder: Holds a subfolder for each speaker, with their recordings at any depth.
        bank: The bank's folder, which is made if it is new.
        method: "paper" trains only the GMMs, which is much quicker.
        progress: Called with the fraction done and the current step.
        skipped: Called with the message for each unusable file. Without it, such a file is an error.
        on_change: Called with the `Change`, which `revert` undoes.

    Returns:
        The bank as saved.

    Example:
        >>> enrol("speakers", "my.bank").names
        ('Ann', 'Bob')
    """
    method_named(method)
    voices = find_voices(Path(folder), Path(bank), skipped)
    return enrol_voices(voices, bank, method=method, progress=progress, skipped=skipped, on_change=on_change)


def enrol_voices(
    voices: Mapping[str, Sequence[Source]],
    bank: str | Path,
    *,
    method: MethodName,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
    on_change: OnChange = None,
) -> Bank:
    """`add_speech`, and then `train` if the method needs more than the GMMs."""
    trains = method_named(method).has_training
    share = _GMM_SHARE_OF_TIME if trains else 1.0
    enrolled = add_speech(bank, voices, progress=part_of(progress, 0, share), skipped=skipped, on_change=on_change)
    return train(bank, progress=part_of(progress, share, 1)) if trains else enrolled


def train(path: str | Path, *, progress: Progress = no_progress, seed: int = 0, quick: bool = False) -> Bank:
    """Make, from the bank's own clips, whatever its methods lack. A bank that is up to date is left alone.

    Args:
        path: The bank's folder. If it is read-only and was once trained, the files go to the user's cache.
        progress: Called with the fraction done and the current step.
        seed: The same seed and clips give the same result.
        quick: Make only each speaker's own files, and leave the longer training of the whole bank for later.

    Returns:
        The trained bank.

    Raises:
        BankError: The bank can't be saved, or its clips changed meanwhile.
    """
    bank = open_bank(path)
    for method in METHODS.values():
        usable = fitting.usable_part(bank, method)
        if not fitting.lacks_files(usable, method, quick=quick):
            continue
        if fitting.is_writable(bank):
            bank = fitting.save(fitting.fit(usable, method, progress, quick=quick, seed=seed), method)
        elif fitting.was_fitted(bank, method):
            bank = fitting.fit_and_keep(usable, method, progress, quick=quick, seed=seed)
        else:
            raise BankError(f"{bank.path} is read-only; copy it to a folder of your own to train it")
    return bank


def needs_training(bank: Bank) -> bool:
    """Whether `train` has anything to make."""
    return any(fitting.lacks_files(fitting.usable_part(bank, method), method) for method in METHODS.values())


def prepare(bank: Bank, method: MethodName | None = None, progress: Progress = no_progress) -> Bank:
    """The bank with its missing and outdated files made again and saved, for one method or for all.

    Entry points call this, and ask their questions of the bank that it returns. Questions never train or write.
    """
    for each in METHODS.values() if method is None else [method_named(method)]:
        bank = fitting.repaired(bank, each, progress)
    return bank
