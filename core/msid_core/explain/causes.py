"""Why an answer names nobody, or is in doubt, when the sound itself gives a reason."""

import numpy as np

from msid_core.answers.results import Identification
from msid_core.arrays import Floats
from msid_core.bank.bank import Bank, Speaker
from msid_core.bank.index import BankOrPath, as_bank
from msid_core.checks import as_kind
from msid_core.errors import AudioError
from msid_core.sound.decay import decay_db
from msid_core.sound.recording import Recording
from msid_core.timelines.confidence import DOUBTFUL_BELOW

# `python -m training.fit_checks` measures these on held-out talkers.
CLIPPED_SHARE = 0.02
DECAY_DIFFERENCE = 0.55
"""The natural log of the ratio of two `decay_db`s."""

_NARROW_SHARE = 0.85
_NEAR_PEAK = 0.95
_ENROLMENT_SECONDS = 20
"""Of the closest speaker's newest clip."""


def likely_cause(bank: BankOrPath, result: Identification) -> str | None:
    """Say what in the sound may have hidden an enrolled voice.

    Args:
        bank: The bank that gave the result. The first call reads a clip of it.
        result: From `identify`.

    Returns:
        A sentence on clipping, reverberation or a narrow band, with the remedy. None when the answer is sure of
        enrolled voices or there is no speech, and when nothing is amiss.
    """
    bank = as_bank(bank)
    result = as_kind("result", result, Identification)
    is_sure = result.verdict not in ("unknown", "partial") and result.confidence >= DOUBTFUL_BELOW
    if is_sure or not result.pairs:
        return None
    frames = result.frames
    if clipped_share(result.stretch.samples) > CLIPPED_SHARE:
        return "The sound is heavily clipped, which changes a voice. Turn the input level down, or move back."
    closest = bank.speakers[result.pairs[0].members[0]]
    now, enrolled = decay_db(frames), bank.remember(("decay", closest.name), lambda: _enrolled_decay_db(bank, closest))
    if now and enrolled and abs(np.log(now / enrolled)) > DECAY_DIFFERENCE:
        return (
            "The sound is much more reverberant or noisy than the enrolment. Move closer, or add speech recorded here."
            if now < enrolled
            else "The sound is much closer and drier than the enrolment. Add speech recorded with this microphone."
        )
    if len(frames.band) < _NARROW_SHARE * len(bank.models.band):
        return f"The sound holds only {frames.band}, less than the enrolment, so voices are harder to tell apart."
    return None


def clipped_share(samples: Floats) -> float:
    """The share of (samples,) that lie at the highest or the lowest value, or nearly."""
    centred = samples - samples.mean()
    return float(np.mean((centred > _NEAR_PEAK * centred.max()) | (centred < _NEAR_PEAK * centred.min())))


def _enrolled_decay_db(bank: Bank, speaker: Speaker) -> float | None:
    try:
        return decay_db(Recording.load(bank.audio_paths(speaker)[-1]).frames(stop=_ENROLMENT_SECONDS))
    except AudioError:
        return None
