"""Fitting a bank's classifier to simulated mixtures of its own speech."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Bools, Floats, Ints
from msid_core.bank.bank import Bank, Speaker
from msid_core.bank.clips import read_speech
from msid_core.methods.refined.augmentation import Augmenter, Batch
from msid_core.methods.refined.classifier import QUARTERS, Classifier, FrameOutputs, layer_shapes, network_inputs
from msid_core.methods.refined.optimiser import Optimiser
from msid_core.methods.refined.packed_speech import PackedSpeech, make_impostors, most_frames, pack_speech, shift_pitch
from msid_core.parallel import Progress, map_in_background, one_blas_thread, part_of

_SHARDS = 2
"""A step is cut in the same way on any machine, so that a seed gives one result."""
_CLIPS_PER_SHARD = 96
_CLIP_ROWS = 8
_RATIO_DB = 10
"""The most by which one of two voices is louder."""
_ALONE_DB = 100.0
"""The ratio that leaves one voice alone."""
_ALONE_CHANCE = 0.12
_STRANGER_CHANCE = 0.08
_WARM_UP_STEPS = 30
_DECAYING_SHARE = 0.7
"""The learning rate falls to 0 over this last share of the steps."""
_WORK_FOR_SIX_MINUTES = 2.0e8
"""In steps × weights, for that much speech."""
_MOST_WORK = 2.5e9
_OVERLAP_WEIGHT = 0.2
_QUIET_POWER = 10 ** (-39 / 10)


class Plan(NamedTuple):
    width: int
    steps: int
    telephone_chance: float

    @classmethod
    def for_speech(cls, seconds: float, speakers: int) -> Plan:
        """More speech repays a wider network and more work, up to a few minutes on two cores."""
        width = 128 if seconds < 120 else 192 if seconds < 1000 else 256 if seconds < 3000 else 320
        work = min(_WORK_FOR_SIX_MINUTES * (seconds / 360) ** 0.85, _MOST_WORK)
        weights = sum(inputs * units for inputs, units in layer_shapes(width, speakers + 1))
        # The whole band is learned early from long enrolments, and the telephone's is not.
        telephone_chance = float(np.interp(seconds / speakers, (30, 180), (0.14, 0.45)))
        return cls(width, max(60, round(work / weights)), telephone_chance)


def train_classifier(bank: Bank, progress: Progress, seed: int) -> Classifier:
    random, voices = np.random.default_rng(seed), len(bank.speakers) + 1
    plan = Plan.for_speech(sum(speaker.seconds for speaker in bank.speakers), len(bank.speakers))
    with one_blas_thread(), ThreadPoolExecutor(_SHARDS, "msid-training") as pool:
        augmenter = _augmenter_of(bank, random, part_of(progress, 0, 0.06))
        classifier = Classifier.untrained(plan.width, voices, random)
        optimisers, randoms = [Optimiser(layer) for layer in classifier.layers], random.spawn(_SHARDS)
        largest_first = sorted(range(len(optimisers)), key=lambda index: -classifier.layers[index].size)

        def update(shards: Sequence[list[Floats]], rate: float, index: int) -> None:
            optimisers[index].step(reduce(np.add, (shard[index] for shard in shards)), rate)

        for step in range(plan.steps):
            progress(0.06 + 0.94 * step / plan.steps, "Training the refined method")
            shards = list(pool.map(partial(_gradients, classifier, augmenter, plan, voices), randoms))
            rate = min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / plan.steps) / _DECAYING_SHARE) / plan.width
            list(pool.map(partial(update, shards, rate), largest_first))
    return classifier


def _augmenter_of(bank: Bank, random: np.random.Generator, progress: Progress) -> Augmenter:
    count, band = len(bank.speakers), bank.models.band
    augmenter, voices = Augmenter(band, most_frames(count)), list[PackedSpeech]()

    def read(job: tuple[Speaker, np.random.Generator]) -> tuple[PackedSpeech, PackedSpeech]:
        speaker, own_random = job
        voice = pack_speech(read_speech(bank.audio_paths(speaker)), count)
        return voice, shift_pitch(voice, count, speaker.gmm.band & band, own_random)

    for voice, pitch_shifted in map_in_background(read, list(zip(bank.speakers, random.spawn(count), strict=True))):
        progress(len(voices) / count, "Reading the speech")
        voices.append(augmenter.add(voice))
        augmenter.add(pitch_shifted)
    augmenter.add(make_impostors(voices, band, random))
    return augmenter


def _gradients(
    classifier: Classifier, augmenter: Augmenter, plan: Plan, voices: int, random: np.random.Generator
) -> list[Floats]:
    stranger, shape = voices - 1, (_CLIPS_PER_SHARD, 2)
    is_stranger = random.random(shape) < max(_STRANGER_CHANCE, 1 / voices)
    talkers = np.where(is_stranger, stranger, random.integers(stranger, size=shape))
    alone = random.random(_CLIPS_PER_SHARD) < _ALONE_CHANCE
    ratio_db = np.where(alone, _ALONE_DB, random.uniform(-_RATIO_DB, _RATIO_DB, _CLIPS_PER_SHARD))
    batch = augmenter.mix(talkers, ratio_db, _CLIP_ROWS, plan.telephone_chance, random)
    # The clips run on as one sequence, so the network also meets sudden changes of talker.
    logits, trace = classifier.forward(network_inputs(batch.relative, batch.masks))
    return classifier.gradients(trace, logit_errors(logits, batch, talkers, alone))


def first_shares(batch: Batch) -> Floats:
    """(clips, rows, QUARTERS): the first voice's mean share of each quarter of the band."""
    masks = batch.masks[:, :, None]
    quarter = (np.cumsum(masks, axis=1) - 1) * QUARTERS // masks.sum(axis=1, keepdims=True)
    quarters = masks * (quarter == np.arange(QUARTERS))
    # Louder channels count for a little more.
    weights = np.sqrt(np.sqrt(batch.power))
    return np.asarray((batch.share * weights) @ quarters / (weights @ quarters + 1e-12))


def logit_errors(logits: Floats, batch: Batch, talkers: Ints, alone: Bools) -> Floats:
    """The gradient of the mean cross-entropy for the logits, given (clips, 2) voices and (clips,) flags.

    Rows in which both voices pause count for nothing. For overlap, lone clips weigh as much as all the others.
    """
    wanted, clips = first_shares(batch), np.arange(len(talkers))
    shares, overlap = FrameOutputs.from_logits(logits)
    by_clip = shares.reshape(*wanted.shape, -1)
    by_clip[clips, :, :, talkers[:, 0]] -= wanted
    by_clip[clips, :, :, talkers[:, 1]] -= 1 - wanted
    alone = np.repeat(alone, wanted.shape[1])
    overlap -= ~alone
    overlap *= QUARTERS * _OVERLAP_WEIGHT / 2 / np.where(alone, _ALONE_CHANCE, 1 - _ALONE_CHANCE)
    power = batch.power @ (batch.masks / batch.masks.sum(axis=1, keepdims=True))[:, :, None]
    weights = (power.reshape(-1, 1) > _QUIET_POWER) * np.float32(1 / wanted.size)
    return np.asarray(np.column_stack([shares.reshape(len(logits), -1), overlap]) * weights)
