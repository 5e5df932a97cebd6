"""Training the refined method on a bank's own speech."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats
from msid_core.gmm.model import Gmm
from msid_core.methods.refined.calibration import TRIALS_AT_ONCE, allow_for_real_speech, fit_weights, run_trials
from msid_core.methods.refined.inputs import network_inputs
from msid_core.methods.refined.loss import ALONE_CHANCE, logit_errors
from msid_core.methods.refined.mixing import ALL, ALONE_DB, MOST, USUAL_TELEPHONE_CHANCE, Mixer, Part
from msid_core.methods.refined.network import Network, layer_shapes
from msid_core.methods.refined.optimiser import Optimiser
from msid_core.methods.refined.refinement import Refinement
from msid_core.methods.refined.speech import Voice, invent_strangers, most_frames, on_other_days, pack_voice
from msid_core.parallel import Progress, one_blas_thread, part_of, use_one_core
from msid_core.sound.channels import FRAMES_PER_SECOND, Band
from msid_core.sound.frames import Frames

_SHARDS = 2
"""A step is cut in the same way on any machine, so that a seed gives one result."""
_CLIPS_PER_SHARD, _CLIP_STEPS = 96, 8
_RATIO_DB, _STRANGER_CHANCE = 10, 0.08
_SECONDS_EACH, _TELEPHONE_CHANCES = (30, 180), (USUAL_TELEPHONE_CHANCE, 0.45)
_WARM_UP_STEPS, _DECAYING_SHARE = 30, 0.7
_SHARE_BEFORE_CALIBRATION = 0.8
_WORK_FOR_SIX_MINUTES, _MOST_WORK = 2.9e8, 2.7e9
"""In steps × weights."""


class Plan(NamedTuple):
    width: int
    steps: int
    rate: float
    trials: int
    telephone_chance: float

    @classmethod
    def for_speech(cls, seconds: float, speakers: int) -> "Plan":
        """More speech repays a wider network and more work, up to about four minutes on two cores."""
        width = 128 if seconds < 120 else 192 if seconds < 1000 else 256 if seconds < 3000 else 320
        work = min(_WORK_FOR_SIX_MINUTES * (seconds / 360) ** 0.8, _MOST_WORK)
        weights = sum(inputs * units for inputs, units in layer_shapes(width, speakers + 1))
        trials = round(np.clip(200 * seconds**0.4, 600, 6000))
        # The whole band is learned early from long enrolments, and the telephone's is not.
        telephone_chance = float(np.interp(seconds / speakers, _SECONDS_EACH, _TELEPHONE_CHANCES))
        return cls(width, max(60, round(work / weights)), 1 / width, trials, telephone_chance)


def train_refinement(
    voices: Iterable[Sequence[Frames]], gmms: Sequence[Gmm], progress: Progress, *, seed: int = 0
) -> Refinement:
    """Train on most of the speech, calibrate on the rest, and finish on all of it."""
    random = np.random.default_rng(seed)
    with one_blas_thread(), ThreadPoolExecutor(_SHARDS, "msid-training", use_one_core) as pool:
        mixer, seconds = _mixer_of(voices, gmms, random, part_of(progress, 0, 0.04))
        plan = Plan.for_speech(seconds, len(gmms))
        trainer = _Trainer(mixer, Network.untrained(plan.width, len(gmms) + 1, random), plan, pool, random)
        pause = round(_SHARE_BEFORE_CALIBRATION * plan.steps)
        trainer.learn(range(pause), MOST, part_of(progress, 0.04, 0.76))
        weights = trainer.calibrate(part_of(progress, 0.76, 0.82))
        trainer.learn(range(pause, plan.steps), ALL, part_of(progress, 0.82, 1))
    return Refinement(trainer.network, allow_for_real_speech(weights, seconds, len(gmms)))


def _mixer_of(
    voices: Iterable[Sequence[Frames]], gmms: Sequence[Gmm], random: np.random.Generator, progress: Progress
) -> tuple[Mixer, float]:
    """The mixer, and the seconds of speech in it."""
    band = reduce(Band.__and__, (gmm.band for gmm in gmms))
    speakers: list[Voice] = []
    mixer = Mixer(band, most_frames(len(gmms)))

    def tick() -> None:
        progress(len(speakers) / len(gmms), "Reading the speech")

    for recordings in voices:
        speakers.append(mixer.add(pack_voice(recordings, len(gmms))))
        mixer.add(on_other_days(speakers[-1], len(gmms), band, random, tick))
    mixer.add(invent_strangers(speakers, band, random, tick))
    return mixer, sum(len(voice.codes) for voice in speakers) / FRAMES_PER_SECOND


class _Trainer:
    def __init__(
        self, mixer: Mixer, network: Network, plan: Plan, pool: ThreadPoolExecutor, random: np.random.Generator
    ) -> None:
        self.network = network
        self._mixer, self._plan, self._pool = mixer, plan, pool
        self._randoms = random.spawn(_SHARDS)
        self._optimisers = [Optimiser(layer) for layer in network.layers]

    def learn(self, steps: range, part: Part, progress: Progress) -> None:
        largest_first = sorted(range(len(self._optimisers)), key=lambda index: -self.network.layers[index].size)
        for done, step in enumerate(steps):
            progress(done / len(steps), "Training the refined method")
            shards = list(self._pool.map(self._gradients, [part] * _SHARDS, self._randoms))
            rate = self._plan.rate * min(
                (step + 1) / _WARM_UP_STEPS, 1, (1 - step / self._plan.steps) / _DECAYING_SHARE
            )
            updates = [
                self._pool.submit(self._update, index, [shard[index] for shard in shards], rate)
                for index in largest_first
            ]
            for update in updates:
                update.result()

    def calibrate(self, progress: Progress) -> Floats:
        rounds, trials = self._plan.trials // (TRIALS_AT_ONCE * _SHARDS), []
        for done in range(rounds):
            progress(done / rounds, "Calibrating the confidence")
            for found in self._pool.map(lambda random: run_trials(self.network, self._mixer, random), self._randoms):
                trials += found
        return fit_weights(trials, lambda: progress(1, "Calibrating the confidence"))

    def _gradients(self, part: Part, random: np.random.Generator) -> list[Floats]:
        stranger, shape = self.network.voices - 1, (_CLIPS_PER_SHARD, 2)
        chance = max(_STRANGER_CHANCE, 1 / self.network.voices)
        talkers = np.where(random.random(shape) < chance, stranger, random.integers(stranger, size=shape))
        alone = random.random(_CLIPS_PER_SHARD) < ALONE_CHANCE
        ratio_db = np.where(alone, ALONE_DB, random.uniform(-_RATIO_DB, _RATIO_DB, _CLIPS_PER_SHARD))
        mixtures = self._mixer.mix(
            talkers, ratio_db, _CLIP_STEPS, part, random, telephone_chance=self._plan.telephone_chance
        )
        # The clips run on as one sequence, so the network also meets sudden changes of talker.
        logits, trace = self.network.forward(network_inputs(mixtures.relative, mixtures.masks))
        return self.network.gradients(trace, logit_errors(logits, mixtures, talkers, alone))

    def _update(self, index: int, gradients: list[Floats], rate: float) -> None:
        self._optimisers[index].step(reduce(np.add, gradients), rate)
