"""The one place where a method's verdict and a timeline become an answer. Everything else only reads answers.

What is asked about           Who is there                     The turns
a clip, or one mixture        the method's verdict             found among those talkers
a conversation                whoever has turns                as found
part of a conversation        whoever has turns in that part   the conversation's
the present moment of a       whoever has a turn now, unless   the stream's
  stream                      two go on talking at once
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any, overload

import numpy as np

from msid_core.answers.answer import Answer, LazyTimeline, is_one_mixture
from msid_core.answers.attribution import attribute
from msid_core.answers.judgement import NO_SPEECH, Pair, PairScore, StageTwo, best_first
from msid_core.answers.results import Identification, StageOne
from msid_core.bank.bank import Bank
from msid_core.methods.stages import composite_scores, follows_timeline, pairs_on_scale_of, stage_two
from msid_core.methods.table import untrained_note
from msid_core.methods.turns import turns_among
from msid_core.networks.encoder import STEPS_PER_SECOND
from msid_core.parameters import Parameters
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.timelines.steps import is_mostly_overlap
from msid_core.timelines.summary import TOGETHER_SHARE, Summary, heard_among, summarise
from msid_core.timelines.timeline import SHORTEST_EDIT_SECONDS, Timeline, Turn

_CONVERSATION_PAIRS = 4
"""Composing a pair over a minute of speech is slow, so a conversation gets few."""
_NOW_SECONDS = 0.1
"""Whoever talks in this much of a stream's latest speech is speaking now."""
_HELD_SECONDS = 1.0
"""A stream's answer holds through pauses this long."""
_LATELY_STEPS = 15
"""Over these last steps of 40 ms, overlap must last for a stream to count as a mixture."""


@overload
def make_answer(bank: Bank, first: None, found: Timeline) -> Answer: ...
@overload
def make_answer(
    bank: Bank,
    first: StageOne,
    found: Timeline | None,
    *,
    conversation: Timeline | None = None,
    stream: Timeline | None = None,
    full: StageTwo | None = None,
) -> Identification: ...
def make_answer(
    bank: Bank,
    first: StageOne | None,
    found: Timeline | None,
    *,
    conversation: Timeline | None = None,
    stream: Timeline | None = None,
    full: StageTwo | None = None,
) -> Answer:
    """Decide who is there, and bring the turns and the pairs into line with that.

    Args:
        bank: The enrolled speakers.
        first: Stage one, unless the sound is too long to have it.
        found: The turns found in this sound by itself, unless it is too short to have any.
        conversation: If the sound is part of a conversation, the conversation's turns in that part.
        stream: If the sound is the newest window of a stream, the stream's turns so far.
        full: Stage two by the full composition, in place of the method's own.
    """
    if first is None:
        assert found is not None
        return _from_turns_alone(found)
    if found is not None and _turns_decide(bank, first, found):
        alone = _from_turns(bank, first, found)
    else:
        alone = _from_verdict(bank, first, found, full)
    if conversation is not None:
        return _overruled_by(bank, alone, _without_slivers(conversation))
    if stream is not None:
        return _for_the_present(bank, alone, stream)
    return alone


def _turns_decide(bank: Bank, first: StageOne, found: Timeline) -> bool:
    if not len(first.evidence) or is_one_mixture(found):
        return False
    # No method can name more than two people by itself.
    if len(found.talk_seconds) > 2:
        return True
    return follows_timeline(bank, first.parameters) and not is_mostly_overlap(first.stretch.encoding())


def _from_turns_alone(turns: Timeline) -> Answer:
    parameters = turns.parameters or Parameters()
    return Answer(
        parameters=parameters,
        method=turns.method or parameters.method,
        summary=summarise(turns),
        note=turns.note,
        lazy_timeline=LazyTimeline(turns),
    )


def _from_verdict(bank: Bank, first: StageOne, found: Timeline | None, full: StageTwo | None) -> Identification:
    pairs, judgement = (full or stage_two(bank, first)) if len(first.evidence) else ([], NO_SPEECH)
    if judgement.verdict == "no speech":
        pairs = []
    best_guess = [first.names[member] for member in pairs[0].members] if pairs else []
    summary = Summary(
        heard=heard_among(best_guess, judgement.verdict),
        stranger=judgement.verdict in ("partial", "unknown"),
        confidence=judgement.confidence,
        together=judgement.together,
    )
    note = _note(first, found)
    return Identification(
        **_fields_of(first),
        summary=summary,
        note=note,
        lazy_timeline=LazyTimeline(partial(turns_among, bank, first, summary, note)),
        pairs=pairs,
        level_difference_db=judgement.level_difference_db,
        full=full is not None,
    )


def _from_turns(bank: Bank, first: StageOne, found: Timeline) -> Identification:
    """The pairs are scored by their composite likelihood alone: a method's own scores are made for clips."""
    summary = summarise(found)
    if summary.verdict == "no speech":
        pairs = []
    elif follows_timeline(bank, first.parameters):
        pairs = composite_scores(first, _pairs_of_talkers(first, summary))
    else:
        pairs = stage_two(bank, first)[0]
        if not pairs or not set(first.names_of(pairs[0])) <= set(summary.heard):
            pairs = [*composite_scores(first, [_leading_pair(first, summary)]), *pairs]
    pairs, better_fits = _led_by_the_first(pairs)
    return Identification(
        **_fields_of(first),
        summary=summary,
        note=_note(first, found),
        lazy_timeline=LazyTimeline(found if first.parameters.overlap else found.without_overlap()),
        pairs=pairs,
        better_fits=better_fits,
        level_difference_db=_level_difference_db(first, summary, pairs),
        composite_only=True,
    )


