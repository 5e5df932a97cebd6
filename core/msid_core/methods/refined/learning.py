"""Fitting a bank's classifier to simulated mixtures of its own speech."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Bools, Floats, Ints
from msid_core.bank.bank import Bank, Speaker
from msid_core.methods.refined.classifier import QUARTERS, Classifier, Heard, layer_shapes, network_inputs
from msid_core.methods.refined.mixing import Mixer, Mixtures
from msid_core.methods.refined.optimiser import Optimiser
from msid_core.methods.refined.voices import Voice, invent_strangers, most_frames, on_other_days, pack_voice
from msid_core.parallel import Progress, map_in_background, one_blas_thread, part_of
from msid_core.sound.recording import Recording

_SHARDS = 2
"""A step is cut in the same way on any machine, so that a seed gives one result."""
_CLIPS_PER_SHARD, _CLIP_ROWS = 96, 8
_RATIO_DB, _ALONE_DB, _ALONE_CHANCE, _STRANGER_CHANCE = 10, 100.0, 0.12, 0.08
_WARM_UP_STEPS, _DECAYING_SHARE = 30, 0.7
_WORK_FOR_SIX_MINUTES, _MOST_WORK = 2.0e8, 2.5e9
"""In steps × weights."""
_OVERLAP_WEIGHT = 0.2
_QUIET_POWER = 10 ** (-39 / 10)


class Plan(NamedTuple):
    width: int
    steps: int
    telephone_chance: float

    @classmethod
    def for_speech(cls, seconds: float, speakers: int) -> Plan:
        """More speech repays a wider network and more work, up to about two minutes on two cores."""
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
        mixer = _mixer_of(bank, random, part_of(progress, 0, 0.06))
        classifier = Classifier.untrained(plan.width, voices, random)
        optimisers, randoms = [Optimiser(layer) for layer in classifier.layers], random.spawn(_SHARDS)
        largest_first = sorted(range(len(optimisers)), key=lambda index: -classifier.layers[index].size)

        def update(shards: Sequence[list[Floats]], rate: float, index: int) -> None:
            optimisers[index].step(reduce(np.add, (shard[index] for shard in shards)), rate)

        for step in range(plan.steps):
            progress(0.06 + 0.94 * step / plan.steps, "Training the refined method")
            shards = list(pool.map(partial(_gradients, classifier, mixer, plan, voices), randoms))
            rate = min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / plan.steps) / _DECAYING_SHARE) / plan.width
            list(pool.map(partial(update, shards, rate), largest_first))
    return classifier


def _mixer_of(bank: Bank, random: np.random.Generator, progress: Progress) -> Mixer:
    count, band = len(bank.speakers), bank.models.band
    mixer, voices = Mixer(band, most_frames(count)), list[Voice]()

    def read(job: tuple[Speaker, np.random.Generator]) -> tuple[Voice, Voice]:
        speaker, own_random = job
        voice = pack_voice([Recording.load(path).frames() for path in bank.audio_paths(speaker)], count)
        return voice, on_other_days(voice, count, speaker.gmm.band & band, own_random)

    for voice, other_days in map_in_background(read, list(zip(bank.speakers, random.spawn(count), strict=True))):
        progress(len(voices) / count, "Reading the speech")
        voices.append(mixer.add(voice))
        mixer.add(other_days)
    mixer.add(invent_strangers(voices, band, random))
    return mixer


def _gradients(
    classifier: Classifier, mixer: Mixer, plan: Plan, voices: int, random: np.random.Generator
) -> list[Floats]:
    stranger, shape = voices - 1, (_CLIPS_PER_SHARD, 2)
    is_stranger = random.random(shape) < max(_STRANGER_CHANCE, 1 / voices)
    talkers = np.where(is_stranger, stranger, random.integers(stranger, size=shape))
    alone = random.random(_CLIPS_PER_SHARD) < _ALONE_CHANCE
    ratio_db = np.where(alone, _ALONE_DB, random.uniform(-_RATIO_DB, _RATIO_DB, _CLIPS_PER_SHARD))
    mixtures = mixer.mix(talkers, ratio_db, _CLIP_ROWS, plan.telephone_chance, random)
    # The clips run on as one sequence, so the network also meets sudden changes of talker.
    logits, trace = classifier.forward(network_inputs(mixtures.relative, mixtures.masks))
    return classifier.gradients(trace, logit_errors(logits, mixtures, talkers, alone))


def first_shares(mixtures: Mixtures) -> Floats:
    """(clips, rows, QUARTERS): the first voice's mean share of each quarter of the band."""
    masks = mixtures.masks[:, :, None]
    quarter = (np.cumsum(masks, axis=1) - 1) * QUARTERS // masks.sum(axis=1, keepdims=True)
    quarters = masks * (quarter == np.arange(QUARTERS))
    # Louder channels count for a little more.
    weights = np.sqrt(np.sqrt(mixtures.power))
    return np.asarray((mixtures.share * weights) @ quarters / (weights @ quarters + 1e-12))


def logit_errors(logits: Floats, mixtures: Mixtures, talkers: Ints, alone: Bools) -> Floats:
    """The gradient of the mean cross-entropy for the logits, given (clips, 2) voices and (clips,) flags.

    Rows in which both voices pause count for nothing. For overlap, lone clips weigh as much as all the others.
    """
    wanted, clips = first_shares(mixtures), np.arange(len(talkers))
    shares, overlap = Heard.from_logits(logits)
    by_clip = shares.reshape(*wanted.shape, -1)
    by_clip[clips, :, :, talkers[:, 0]] -= wanted
    by_clip[clips, :, :, talkers[:, 1]] -= 1 - wanted
    alone = np.repeat(alone, wanted.shape[1])
    overlap -= ~alone
    overlap *= QUARTERS * _OVERLAP_WEIGHT / 2 / np.where(alone, _ALONE_CHANCE, 1 - _ALONE_CHANCE)
    power = mixtures.power @ (mixtures.masks / mixtures.masks.sum(axis=1, keepdims=True))[:, :, None]
    weights = (power.reshape(-1, 1) > _QUIET_POWER) * np.float32(1 / wanted.size)
    return np.asarray(np.column_stack([shares.reshape(len(logits), -1), overlap]) * weights)
