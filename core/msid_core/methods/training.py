"""Getting a bank ready for every method."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import Source, add_speech, find_voices
from msid_core.bank.index import BankOrPath, as_bank
from msid_core.bank.store import OnChange, open_bank
from msid_core.checks import as_count, as_path, check_callable
from msid_core.errors import BankError, MethodError
from msid_core.methods import fitting
from msid_core.methods.interface import Method
from msid_core.methods.table import METHODS, is_users_own, method_named, running
from msid_core.parallel import Progress, no_progress, part_of
from msid_core.parameters import MethodName, Parameters

_GMM_SHARE_OF_TIME = 0.1


def enrol(
    folder: str | Path,
    bank: BankOrPath,
    *,
    method: MethodName = Parameters.method,
    components: int | None = None,
    variance_floor: float | None = None,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
    on_change: OnChange = None,
) -> Bank:
    """Add each subfolder of `folder` to a bank as a speaker, and train the bank.

    Speakers already in the bank stay, and one of the same name gains the recordings that it lacks.

    Args:
        folder: Holds a subfolder for each speaker, with their recordings at any depth.
        bank: The bank's folder, which is made if it is new.
        method: The method to train. "paper" needs only the GMMs, which is much quicker.
        components: The number of Gaussians in each speaker's GMM: by default the bank's own, or 256 for a new bank.
            The bank records it, and a change trains the GMMs of those already in it again.
        variance_floor: Their least variance in dB², 4 for a new bank. It is recorded in the same way.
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
    check_callable("skipped", skipped)
    voices = find_voices(as_path("folder", folder), as_path("bank", bank), skipped)
    return enrol_voices(
        voices,
        bank,
        method=method,
        components=components,
        variance_floor=variance_floor,
        progress=progress,
        skipped=skipped,
        on_change=on_change,
    )


def enrol_voices(
    voices: Mapping[str, Sequence[Source]],
    bank: BankOrPath,
    *,
    method: MethodName,
    components: int | None = None,
    variance_floor: float | None = None,
    progress: Progress = no_progress,
    skipped: Callable[[str], None] | None = None,
    on_change: OnChange = None,
) -> Bank:
    """`add_speech`, and then `train` if the method needs more than the GMMs."""
    trains = method_named(method).has_training
    check_callable("progress", progress)
    share = _GMM_SHARE_OF_TIME if trains else 1.0
    enrolled = add_speech(
        bank,
        voices,
        components=components,
        variance_floor=variance_floor,
        progress=part_of(progress, 0, share),
        skipped=skipped,
        on_change=on_change,
    )
    return train(bank, method=method, progress=part_of(progress, share, 1)) if trains else enrolled


def train(
    path: BankOrPath,
    *,
    method: MethodName | None = None,
    progress: Progress = no_progress,
    seed: int = 0,
    quick: bool = False,
) -> Bank:
    """Make, from the bank's own clips, whatever its methods lack. A bank that is up to date is left alone.

    Args:
        path: The bank's folder. If it is read-only and was once trained, the files go to the user's cache.
        method: Train only this method. Without it, a user's own method that fails is logged and passed over.
        progress: Called with the fraction done and the current step.
        seed: The same seed and clips give the same result.
        quick: Make only each speaker's own files, and leave the longer training of the whole bank for later.

    Returns:
        The trained bank.

    Raises:
        BankError: The bank can't be saved, or its clips changed meanwhile.
    """
    check_callable("progress", progress)
    seed = as_count("seed", seed)

    def trained(bank: Bank, method: Method) -> Bank:
        usable = fitting.usable_part(bank, method)
        if not fitting.lacks_files(usable, method, quick=quick):
            return bank
        if fitting.is_writable(bank):
            return fitting.save(fitting.fit(usable, method, progress, quick=quick, seed=seed), method)
        if fitting.was_fitted(bank, method) or is_users_own(method):
            return fitting.fit_and_keep(usable, method, progress, quick=quick, seed=seed)
        raise BankError(f"{bank.path} is read-only; copy it to a folder of your own to train it")

    return _for_each_method(open_bank(path), method, trained)


def needs_training(bank: Bank) -> bool:
    """Whether `train` has anything to make."""
    return any(fitting.lacks_files(fitting.usable_part(bank, method), method) for method in METHODS.values())


def prepare(bank: BankOrPath, method: MethodName | None = None, progress: Progress = no_progress) -> Bank:
    """The bank with its missing and outdated files made again and saved, for one method or for all.

    Entry points call this, and ask their questions of the bank that it returns. Questions never train or write.
    A user's own method that is asked for by name is trained from scratch, since `enrol` may not have known it.
    """
    check_callable("progress", progress)

    def repaired(bank: Bank, each: Method) -> Bank:
        return fitting.repaired(bank, each, progress, from_scratch=method is not None and is_users_own(each))

    return _for_each_method(as_bank(bank), method, repaired)


def _for_each_method(bank: Bank, asked: MethodName | None, step: Callable[[Bank, Method], Bank]) -> Bank:
    """Take the bank through a step for one method, or for all. One that wasn't asked for can't stop the others."""
    for method in METHODS.values() if asked is None else [method_named(asked)]:
        try:
            with running(method):
                bank = step(bank, method)
        except MethodError as error:
            if asked is not None:
                raise
            logging.getLogger("msid").warning(error)
    return bank
