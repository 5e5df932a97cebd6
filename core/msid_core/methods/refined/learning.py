"""Fitting a bank's classifier to simulated mixtures of its own speech."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints
from msid_core.bank.bank import Bank, Speaker
from msid_core.methods.refined.acoustics import RATE
from msid_core.methods.refined.classifier import Classifier
from msid_core.methods.refined.plan import Plan
from msid_core.methods.refined.simulation import CLIP_STEPS, Simulator, Source, Speech
from msid_core.networks.encoder import FEATURES, HEADS, filter_outputs
from msid_core.parallel import Progress, map_in_background
from msid_core.simd.compiler import kernel
from msid_core.sound.channels import Band
from msid_core.sound.recording import Recording
from msid_core.sound.resampling import resampled

_MOST_SECONDS, _PIECE_SECONDS = 12_000, 20
_RATIO_DB = 9
# Natural logarithms of speeds: the spread of one person's voice, and the range that makes it somebody else's.
_OWN_SPEED, _IMPOSTOR_SPEED = 0.025, (0.08, 0.2)
_NETWORKS = 2
"""They learn apart, one on each core, and are then averaged into one."""
_CLIPS_PER_TASK, _CLIPS_PER_ROUND, _BATCH, _BATCHES_PER_TASK = 25, 1100, 512, 40
_RATE, _WARM_UP_BATCHES = 3e-3, 10
_MOMENTUM, _SQUARES_KEPT = 0.9, 0.99


class Examples(NamedTuple):
    """A row for each step."""

    features: Floats
    voices: Ints
    """(steps, 2)."""
    shares: Floats
    """(steps, HEADS): the first voice's."""
    weights: Floats
    """(steps, HEADS)."""


