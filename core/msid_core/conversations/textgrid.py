"""Who speaks in a Praat TextGrid. A tier holds either the talkers' names or one talker's speech."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from msid_core.conversations.spelling import PAUSE, UNKNOWN_LABEL, WrittenLabels, checked_turn, names_like
from msid_core.errors import FileError, ParameterError
from msid_core.names import one_spelling
from msid_core.timelines.spans import Span, intersection, total, union
from msid_core.timelines.timeline import Turn

type Content = Literal["names", "speech"]

SETTINGS_TIER = "msid parameters"
"""The last tier of an export, by which it is recognised."""

# Praat reads only strings and free-standing numbers, which is what makes its long and short formats one.
_PRAAT_TOKEN = re.compile(r'"((?:[^"]|"")*)"|(?<![^\s=])(-?\d[\d.]*(?:[eE][-+]?\d+)?)(?!\S)|![^\n]*')
_WORDS = "words?|utt(erance)?s?|sentences?|phrases?|ipus?|text|transcript(ion)?s?|ortho(graphy)?"
_DETAILS = (
    "phon(e|eme)?s?|syl(lable)?s?|segments?|tones?|pos|gloss(es)?|translations?|silences|comments?|notes?|events?"
    "|noises?|music|laughter|overlaps?|style|topics?|default"
)
_TITLE_OF_NAMES = re.compile(r"(speaker|talker|spk)s?([ _-]?(id|name|label|turn)s?)?|who|turns?|diari[sz]ation", re.I)
_TITLE_OF_NOBODY = re.compile(rf"msid .*|words?|{_DETAILS}", re.IGNORECASE)
_TITLE_OF_TRANSCRIPT = re.compile(_WORDS, re.IGNORECASE)
_TITLES_OF_A_LAYER = [
    re.compile(rf"(?P<owner>.+?)[ _.:/(\[-]+(?P<layer>{_WORDS}|{_DETAILS})[)\]]?", re.IGNORECASE),
    re.compile(rf"(?P<layer>{_WORDS}|{_DETAILS}) ?[_.:/-] ?(?P<owner>.+)", re.IGNORECASE),
    re.compile(r"(?P<layer>\w+)@(?P<owner>.+)"),  # ELAN's convention.
]
# A full stop after a short capitalised word is an abbreviation, as in "Bob Jr.".
_SENTENCE_END = re.compile(r"(\w{4}|\b[a-z]+)\.$|\w[?!…,]$|\.\.\.|[。？！，、]")  # noqa: RUF001
_MOST_WORDS_IN_A_NAME = 3
_MOST_LOWER_CASE_NAMES = 20  # More different words than this are a vocabulary.
_SENTENCE_SHARE = 1 / 3  # Of a transcript's intervals, at least. The rest may be "yes" and "mm".
_NEARLY_ALL = 0.9  # Of a tier's time.


class UnclearTiers(FileError):
    """A TextGrid doesn't make clear who speaks, so `tier` has to say.

    Attributes:
        cause: What is unclear, in a sentence.
        tiers: The first few texts of each tier that can be chosen, by its name.
    """

    def __init__(self, cause: str, tiers: dict[str, list[str]]) -> None:
        super().__init__(cause, tiers)
        self.cause, self.tiers = cause, tiers

    def __str__(self) -> str:
        return (
            f"{self.cause}. Choose from {_listed(self.tiers)} with --tier (in Python, `tier`): the one tier that holds "
            "the names, or each tier that is one talker. Write NAME=names or NAME=speech to say what a tier holds"
        )


@dataclass(frozen=True)
class _Tier:
    name: str
    seconds: float
    intervals: list[Turn]
    """Those with any text, which stands as their speaker."""

    @cached_property
    def spoken(self) -> list[Turn]:
        return [turn for turn in self.intervals if turn.label == self.name or not PAUSE.fullmatch(turn.label)]

    @cached_property
    def texts(self) -> Counter[str]:
        return Counter(turn.label for turn in self.spoken)

    @cached_property
    def spans(self) -> list[Span]:
        return union((turn.start, turn.stop) for turn in self.spoken)


def is_textgrid(text: str) -> bool:
    return bool(re.search(r'^\s*((File type\s*=\s*)?"?oo(Text|Binary)File|Object class\s*=)', text[:200], re.MULTILINE))


def read_textgrid(text: str, names: Collection[str], chosen: Sequence[str]) -> WrittenLabels:
    """`chosen` are the only tiers to use, each as NAME, NAME=names or NAME=speech. Without any, the content decides."""
    if text.lstrip().startswith("ooBinaryFile"):
        raise ParameterError("it is a binary TextGrid; in Praat, choose Save ▸ Save as text file")
    try:
        tiers = list(_tiers(text))
    except ParameterError:
        raise
    except (IndexError, ValueError) as error:
        raise ParameterError(f"the TextGrid is damaged or cut short ({error})") from error
    is_export = any(tier.name.startswith(SETTINGS_TIER) and tier.name not in tier.texts for tier in tiers)
    declared = {tier.name for tier in tiers if is_export and tier.name in tier.texts}
    grid = _Grid([tier for tier in tiers if tier.intervals], {*names, *declared})
    turns = grid.turns_as_chosen(chosen) if chosen else grid.turns()
    # A tier called "SP" that was chosen, or that holds sentences, marks no pauses.
    titled_as_pauses = (tier for tier in tiers if PAUSE.fullmatch(tier.name))
    declared |= {tier.name for tier in titled_as_pauses if chosen or any(map(_is_sentence, tier.texts))}
    return WrittenLabels(turns, {name for name in declared if not UNKNOWN_LABEL.fullmatch(name)})


def tier_examples(text: str) -> dict[str, list[str]]:
    """The first few texts of each tier that can be chosen, in a TextGrid that is known to be whole."""
    return _examples(_tiers(text))


def _examples(tiers: Iterable[_Tier]) -> dict[str, list[str]]:
    return {tier.name: list(tier.texts)[:3] for tier in tiers if tier.intervals and tier.name != SETTINGS_TIER}


@dataclass(frozen=True)
class _Grid:
    tiers: list[_Tier]
    people: Collection[str]
    """The names that are known to be people's."""

    def turns_as_chosen(self, chosen: Sequence[str]) -> list[Turn]:
        turns = []
        for choice in chosen:
            title, content = self._parse_choice(choice)
            for tier in (tier for tier in self.tiers if tier.name == title):
                found = content or self._content(tier)
                if found is None and len(chosen) == 1:
                    found = "names" if _reads_as_names(tier) or _repeats(tier) else "speech"
                turns += tier.intervals if found == "names" else _as_talker(self._owner(tier)[0], tier)
        return turns

    def turns(self) -> list[Turn]:
        tiers = [tier for tier in self.tiers if self._may_say_who(tier)]
        if of_names := [tier for tier in tiers if self._content(tier) == "names"]:
            return [turn for tier in of_names for turn in tier.intervals]
        undecided = [tier for tier in tiers if self._content(tier) is None]
        if of_names := [tier for tier in undecided if len(tiers) == 1 or _TITLE_OF_NAMES.fullmatch(tier.name)]:
            self._check_names(of_names, tiers)
            return [turn for tier in of_names for turn in tier.intervals]
        talkers = self._by_talker(tiers)
        self._check_talkers(talkers)
        turns = [turn for name, own in talkers.items() for tier in own for turn in _as_talker(name, tier)]
        if not turns and any(tier.spoken and not tier.name.startswith("msid ") for tier in self.tiers):
            raise self._unclear("no tier is named like a talker or holds names")
        return turns

    def _parse_choice(self, choice: str) -> tuple[str, Content | None]:
        titles = {tier.name for tier in self.tiers}
        readings: dict[str, Content | None] = {"": None, "=names": "names", "=speech": "speech"}
        for ending, content in readings.items():
            if choice.endswith(ending) and len(found := names_like(choice.removesuffix(ending), titles)) == 1:
                return found[0], content
        raise self._unclear(f"it has no tier “{choice}” with text in it")

    def _is_person(self, tier: _Tier) -> bool:
        """Whether the bank or the export vouches for the title. A member "Word" doesn't own an aligner's "word"."""
        if tier.name in self.people:
            return True
        is_technical = _TITLE_OF_NOBODY.fullmatch(tier.name) and tier.name not in tier.texts
        return bool(names_like(tier.name, self.people)) and not is_technical

    def _owner(self, tier: _Tier) -> tuple[str, str]:
        """Whose tier it is, and which layer of their speech: ("Ann", "words") for "Ann - words"."""
        if not self._is_person(tier):
            for pattern in _TITLES_OF_A_LAYER:
                if found := pattern.fullmatch(tier.name):
                    return found["owner"], found["layer"]
        return tier.name, ""

    def _may_say_who(self, tier: _Tier) -> bool:
        if self._is_person(tier):
            return True
        is_detail = _TITLE_OF_NOBODY.fullmatch(tier.name) or re.fullmatch(_DETAILS, self._owner(tier)[1], re.IGNORECASE)
        return not is_detail and bool(tier.spoken or self._content(tier) == "names")

    def _content(self, tier: _Tier) -> Content | None:
        """What the tier holds, or None if its texts are too brief to tell."""
        known = {text for text in {turn.label for turn in tier.intervals} if names_like(text, self.people)}
        names_people = 2 * len(known) > len(known | tier.texts.keys())
        if set(tier.texts) == {tier.name}:
            return "speech"
        if self._is_person(tier) and not (names_people and _TITLE_OF_NAMES.fullmatch(tier.name)):
            return "speech"
        if names_people and (known & tier.texts.keys() or known & set(self.people)):
            return "names"
        unknown = {text: count for text, count in tier.texts.items() if text not in known}
        sentences = sum(count for text, count in unknown.items() if _is_sentence(text))
        is_vocabulary = sum(map(_is_plain_word, unknown)) > _MOST_LOWER_CASE_NAMES
        return "speech" if is_vocabulary or sentences >= _SENTENCE_SHARE * tier.texts.total() else None

    def _check_names(self, of_names: list[_Tier], tiers: list[_Tier]) -> None:
        named = union(span for tier in of_names for span in tier.spans)
        for tier in tiers:
            if tier in of_names and not _reads_as_names(tier):
                raise self._unclear(f"the texts of the tier “{tier.name}” could be names, or what one person says")
            if _share_within(tier.spans, named) < 0.5:
                raise self._unclear(
                    f"the tier “{of_names[0].name}” seems to hold names, but names nobody where “{tier.name}” has text"
                )

    def _by_talker(self, tiers: Iterable[_Tier]) -> dict[str, list[_Tier]]:
        """Each talker's own tier or, if they have none, their layers."""
        layers: dict[str, list[_Tier]] = {}
        for tier in tiers:
            layers.setdefault(self._owner(tier)[0], []).append(tier)
        return {name: [tier for tier in own if tier.name == name] or own for name, own in layers.items()}

    def _check_talkers(self, talkers: dict[str, list[_Tier]]) -> None:
        """A tier that describes other tiers' speech is no talker."""
        spans = {name: union(span for tier in own for span in tier.spans) for name, own in talkers.items()}
        for name, (tier, *_) in talkers.items():
            if self._is_person(tier) or names_like(name, self.people):
                continue
            others = [other for other in talkers if other != name]
            theirs = union(span for other in others for span in spans[other])
            covered = [other for other in others if _share_within(spans[other], spans[name]) > _NEARLY_ALL]
            is_inside = _share_within(spans[name], theirs) > _NEARLY_ALL
            if set(tier.texts) == {name} and not (covered and name.islower()):
                continue
            if is_inside and len(covered) == 1:
                raise self._unclear(f"the tiers “{name}” and “{covered[0]}” mark the same times")
            if covered and (len(covered) == len(others) > 1 or total(spans[name]) > _NEARLY_ALL * tier.seconds):
                raise self._unclear(f"the tier “{name}” spans the speech of {_listed(covered)}, so may be no talker")
            is_named_after = any(re.match(rf"{re.escape(other)}[_.:/-]\D", name) for other in others)
            is_odd_one = is_inside and name.islower() and not any(other.islower() for other in others)
            if is_named_after or is_odd_one or _TITLE_OF_TRANSCRIPT.fullmatch(name):
                raise self._unclear(f"the tier “{name}” may describe speech and be no talker")

    def _unclear(self, cause: str) -> UnclearTiers:
        return UnclearTiers(cause, _examples(self.tiers))


