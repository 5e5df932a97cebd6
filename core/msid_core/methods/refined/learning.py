"""Fitting a bank's classifier to simulated mixtures of its own speech."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Bools, Floats, Ints
from msid_core.bank.bank import Bank
from msid_core.bank.clips import read_speech
from msid_core.methods.refined.augmentation import Augmenter, Batch
from msid_core.methods.refined.classifier import (
    PRETRAINED_WIDTH,
    QUARTERS,
    Classifier,
    FrameOutputs,
    layer_shapes,
    network_inputs,
)
from msid_core.methods.refined.optimiser import Optimiser
from msid_core.methods.refined.packed_speech import PackedSpeech, make_impostors, most_frames, pack_speech, shift_pitch
from msid_core.parallel import Progress, map_in_background, one_blas_thread, part_of
from msid_core.sound.channels import Band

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
_LEAST_SECONDS_IF_PRETRAINED = 3000
"""With less speech, training is short already, and the pretrained layers add no accuracy."""
_WORK_SHARE_IF_PRETRAINED = 0.56
"""With this share of the steps, held-out talkers are named as often as with all of them from random weights."""
_OVERLAP_WEIGHT = 0.2
_QUIET_POWER = 10 ** (-39 / 10)


class Plan(NamedTuple):
    width: int
    steps: int
    telephone_chance: float
    is_pretrained: bool = False

    @classmethod
    def for_speech(cls, seconds: float, speakers: int) -> Plan:
        """More speech repays a wider network and more work, up to a few minutes on two cores."""
        is_pretrained = seconds >= _LEAST_SECONDS_IF_PRETRAINED
        width = PRETRAINED_WIDTH if is_pretrained else 128 if seconds < 120 else 192 if seconds < 1000 else 256
        work = min(_WORK_FOR_SIX_MINUTES * (seconds / 360) ** 0.85, _MOST_WORK)
        work *= _WORK_SHARE_IF_PRETRAINED if is_pretrained else 1
        weights = sum(inputs * units for inputs, units in layer_shapes(width, speakers + 1))
        # The whole band is learned early from long enrolments, and the telephone's is not.
        telephone_chance = float(np.interp(seconds / speakers, (30, 180), (0.14, 0.45)))
        return cls(width, max(60, round(work / weights)), telephone_chance, is_pretrained)


class Speech(NamedTuple):
    """One speaker's clips, and the channels that they cover."""

    paths: Sequence[Path]
    band: Band


class _Shard(NamedTuple):
    """One core's clips for a step."""

    inputs: Floats
    batch: Batch
    talkers: Ints
    alone: Bools


def train_classifier(bank: Bank, progress: Progress, seed: int) -> Classifier:
    random = np.random.default_rng(seed)
    plan = Plan.for_speech(sum(speaker.seconds for speaker in bank.speakers), len(bank.speakers))
    speech = [Speech(bank.audio_paths(speaker), speaker.gmm.band) for speaker in bank.speakers]
    augmenter = augmenter_of(speech, bank.models.band, random, part_of(progress, 0, 0.06))
    start = Classifier.pretrained if plan.is_pretrained else partial(Classifier.untrained, plan.width)
    classifier = start(len(speech) + 1, random)
    learn(classifier, augmenter, plan, random, part_of(progress, 0.06, 1))
    return classifier


def learn(
    classifier: Classifier, augmenter: Augmenter, plan: Plan, random: np.random.Generator, progress: Progress
) -> None:
    """Train the classifier in place."""
    optimisers, randoms = [Optimiser(layer) for layer in classifier.layers], random.spawn(_SHARDS)
    largest_first = sorted(range(len(optimisers)), key=lambda index: -classifier.layers[index].size)
    draw = partial(_draw_shard, augmenter, plan, classifier.voices)

    def update(gradients: Sequence[list[Floats]], rate: float, index: int) -> None:
        optimisers[index].step(reduce(np.add, (each[index] for each in gradients)), rate)

    with one_blas_thread(), ThreadPoolExecutor(_SHARDS, "msid-training") as pool:
        shards = pool.map(draw, randoms)
        for step in range(plan.steps):
            progress(step / plan.steps, "Training the refined method")
            gradients = list(pool.map(partial(_gradients, classifier), shards))
            rate = min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / plan.steps) / _DECAYING_SHARE) / plan.width
            updates = pool.map(partial(update, gradients, rate), largest_first)
            # The layers differ in size, so one core would wait unless it could go on to the next clips.
            shards = pool.map(draw, randoms)
            list(updates)


def augmenter_of(speech: Sequence[Speech], band: Band, random: np.random.Generator, progress: Progress) -> Augmenter:
    count = len(speech)
    augmenter, voices = Augmenter(band, most_frames(count)), list[PackedSpeech]()

    def read(job: tuple[Speech, np.random.Generator]) -> tuple[PackedSpeech, PackedSpeech]:
        own, own_random = job
        voice = pack_speech(read_speech(own.paths), count)
        return voice, shift_pitch(voice, count, own.band & band, own_random)

    for voice, pitch_shifted in map_in_background(read, list(zip(speech, random.spawn(count), strict=True))):
        progress(len(voices) / count, "Reading the speech")
        voices.append(augmenter.add(voice))
        augmenter.add(pitch_shifted)
    with one_blas_thread():
        augmenter.add(make_impostors(voices, band, random))
    return augmenter


def _draw_shard(augmenter: Augmenter, plan: Plan, voices: int, random: np.random.Generator) -> _Shard:
    stranger, shape = voices - 1, (_CLIPS_PER_SHARD, 2)
    is_stranger = random.random(shape) < max(_STRANGER_CHANCE, 1 / voices)
    talkers = np.where(is_stranger, stranger, random.integers(stranger, size=shape))
    alone = random.random(_CLIPS_PER_SHARD) < _ALONE_CHANCE
    ratio_db = np.where(alone, _ALONE_DB, random.uniform(-_RATIO_DB, _RATIO_DB, _CLIPS_PER_SHARD))
    batch = augmenter.mix(talkers, ratio_db, _CLIP_ROWS, plan.telephone_chance, random)
    # The clips run on as one sequence, so the network also meets sudden changes of talker.
    return _Shard(network_inputs(batch.relative, batch.masks), batch, talkers, alone)


def _gradients(classifier: Classifier, shard: _Shard) -> list[Floats]:
    logits, trace = classifier.forward(shard.inputs)
    return classifier.gradients(trace, logit_errors(logits, shard.batch, shard.talkers, shard.alone))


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
