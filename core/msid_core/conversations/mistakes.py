"""Mistakes in a bank's enrolment, each with a remedy that can be undone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints, runs
from msid_core.bank.bank import Bank, Speaker
from msid_core.bank.changes import cut_clips, merge_speakers, move_clip
from msid_core.bank.index import BankOrPath, as_bank
from msid_core.bank.store import OnChange
from msid_core.methods.refined.method import PROFILE
from msid_core.networks.encoder import EMBEDDING, FRAMES_PER_STEP, STEPS_PER_SECOND, encode, unit
from msid_core.parallel import Progress, map_in_background, no_progress
from msid_core.sound.channels import Band
from msid_core.sound.recording import Recording
from msid_core.timelines.clustering import sort_into_voices
from msid_core.timelines.pieces import Clusters, is_solo, piece_profiles, solo_pieces
from msid_core.timelines.spans import Span

# Cosines between profiles. `python -m training.fit_checks` measures them on held-out talkers.
SAME_PERSON = 0.83
WRONG_SPEAKER_LEAD = 0.15
TWO_VOICES = 0.43

_LEAST_CLIP_SECONDS = 2
"""Of solo speech, to judge a clip by."""
_LEAST_VOICE_SECONDS = 4
"""Of a second voice, to report it."""
_MOST_CLIPS = 40
_MOST_BLOCKS = 18
"""How much of one speaker is heard, which bounds the wait."""
_BLOCK_STEPS = 10 * STEPS_PER_SECOND
_SAMPLE_SECONDS = 5


@dataclass(frozen=True)
class Mistake:
    """Something in a bank that looks like a slip in enrolment.

    Attributes:
        kind: "same person" (under two names), "wrong speaker" (a clip of another member) or "two voices".
        speaker: Whose clips the remedy changes.
        message: A sentence for the user.
        remedy: What `fix` does, in a few words.
        sample: A clip, and a start and a stop in seconds, at which the mistake can be heard.
    """

    kind: Literal["same person", "wrong speaker", "two voices"]
    speaker: str
    message: str
    remedy: str
    sample: tuple[Path, float, float]
    _change: Callable[..., Bank] = field(repr=False, compare=False)

    def fix(self, *, on_change: OnChange = None) -> Bank:
        """Apply the remedy and return the bank as saved. `on_change` gets the `Change`, which `revert` undoes."""
        return self._change(on_change=on_change)


class Pieces(NamedTuple):
    """Pieces of solo speech of about a second, from some clips."""

    profiles: Floats
    """(pieces, EMBEDDING)."""
    spans: Floats
    """(pieces, 2) seconds within each one's clip."""
    clips: Ints
    """(pieces,): which clip each is from."""

    @property
    def seconds(self) -> Floats:
        return self.spans[:, 1] - self.spans[:, 0]

    @property
    def profile(self) -> Floats:
        """(EMBEDDING,) of all the pieces together."""
        return unit(self.seconds @ self.profiles)

    def where(self, chosen: np.ndarray) -> Pieces:
        return Pieces._make(rows[chosen] for rows in self)


def check_enrolment(bank: BankOrPath, names: Iterable[str] = (), progress: Progress = no_progress) -> list[Mistake]:
    """Look for one person under two names, a clip under the wrong name, and two voices in one person's clips.

    It listens to at most a few minutes of each speaker, and errs towards saying nothing.

    Args:
        bank: The enrolled speakers.
        names: Those to check, against the whole bank; by default everyone.
        progress: Called with the fraction done and the current step.

    Returns:
        At most one mistake for each speaker. Check again after a remedy, since the rest may be out of date.

    Example:
        >>> for mistake in check_enrolment(bank):
        ...     print(mistake.message, mistake.remedy)
    """
    bank = as_bank(bank)
    names = [names] if isinstance(names, str) else names
    checked = sorted({bank.index(name) for name in names}) or list(range(len(bank.speakers)))
    stored = [(PROFILE.read(speaker) or {}).get("profile") for speaker in bank.speakers]
    read = [index for index, profile in enumerate(stored) if index in checked or np.shape(profile) != (EMBEDDING,)]  # type: ignore[arg-type]
    pieces: dict[int, Pieces] = {}
    for found in map_in_background(lambda index: _sampled_pieces(bank, bank.speakers[index]), read):
        progress(len(pieces) / len(read), "Checking the enrolment")
        pieces[read[len(pieces)]] = found
    profiles = np.array([pieces[index].profile if index in pieces else each for index, each in enumerate(stored)])
    mistakes: dict[int, Mistake] = {}
    for index in checked:
        own = pieces[index]
        if mistake := _wrong_speaker(bank, index, own, profiles) or _two_voices(bank, bank.speakers[index], own):
            mistakes[index] = mistake
    # The later name goes, and a profile that mixes two voices says nothing about either.
    for index in reversed(checked):
        others = [other for other in range(len(profiles)) if other != index and other not in mistakes]
        twin = max(others, key=lambda other: float(profiles[other] @ profiles[index]), default=None)
        if index not in mistakes and twin is not None and profiles[twin] @ profiles[index] > SAME_PERSON:
            mistakes[index] = _same_person(bank, bank.speakers[index], bank.names[twin], pieces[index])
    return [mistakes[index] for index in sorted(mistakes)]


