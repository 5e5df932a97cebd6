"""Making a method's derived files from a bank's clips, and saving them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from msid_core.bank.bank import Arrays, Bank, Derived, Speaker
from msid_core.bank.cache import keep_in_cache
from msid_core.bank.clips import LazyRecordings
from msid_core.bank.enrolment import digest
from msid_core.bank.model_files import arrays_bytes, as_stored, cache_path, read_arrays
from msid_core.bank.store import editing, new_file_name
from msid_core.errors import AudioError, BankError, FileError
from msid_core.files import can_write_in
from msid_core.methods.interface import Method, Recipe
from msid_core.parallel import Progress, map_in_background, part_of

_SPEAKERS_SHARE_OF_TIME = 0.1


def is_writable(bank: Bank) -> bool:
    return not bank.synthetic and can_write_in(bank.path)


def was_fitted(bank: Bank, method: Method) -> bool:
    """Whether the bank's index names any file of this method."""
    return any(each.method == method.name for each in bank.all_derived)


def lacks_files(bank: Bank, method: Method, *, quick: bool = False) -> bool:
    """Whether `fit` has anything to make."""
    shared = () if quick or not bank.speakers else method.bank_recipes
    own = (recipe.read(speaker) for recipe in method.speaker_recipes for speaker in bank.speakers)
    return None in (*own, *(recipe.read(bank) for recipe in shared))


def usable_part(bank: Bank, method: Method) -> Bank:
    """The bank with this method's missing, damaged and outdated files forgotten. The same bank if it has none."""
    versions = {recipe.kind: recipe.version for recipe in (*method.speaker_recipes, *method.bank_recipes)}
    current = _keeping(bank, method, lambda each: each.arrays is not None and versions.get(each.kind) == each.version)
    if not was_fitted(current, method):
        return current
    try:
        method.load(current)
    except Exception as error:
        # Any other fault isn't the files'. It is raised again when the method is asked for an answer.
        return _keeping(bank, method, lambda each: False) if isinstance(error, ValueError) else current
    return current


def repaired(bank: Bank, method: Method, progress: Progress, *, from_scratch: bool = False) -> Bank:
    """The bank with this method's files made again where needed. One that was never fitted needs `from_scratch`."""

    def repair() -> Bank | None:
        usable = usable_part(bank, method)
        quick = not (from_scratch or any(each.method == method.name for each in bank.derived))
        if not ((from_scratch or was_fitted(bank, method)) and lacks_files(usable, method, quick=quick)):
            return None if usable is bank else usable
        try:
            return fit_and_keep(usable, method, progress, quick=quick)
        except AudioError:
            return usable

    return bank.remember(("repaired", method, from_scratch), repair) or bank


def fit_and_keep(bank: Bank, method: Method, progress: Progress, *, quick: bool, seed: int = 0) -> Bank:
    """`fit`, then save in the bank, or in the user's cache if the bank can't take the files."""
    fitted = fit(bank, method, progress, quick=quick, seed=seed)
    if is_writable(bank):
        try:
            saved = save(fitted, method)
        except BankError, FileError:
            pass
        else:
            return saved if (saved.names, saved.clip_files) == (bank.names, bank.clip_files) else fitted
    _cache(fitted.derived, method, fitted.clip_files, [p for s in fitted.speakers for p in fitted.audio_paths(s)])
    for speaker in fitted.speakers:
        _cache(speaker.derived, method, speaker.audio_files, fitted.audio_paths(speaker))
    return fitted


def fit(bank: Bank, method: Method, progress: Progress, *, quick: bool, seed: int = 0) -> Bank:
    """The bank, in memory, with the files that it lacks: each speaker's, then the bank's own unless `quick`."""

    def with_own_files(speaker: Speaker) -> Speaker:
        clips = LazyRecordings(bank.audio_paths(speaker))
        for recipe in method.speaker_recipes:
            if recipe.read(speaker) is None:
                made = _make(recipe, speaker.audio_files, partial(recipe.fit, clips))
                speaker = replace(speaker, derived=(*speaker.derived, made))
        return speaker

    shared = [] if quick else [recipe for recipe in method.bank_recipes if recipe.read(bank) is None]
    begun = (_SPEAKERS_SHARE_OF_TIME if shared else 1.0) * bool(method.speaker_recipes)
    speakers: list[Speaker] = []
    for speaker in map_in_background(with_own_files, bank.speakers):
        progress(begun * len(speakers) / len(bank.speakers), f"Preparing the {method.name} method")
        speakers.append(speaker)
    fitted, each = replace(bank, speakers=tuple(speakers)), (1 - begun) / max(1, len(shared))
    for done, recipe in enumerate(shared):
        part = part_of(progress, begun + done * each, begun + (done + 1) * each)
        made = _make(recipe, bank.clip_files, partial(recipe.fit, fitted, part, seed))
        fitted = replace(fitted, derived=(*fitted.derived, made))
    return fitted


def save(fitted: Bank, method: Method) -> Bank:
    """Put this method's files into the bank on disk, in place of its earlier ones, wherever the clips still match."""

    def updated(old: tuple[Derived, ...], new: tuple[Derived, ...]) -> tuple[Derived, ...]:
        return (*(each for each in old if each.method != method.name), *(e for e in new if e.method == method.name))

    def with_files(now: Bank) -> Bank:
        own = {speaker.audio_files: speaker.derived for speaker in fitted.speakers}
        speakers = [replace(s, derived=updated(s.derived, own.get(s.audio_files, s.derived))) for s in now.speakers]
        has_shared = any(each.method == method.name for each in fitted.derived)
        if has_shared and now.clip_files != fitted.clip_files:
            raise BankError(f"{now.path} changed while the {method.name} method was training; train it again")
        derived = updated(now.derived, fitted.derived) if has_shared else now.derived
        return replace(now, speakers=tuple(speakers), derived=derived)

    with editing(fitted.path) as edit:
        for each in fitted.all_derived:
            if each.method == method.name and each.arrays is not None and not (fitted.path / each.file).exists():
                edit.add_file(each.file, arrays_bytes(each.arrays))
        return edit.commit(with_files)


def _make(recipe: Recipe, clips: object, make: Callable[[], Arrays]) -> Derived:
    arrays = read_arrays(_cached(recipe, clips)) or as_stored(make())
    return Derived(recipe.method, recipe.kind, recipe.version, new_file_name(recipe.method, ".npz"), arrays)


def _cache(derived: tuple[Derived, ...], method: Method, clips: object, clip_paths: list[Path]) -> None:
    for each in derived:
        if each.method == method.name and each.arrays is not None:
            keep_in_cache(_cached(each, clips).name, arrays_bytes(each.arrays), clip_paths)


def _cached(file: Recipe | Derived, clips: object) -> Path:
    return cache_path(f"{file.method}-{digest(repr((file.kind, file.version, clips)).encode())}.npz")


def _keeping(bank: Bank, method: Method, keep: Callable[[Derived], bool]) -> Bank:
    def kept(derived: tuple[Derived, ...]) -> tuple[Derived, ...]:
        return tuple(each for each in derived if each.method != method.name or keep(each))

    speakers = tuple(replace(speaker, derived=kept(speaker.derived)) for speaker in bank.speakers)
    smaller = replace(bank, speakers=speakers, derived=kept(bank.derived))
    return bank if len(smaller.all_derived) == len(bank.all_derived) else smaller
