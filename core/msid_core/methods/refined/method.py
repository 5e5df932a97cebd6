"""The refined method's row in the table of methods."""

from collections.abc import Sequence

import numpy as np

from msid_core.arrays import Floats
from msid_core.bank.bank import Arrays, Bank
from msid_core.methods.interface import BankRecipe, Method, Scorer, SpeakerRecipe
from msid_core.methods.refined.classifier import Classifier
from msid_core.methods.refined.scorer import RefinedScorer
from msid_core.networks.encoder import EMBEDDING, encode, unit
from msid_core.parallel import Progress
from msid_core.sound.frames import Frames
from msid_core.sound.recording import Recording

_PROFILE_FRAMES = 12_000
"""Two minutes of speech: more hardly changes a profile."""
_LEAST_PROFILE_CLIPS = 12
"""So that a few long recordings, which may each be of another occasion, all count."""
_RUN_FRAMES = 1000
"""Encoded at a time."""


def _fit_profile(clips: Sequence[Recording]) -> Arrays:
    """The mean embedding of a speaker's speech. Two minutes from all over their clips are enough for that."""
    frames = _enough_of(clips)
    pieces = [(each, start) for each in frames for start in range(0, len(each.active), _RUN_FRAMES)]
    pieces = [(each, start) for each, start in pieces if each.active[start : start + _RUN_FRAMES].any()]
    stride = max(1, sum(len(each.rows) for each in frames) // _PROFILE_FRAMES)
    total = np.zeros(EMBEDDING, np.float32)
    for each, start in pieces[::stride]:
        encoding = encode(each.cochleogram[start : start + _RUN_FRAMES], each.band)
        total += encoding.pooled(encoding.speech)
    return {"profile": unit(total)}


def _enough_of(clips: Sequence[Recording]) -> list[Frames]:
    """Decoding every clip of a long enrolment would take longer than the profile does."""
    chosen: list[Frames] = []
    for index in np.random.default_rng(0).permutation(len(clips)).tolist():
        chosen.append(clips[index].frames())
        if len(chosen) >= _LEAST_PROFILE_CLIPS and sum(len(each.rows) for each in chosen) >= _PROFILE_FRAMES:
            break
    return chosen


def _fit_classifier(bank: Bank, progress: Progress, seed: int) -> Arrays:
    from msid_core.methods.refined.learning import train_classifier  # It imports numba.

    return train_classifier(bank, progress, seed).to_arrays()


def profiles_of(bank: Bank) -> Floats | None:
    """(speakers, EMBEDDING), or None unless everyone has one."""
    stored = [arrays.get("profile") for speaker in bank.speakers if (arrays := PROFILE.read(speaker)) is not None]
    if any(np.shape(profile) != (EMBEDDING,) for profile in stored):  # type: ignore[arg-type]
        raise ValueError("a profile has the wrong shape")
    return unit(np.array(stored)) if stored and len(stored) == len(bank.speakers) else None


def _load(bank: Bank) -> Scorer | None:
    if (profiles := profiles_of(bank)) is None:
        return None
    arrays = CLASSIFIER.read(bank)
    classifier = None if arrays is None else Classifier.from_arrays(arrays, len(bank.speakers))
    return RefinedScorer(bank.speakers, profiles, classifier)


# A profile is made of the encoder's outputs, so new weights in assets/models need a new version of it.
PROFILE = SpeakerRecipe("refined", "profile", 2, _fit_profile)
CLASSIFIER = BankRecipe("refined", "classifier", 5, _fit_classifier)

REFINED = Method(
    name="refined",
    title="Refined method",
    summary="A pretrained encoder and a classifier join the paper’s two stages.",
    parameters=("lambda_", "gamma", "gains", "second_talker_bias", "unknown_bias"),
    load=_load,
    speaker_recipes=(PROFILE,),
    bank_recipes=(CLASSIFIER,),
    tuning_note="The refined method’s classifier outweighs λ, γ and the gains. They matter more to the paper’s method.",
)