def pieces_of(clips: Iterable[tuple[int, Recording]], most_blocks: int | None = None) -> Pieces:
    """From numbered clips: all of each, or so many blocks of 10 s from all over it."""
    found = [Pieces(np.zeros((0, EMBEDDING), np.float32), np.zeros((0, 2)), np.zeros(0, int))]
    for number, clip in clips:
        frames = clip.frames()
        starts = range(0, len(frames.active) // FRAMES_PER_STEP, _BLOCK_STEPS)
        for start in starts[:: -(-len(starts) // most_blocks) if most_blocks else 1]:
            block = frames.cochleogram[start * FRAMES_PER_STEP : (start + _BLOCK_STEPS) * FRAMES_PER_STEP]
            encoding = encode(block, frames.band)
            steps = solo_pieces(is_solo(encoding.talkers))
            spans = (start + steps) / STEPS_PER_SECOND
            found.append(Pieces(piece_profiles(encoding, steps), spans, np.full(len(steps), number)))
    return Pieces._make(map(np.concatenate, zip(*found, strict=True)))


def clip_leads(pieces: Pieces, others: Floats) -> Iterator[tuple[float, int, int]]:
    """For each clip, by how much it is more like one of the (others, EMBEDDING) than like the speaker's other clips.

    Yields that lead, the clip, and the row of `others`.
    """
    for clip in np.unique(pieces.clips).tolist():
        own, rest = pieces.where(pieces.clips == clip), pieces.where(pieces.clips != clip)
        if min(own.seconds.sum(), rest.seconds.sum()) >= _LEAST_CLIP_SECONDS:
            likeness = others @ own.profile
            yield float(likeness.max() - own.profile @ rest.profile), clip, int(likeness.argmax())


def split_in_two(pieces: Pieces) -> tuple[Pieces, Pieces] | None:
    """The two most different voices that the pieces could be, the longer first. None if either would be too short."""
    singles = Clusters.of_profiles(pieces.profiles, pieces.seconds, Band())
    voices = [pieces.where(np.array(rows)) for rows in sort_into_voices(singles, 2)]
    voices.sort(key=lambda voice: -voice.seconds.sum())
    return (voices[0], voices[1]) if len(voices) == 2 and voices[1].seconds.sum() >= _LEAST_VOICE_SECONDS else None


def _sampled_pieces(bank: Bank, speaker: Speaker) -> Pieces:
    """The newest clips are the ones that haven't been checked before."""
    paths = list(enumerate(bank.audio_paths(speaker)))[-_MOST_CLIPS:]
    return pieces_of(((number, Recording.load(path)) for number, path in paths), max(1, _MOST_BLOCKS // len(paths)))


def _wrong_speaker(bank: Bank, index: int, pieces: Pieces, profiles: Floats) -> Mistake | None:
    speaker, others = bank.speakers[index], profiles * (np.arange(len(profiles)) != index)[:, None]
    lead, clip, other = max(clip_leads(pieces, others), default=(0.0, 0, index))
    if lead <= WRONG_SPEAKER_LEAD or other == index:
        return None
    name, owner = speaker.name, bank.names[other]
    return Mistake(
        "wrong speaker",
        name,
        f"Clip {clip + 1} of “{name}” sounds like “{owner}”.",
        f"Move it to {owner}",
        _sample(bank, speaker, pieces.where(pieces.clips == clip)),
        partial(move_clip, bank.path, name, speaker.audio_files[clip], owner),
    )


def _two_voices(bank: Bank, speaker: Speaker, pieces: Pieces) -> Mistake | None:
    voices = split_in_two(pieces)
    if voices is None or voices[0].profile @ voices[1].profile >= TWO_VOICES:
        return None
    sample = _sample(bank, speaker, voices[1])
    where = f"{sample[1]:.0f} s into clip {speaker.audio_files.index(sample[0].name) + 1}"
    return Mistake(
        "two voices",
        speaker.name,
        f"The clips of “{speaker.name}” seem to hold two voices. The one heard less is {where}.",
        "Cut that voice out",
        sample,
        partial(_cut_voice, bank, speaker, voices[1].profile - voices[0].profile),
    )


def _same_person(bank: Bank, speaker: Speaker, twin: str, pieces: Pieces) -> Mistake:
    return Mistake(
        "same person",
        speaker.name,
        f"“{speaker.name}” and “{twin}” sound like one person, who may then be heard as two.",
        f"Merge into {twin}",
        _sample(bank, speaker, pieces),
        partial(merge_speakers, bank.path, speaker.name, twin),
    )


def _sample(bank: Bank, speaker: Speaker, pieces: Pieces) -> tuple[Path, float, float]:
    """The longest run of pieces with no long gap, cut to a few seconds."""
    pieces = pieces.where(np.lexsort((pieces.spans[:, 0], pieces.clips)))
    breaks = (np.diff(pieces.clips) != 0) | (pieces.spans[1:, 0] - pieces.spans[:-1, 1] > 1)
    rows = max(np.split(np.arange(len(pieces.clips)), np.flatnonzero(breaks) + 1), key=len)
    start, stop = float(pieces.spans[rows[0], 0]), float(pieces.spans[rows[-1], 1])
    return bank.audio_paths(speaker)[pieces.clips[rows[0]]], start, min(stop, start + _SAMPLE_SECONDS)


def _cut_voice(bank: Bank, speaker: Speaker, towards_other: Floats, *, on_change: OnChange) -> Bank:
    """Listen to every clip whole, and cut wherever the nearest piece is more like the other voice."""
    cuts: dict[str, Sequence[Span]] = {}
    for path in bank.audio_paths(speaker):
        pieces = pieces_of([(0, Recording.load(path))])
        edges = [0.0, *((pieces.spans[:-1, 1] + pieces.spans[1:, 0]) / 2).tolist(), np.inf]
        if spans := [(edges[first], edges[last]) for first, last in runs(pieces.profiles @ towards_other > 0)]:
            cuts[path.name] = spans
    return cut_clips(bank.path, speaker.name, cuts, on_change=on_change)
