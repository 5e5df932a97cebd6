"""Which label file belongs to which sound file."""

from collections.abc import Callable, Iterable
from pathlib import Path

from msid_core.conversations.labels import ADVICE_BY_SUFFIX, LABEL_SUFFIXES
from msid_core.errors import FileError
from msid_core.sound.folders import find_audio, is_hidden


def pair_with_labels(audio: Path, reference: Path, skipped: Callable[[str], None] | None = None) -> dict[Path, Path]:
    """Each sound file's label file. Either argument may be a folder; one RTTM may cover a whole folder of sound."""
    for path in (audio, reference):
        if not path.exists():
            raise FileError(f"{path} doesn't exist")
    if not reference.is_dir() and not audio.is_dir():
        return {audio: reference}
    sounds = find_audio(audio, skipped, expected=_is_label_file) if audio.is_dir() else [audio]
    labels = _by_stem(sorted(filter(_is_label_file, reference.rglob("*"))) if reference.is_dir() else [reference])
    is_for_all = reference.is_file() and reference.stem not in _by_stem(sounds)
    # Scoring part of a folder must not hand it the labels of a namesake in the rest.
    is_part = reference.resolve() in audio.resolve().parents
    namesakes = _by_stem(find_audio(reference) if is_part else sounds)

    pairs, reasons = {}, []
    for sound in sounds:
        found = [reference] if is_for_all else labels.get(sound.stem, [])
        if _in_several_folders(found) or _in_several_folders(namesakes.get(sound.stem, [])):
            mirrored = reference / sound.parent.relative_to(audio) if audio.is_dir() and not is_part else sound.parent
            found = [path for path in found if path.parent.resolve() in (mirrored.resolve(), sound.parent.resolve())]
        best = min(found, key=_preference, default=None)
        if best is None:
            reasons.append(f"{sound}: {reference} has no label file that is clearly its own")
        elif advice := ADVICE_BY_SUFFIX.get(best.suffix.lower()):
            reasons.append(f"{sound}: {best.name} is {advice}")
        else:
            pairs[sound] = best
    if not pairs:
        example = f" ({reasons[0]})" if reasons else ""
        raise FileError(f"No sound file in {audio} has a label file of the same stem in {reference}{example}")
    if skipped:
        for reason in reasons:
            skipped(reason)
    return pairs


def _by_stem(paths: Iterable[Path]) -> dict[str, list[Path]]:
    groups: dict[str, list[Path]] = {}
    for path in paths:
        groups.setdefault(path.stem, []).append(path)
    return groups


def _in_several_folders(paths: Iterable[Path]) -> bool:
    return len({path.parent for path in paths}) > 1


def _preference(path: Path) -> int:
    return (*LABEL_SUFFIXES, path.suffix.lower()).index(path.suffix.lower())


def _is_label_file(path: Path) -> bool:
    return path.suffix.lower() in LABEL_SUFFIXES and not is_hidden(path.name)