def _as_talker(name: str, tier: _Tier) -> list[Turn]:
    return [replace(turn, speaker=name) for turn in tier.spoken]


def _is_sentence(text: str) -> bool:
    words = text.split()
    # "Maria de la Cruz" is long, but begins and ends as a name does.
    is_capitalised = words[0].istitle() and words[-1].istitle() and 2 * sum(map(str.istitle, words)) >= len(words)
    return bool(_SENTENCE_END.search(text)) or (len(words) > _MOST_WORDS_IN_A_NAME and not is_capitalised)


def _is_plain_word(text: str) -> bool:
    """Whether it ends in a word without a capital, a digit or an underscore, as few names do."""
    return text.split()[-1].islower() and not re.search(r"[\d_]", text)


def _repeats(tier: _Tier) -> bool:
    return 2 * len(tier.texts) <= tier.texts.total()


def _reads_as_names(tier: _Tier) -> bool:
    """People speak more than once, so mostly plain words that each come once are more likely speech."""
    once = [text for text, count in tier.texts.items() if count == 1 and _is_plain_word(text)]
    words = sum(len(text.split()) for text in once)
    is_wordy = 2 * len(once) > tier.texts.total() and words > _MOST_WORDS_IN_A_NAME
    return not is_wordy and not any(map(_is_sentence, tier.texts))


def _share_within(spans: list[Span], others: list[Span]) -> float:
    return total(intersection(spans, others)) / total(spans) if total(spans) else 0.0


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


def _tiers(text: str) -> Iterator[_Tier]:
    found = (token for token in _PRAAT_TOKEN.finditer(text) if token.lastindex)
    tokens = [token[2] or token[1].replace('""', '"') for token in found]
    at = 5  # After the file's type, its class, its start and end, and the number of tiers.
    for _ in range(int(tokens[at - 1]) if len(tokens) >= at else 0):
        kind, name, count = tokens[at], one_spelling(tokens[at + 1]), int(tokens[at + 4])
        seconds = float(tokens[at + 3]) - float(tokens[at + 2])
        first = at + 5
        at = first + count * (3 if kind == "IntervalTier" else 2)
        if kind == "IntervalTier":
            rows = [(tokens[row + 2], float(tokens[row]), float(tokens[row + 1])) for row in range(first, at, 3)]
            yield _Tier(name, seconds, [checked_turn(*row, f"tier “{name}”") for row in rows if row[0].strip()])