def train_classifier(bank: Bank, progress: Progress, seed: int) -> Classifier:
    """In rounds that bound the memory: simulate some clips, then learn from them several times over."""
    count, random, step = len(bank.speakers), np.random.default_rng(seed), "Training the refined method"
    voices: list[Speech] = []
    for speech in map_in_background(partial(_speech_of, bank), bank.speakers):
        voices.append(speech)
        progress(0.05 * len(voices) / count, "Reading the speech")
    plan = Plan.for_speech(sum(speaker.seconds for speaker in bank.speakers), count)
    rounds = math.ceil(plan.clips / _CLIPS_PER_ROUND)
    simulations = math.ceil(plan.clips / rounds / _CLIPS_PER_TASK)
    lessons = math.ceil(plan.passes * simulations * _CLIPS_PER_TASK * CLIP_STEPS / _BATCH / _BATCHES_PER_TASK)
    simulator = Simulator(plan.conditions, min(256, plan.clips // 8), random)
    learners = [Learner(plan, count + 1, rounds * lessons * _BATCHES_PER_TASK, r) for r in random.spawn(_NETWORKS)]
    rows = simulations * _CLIPS_PER_TASK * CLIP_STEPS
    layout = (FEATURES, np.float32), (2, int), (HEADS, np.float32), (HEADS, np.float32)
    examples = Examples._make(np.empty((rows, width), kind) for width, kind in layout)
    for done in range(rounds):
        tasks = map_in_background(partial(simulate, simulator, plan, voices), random.spawn(simulations))
        for task, some in enumerate(tasks):
            for whole, part in zip(examples, some, strict=True):
                whole[task * len(part) :][: len(part)] = part
            progress(0.05 + 0.95 * (done + 0.6 * task / simulations) / rounds, step)
        for lesson in range(lessons):
            list(map_in_background(lambda learner: learner.learn(examples, _BATCHES_PER_TASK), learners))
            progress(0.05 + 0.95 * (done + 0.6 + 0.4 * lesson / lessons) / rounds, step)
    hidden, hidden_bias, output, output_bias = zip(*(learner.classifier for learner in learners), strict=True)
    return Classifier(np.hstack(hidden), np.hstack(hidden_bias), np.vstack(output) / _NETWORKS, np.mean(output_bias, 0))


def _speech_of(bank: Bank, speaker: Speaker) -> Speech:
    """Cut to the speaker's share of the memory, from all over their clips."""
    stride = math.ceil(speaker.seconds * len(bank.speakers) / _MOST_SECONDS)
    pieces, count = [], 0
    for path in bank.audio_paths(speaker):
        clip = Recording.load(path)
        edges = np.linspace(0, clip.seconds, math.ceil(clip.seconds / _PIECE_SECONDS) + 1)
        for start, stop in pairwise(edges):
            if len(edges) == 2 or clip.frames(start=start, stop=stop).active.any():
                if count % stride == 0:
                    pieces.append(resampled(clip.samples(start, stop), clip.rate, RATE))
                count += 1
    speech = Speech.of(pieces)
    return Speech(speech.samples.astype(np.float16), speech.speaking, speaker.gmm.band)


def simulate(simulator: Simulator, plan: Plan, voices: Sequence[Speech], random: np.random.Generator) -> Examples:
    """A few clips. A member at a far-off speed plays the stranger, since no real stranger's audio ships with msid."""
    clips = []
    for _ in range(_CLIPS_PER_TASK):
        talkers = random.choice(len(voices), 2, replace=len(voices) < 2)
        impostors = random.random(2) < max(plan.impostor_chance, 0.5 / len(voices))
        far = random.choice([-1, 1], 2) * random.uniform(*_IMPOSTOR_SPEED, 2)
        speeds = np.exp(np.where(impostors, far, random.normal(0, _OWN_SPEED, 2)))
        levels = 0, random.uniform(-_RATIO_DB, _RATIO_DB)
        sources = [Source(voices[t], speed, level) for t, speed, level in zip(talkers, speeds, levels, strict=True)]
        sources = sources[: 1 if random.random() < plan.alone_chance else 2]
        clip = simulator.clip(sources, random, within=reduce(Band.__and__, (each.speech.band for each in sources)))
        labels = np.tile(np.where(impostors, len(voices), talkers), (CLIP_STEPS, 1))
        clips.append((filter_outputs(clip.cochleogram, clip.band), labels, clip.shares, clip.weights))
    return Examples._make(map(np.concatenate, zip(*clips, strict=True)))


def gradients(classifier: Classifier, examples: Examples) -> Classifier:
    """Of the weighted mean cross-entropy."""
    activations = classifier.activations(examples.features)
    errors, steps = classifier.shares(activations), np.arange(len(activations))
    errors[steps, :, examples.voices[:, 0]] -= examples.shares
    errors[steps, :, examples.voices[:, 1]] -= 1 - examples.shares
    errors = (errors * (examples.weights[..., None] / np.float32(examples.weights.size))).reshape(len(steps), -1)
    passed = errors @ classifier.output.T * (activations > 0)
    return Classifier(examples.features.T @ passed, passed.sum(axis=0), activations.T @ errors, errors.sum(axis=0))


class Learner:
    """One network and its AdamW optimiser, whose rate falls to zero over so many batches."""

    def __init__(self, plan: Plan, voices: int, batches: int, random: np.random.Generator) -> None:
        units, self._weight_decay = plan.units, plan.weight_decay
        shapes = (FEATURES, units), (units,), (units, HEADS * voices), (HEADS * voices,)
        self.classifier, self._means, self._squares = (
            Classifier._make(np.zeros(shape, np.float32) for shape in shapes) for _ in range(3)
        )
        self.classifier.hidden[:] = random.normal(0, (3 * FEATURES) ** -0.5, shapes[0])
        self._unseen: Ints = np.zeros(0, int)
        self._random, self._batches, self._done = random, batches, 0

    def learn(self, examples: Examples, batches: int) -> None:
        for _ in range(batches):
            if len(self._unseen) < _BATCH:
                self._unseen = self._random.permutation(len(examples.features))
            rows, self._unseen = self._unseen[:_BATCH], self._unseen[_BATCH:]
            found = gradients(self.classifier, Examples._make(column[rows] for column in examples))
            rate = _RATE * min((self._done + 1) / _WARM_UP_BATCHES, 1 - self._done / self._batches)
            self._done += 1
            unbiased = rate * math.sqrt(1 - _SQUARES_KEPT**self._done) / (1 - _MOMENTUM**self._done)
            decay = np.float32(rate * self._weight_decay)
            for weights, gradient, mean, squares in zip(
                self.classifier, found, self._means, self._squares, strict=True
            ):
                adam_step(weights.ravel(), gradient.ravel(), mean.ravel(), squares.ravel(), np.float32(unbiased), decay)


@kernel
def adam_step(
    weights: Floats, gradient: Floats, mean: Floats, squares: Floats, rate: np.float32, decay: np.float32
) -> None:
    """Update flat weights and their running moments in place."""
    for index in range(len(weights)):
        # The addend keeps a dead unit's moments clear of denormal numbers.
        value = gradient[index] + np.float32(1e-15)
        mean[index] += np.float32(1 - _MOMENTUM) * (value - mean[index])
        squares[index] += np.float32(1 - _SQUARES_KEPT) * (value * value - squares[index])
        weights[index] -= decay * weights[index] + rate * mean[index] / (np.sqrt(squares[index]) + np.float32(1e-8))