def _overruled_by(bank: Bank, alone: Identification, turns: Timeline) -> Identification:
    """The answer for a stretch whose turns are settled. What the stretch alone suggests becomes a second opinion."""
    summary = summarise(turns)
    answer = replace(alone, summary=summary, lazy_timeline=LazyTimeline(turns))
    if summary.has_talkers_of(alone.summary):
        return answer
    pairs = []
    if summary.verdict != "no speech" and len(alone.evidence):
        pairs = [*pairs_on_scale_of(bank, alone, [_leading_pair(alone, summary)]), *alone.scored_pairs]
    pairs, better_fits = _led_by_the_first(pairs)
    return replace(
        answer,
        pairs=pairs,
        better_fits=better_fits,
        level_difference_db=_level_difference_db(alone, summary, pairs),
        second_opinion=alone.summary,
    )


def _for_the_present(bank: Bank, window: Identification, stream: Timeline) -> Identification:
    """Who is speaking now. It holds through short pauses."""
    now = (window.frames.start + len(window.frames.active) + 1) / FRAMES_PER_SECOND
    latest = max((turn.stop for turn in stream), default=0)
    speaking = stream.crop(latest - _NOW_SECONDS, latest if now - latest < _HELD_SECONDS else 0)
    if not (speaking and _verdict_beats_turns(window, speaking)):
        return _overruled_by(bank, window, speaking)
    if not window.summary.has_talkers_of(summarise(speaking)):
        start = max(0, latest - _LATELY_STEPS / STEPS_PER_SECOND)
        turns = [Turn(name, start, latest, window.confidence) for name in window.heard]
        if window.summary.stranger:
            closest = window.speakers[-1]
            turns.append(Turn(None, start, latest, window.confidence, voice=1, closest=closest))
        speaking = replace(speaking, turns=turns)
    return replace(window, lazy_timeline=LazyTimeline(speaking))


def _verdict_beats_turns(window: Identification, speaking: Timeline) -> bool:
    """As in a file, two people who go on talking at once are the method's to name. So is a voice too new to place."""
    _, solo, overlap = np.exp(window.stretch.encoding().talkers[-_LATELY_STEPS:]).sum(axis=0)
    is_mixture = window.summary.together is not False and overlap > TOGETHER_SHARE * (solo + overlap)
    if is_mixture and window.verdict in ("two", "partial"):
        return True
    return not speaking.talk_seconds and window.verdict == "one"


def _without_slivers(turns: Timeline) -> Timeline:
    """Cropping at a turn's edge can leave a rounding error's worth of its neighbour."""
    return replace(turns, turns=[turn for turn in turns if turn.seconds > SHORTEST_EDIT_SECONDS / 2])


def _members(first: StageOne, summary: Summary) -> list[int]:
    """A turn that was corrected by hand may name someone who isn't in the bank."""
    return [first.names.index(name) for name in summary.heard if name in first.names]


def _leading_pair(first: StageOne, summary: Summary) -> Pair:
    """The two who talk longest, one talker twice, or the closest member twice if no member talks."""
    members = _members(first, summary)[:2] or first.ranking.candidates[:1]
    return members[0], members[-1]


def _pairs_of_talkers(first: StageOne, summary: Summary) -> list[Pair]:
    """The leading pair, then its first member with themselves, the other talkers and the best candidates."""
    leading = _leading_pair(first, summary)
    partners = list(dict.fromkeys([*_members(first, summary), *first.ranking.candidates]))[:_CONVERSATION_PAIRS]
    return [leading, *((leading[0], partner) for partner in partners)]


def _led_by_the_first(pairs: Sequence[PairScore]) -> tuple[list[PairScore], list[PairScore]]:
    """The first pair with those that it beats, and apart from them those that beat it. Each is best first."""
    if not pairs:
        return [], []
    leading = pairs[0]
    others = {frozenset(pair.members): pair for pair in pairs if set(pair.members) != set(leading.members)}
    ranked = best_first(others.values())
    beaten = [pair for pair in ranked if pair.score <= leading.score]
    return [leading, *beaten], [pair for pair in ranked if pair.score > leading.score]


def _level_difference_db(first: StageOne, summary: Summary, pairs: Sequence[PairScore]) -> float | None:
    if summary.verdict != "two" or not pairs or len(set(pairs[0].members)) < 2:
        return None
    return attribute(first.evidence, pairs[0].members).level_difference_db


def _note(first: StageOne, found: Timeline | None) -> str | None:
    if first.method != first.parameters.method:
        return untrained_note(first.parameters.method)
    return None if found is None else found.note


def _fields_of(first: StageOne) -> dict[str, Any]:
    return {each.name: getattr(first, each.name) for each in fields(StageOne)}
