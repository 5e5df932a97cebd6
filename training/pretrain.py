"""Pretrain the encoder to name the talkers of simulated mixtures, and to count them.

    python -m training.pretrain BACKGROUND MORE SOUNDS CHECKPOINT [--steps N] [--fine-tune]

With --fine-tune it starts from the encoder in assets/models, and otherwise from random weights.
Run it again with the same CHECKPOINT to resume.
"""

import argparse
import time
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from msid_core.networks.encoder import EMBEDDING
from training.acoustics import synthetic_music
from training.corpus import read, split_sounds, split_talkers
from training.network import CHANNELS, Encoder
from training.restore import shipped_encoder
from training.simulation import Clip, Conditions, Simulator, Source, Speech

SPEEDS = (0.84, 0.92, 1.0, 1.09, 1.19)
"""Each speed makes a new voice of a talker."""

_CONDITIONS = Conditions(
    room_chance=0.65,
    most_colour_db=5,
    noise_chance=0.75,
    snr_db=(10, 45),
    telephone_chance=0.17,
    distortion_chance=0.1,
    bass_noise_chance=0.25,
    echo_chance=0.1,
)
_CLIPS_PER_STEP = 48
_CLIPS_PER_PROFILE = 2
_RIVALS = 640
"""How many other voices each step tells its talkers from."""
_ADAM_RATE = 4e-3
"""For the profiles, biases and scales."""
_MUON_RATE = 0.012
"""For the matrices."""
_MUON_WEIGHT_DECAY = 0.05
_WARM_UP_STEPS = 100
_DECAYING_SHARE = 0.125
"""The rates fall to nearly nothing over this last share of the steps."""
_FINE_TUNING_PACE = 0.35
"""The share of those rates that fine-tuning starts at. It falls all the way from there."""
_COUNT_WEIGHT = 2.0
_STEPS_PER_SAVE = 100


class Examples:
    def __init__(self, background: Path, more: Path, sounds: Path, variety: int = 3000) -> None:
        random, talkers = np.random.default_rng(0), split_talkers(background, more)[0]
        self._speech = [Speech.of([read(path) for files in talker.sessions for path in files]) for talker in talkers]
        # Long talkers come up more often, but not in proportion: variety of voices matters more.
        chances = np.array([len(speech.samples) for speech in self._speech]) ** 0.4
        self._chances = chances / chances.sum()
        noises = split_sounds(sounds)[0] * 4 + [synthetic_music(random) for _ in range(1 + variety // 25)]
        self._sounds = [Speech(samples, np.zeros(1, bool)) for samples in noises]
        self._simulator = Simulator(_CONDITIONS, variety, random)
        self.voices = len(talkers) * len(SPEEDS)

    def solo(self, voice: int, random: np.random.Generator) -> Clip:
        talker, speed = divmod(voice, len(SPEEDS))
        return self._simulator.clip([Source(self._speech[talker], SPEEDS[speed])], random)

    def draw(self, random: np.random.Generator) -> tuple[Clip, list[int]]:
        """A clip, and its two voices."""
        count = random.choice(3, p=(0.08, 0.32, 0.6))
        talkers, speeds = random.choice(len(self._speech), 2, p=self._chances), random.integers(len(SPEEDS), size=2)
        if random.random() < 0.04:
            talkers[1], speeds[1] = talkers[0], speeds[0]
        start, stop = np.sort(random.uniform(0.1, 0.9, 2))
        layouts = [(0, 1), (0, 1)], [(0, stop), (start, 1)], [(0, start), (stop, 1)], [(start, 1), (0, 1)]
        spans = layouts[random.choice(4, p=(0.64, 0.12, 0.12, 0.12))]
        sources = [
            Source(self._speech[talker], SPEEDS[speed] * random.uniform(0.98, 1.02), level, span)
            for talker, speed, level, span in zip(talkers, speeds, (0, random.uniform(-10, 10)), spans, strict=True)
        ]
        sound = None
        if random.random() < (0.15 if count else 0.9):
            speech, span = self._sounds[random.integers(len(self._sounds))], (0, 1)
            level = random.uniform(-25, -3)
            if spans[0][1] < 1 and count == 1:
                level, span = random.uniform(-15, 12), (spans[0][1], 1)
            sound = Source(speech, np.exp(random.uniform(-0.45, 0.35)), level if count else 0, span)
        return self._simulator.clip(sources[:count], random, sound), (talkers * len(SPEEDS) + speeds).tolist()


def as_tensors(clips: Sequence[Clip]) -> tuple[Tensor, ...]:
    """The clips' cochleograms and band masks as the encoder takes them, then their shares, weights and talkers."""
    masks = torch.zeros(len(clips), 1, CHANNELS)
    for mask, clip in zip(masks, clips, strict=True):
        mask[:, clip.band.channels] = 1
    cochleograms, *targets = (
        torch.from_numpy(np.stack([getattr(clip, name) for clip in clips]))
        for name in ("cochleogram", "shares", "weights", "talkers")
    )
    return cochleograms[..., :CHANNELS], masks, *targets


def losses(encoder: Encoder, profiles: Tensor, examples: Examples, random: np.random.Generator) -> Tensor:
    """The cross-entropies of naming and of counting, on one batch."""
    clips, voices = zip(*(examples.draw(random) for _ in range(_CLIPS_PER_STEP)), strict=True)
    cochleograms, masks, shares, weights, talkers = as_tensors(clips)
    # A sample of the other voices stands in for all of them.
    rivals = list(dict.fromkeys([*np.ravel(voices).tolist(), *random.permutation(len(profiles)).tolist()]))[:_RIVALS]
    own = functional.normalize(profiles[torch.tensor(voices)], dim=2)
    with torch.autocast("cpu", torch.bfloat16):
        embeddings, counts = encoder.voices(encoder.filters(cochleograms, masks))
        logits = embeddings @ functional.normalize(profiles[rivals], dim=1).T
    first, second = torch.einsum("cshe,cve->vcsh", embeddings.float(), own)
    errors = logits.float().logsumexp(3) - shares * first - (1 - shares) * second
    counting = functional.cross_entropy(counts.float().flatten(0, 1), talkers.flatten())
    return torch.stack([(errors * weights).sum() / weights.sum(), counting])


def orthogonalised(gradient: Tensor) -> Tensor:
    """The nearest matrix with all singular values near 1, by Newton-Schulz steps, as the Muon optimiser takes."""
    matrix = gradient.flatten(1).bfloat16()
    tall = matrix.shape[0] > matrix.shape[1]
    matrix = (matrix.T if tall else matrix) / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.775 * gram + 2.0315 * gram @ gram) @ matrix
    return (matrix.T if tall else matrix).reshape(gradient.shape).float()


@torch.no_grad()
def pooled_profiles(encoder: Encoder, examples: Examples) -> Tensor:
    """(voices, EMBEDDING): where a trained encoder puts each voice. From random profiles, fine-tuning would stall."""
    random, pooled = np.random.default_rng(0), []
    for voices in batched(range(examples.voices), _CLIPS_PER_STEP, strict=False):
        clips = [examples.solo(voice, random) for voice in voices for _ in range(_CLIPS_PER_PROFILE)]
        cochleograms, masks, _, weights, _ = as_tensors(clips)
        with torch.autocast("cpu", torch.bfloat16):
            embeddings = encoder.voices(encoder.filters(cochleograms, masks))[0]
        sums = torch.einsum("cshe,csh->ce", embeddings.float(), weights)
        pooled.append(sums.reshape(len(voices), -1, EMBEDDING).sum(1))
    return functional.normalize(torch.cat(pooled), dim=1)


def pace_at(step: int, steps: int, fine_tuning: bool) -> float:
    """The share of the full learning rates."""
    warm_up, left = min(step / _WARM_UP_STEPS, 1), 1 - step / steps
    return warm_up * (_FINE_TUNING_PACE * left if fine_tuning else min(1, left / _DECAYING_SHARE + 0.01))


def train(examples: Examples, checkpoint: Path, steps: int, fine_tuning: bool) -> None:
    encoder, start = Encoder(), torch.randn(examples.voices, EMBEDDING) * 0.1
    if fine_tuning and not checkpoint.exists():
        random = np.random.default_rng(0)
        encoder = shipped_encoder(*as_tensors([examples.draw(random)[0] for _ in range(_CLIPS_PER_STEP)])[:2])
        start = pooled_profiles(encoder.eval(), examples)
    encoder = encoder.train().to(memory_format=torch.channels_last)
    profiles = torch.nn.Parameter(start)
    matrices = [weights for weights in encoder.parameters() if weights.ndim > 1]
    adam = torch.optim.Adam([profiles, *(w for w in encoder.parameters() if w.ndim == 1)], betas=(0.9, 0.99))
    momenta, done = [torch.zeros_like(weights) for weights in matrices], 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        encoder.load_state_dict(saved["encoder"])
        adam.load_state_dict(saved["adam"])
        profiles.data, momenta, done = saved["profiles"], saved["momenta"], saved["steps"]
    recent, started = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        pace = pace_at(step, steps, fine_tuning)
        recent.append((both := losses(encoder, profiles, examples, np.random.default_rng(step))).tolist())
        (both[0] + _COUNT_WEIGHT * both[1]).backward()
        adam.param_groups[0]["lr"] = _ADAM_RATE * pace
        adam.step()
        with torch.no_grad():
            for weights, momentum in zip(matrices, momenta, strict=True):
                momentum.lerp_(weights.grad, 0.08)
                weights *= 1 - _MUON_RATE * pace * _MUON_WEIGHT_DECAY
                weights -= _MUON_RATE * pace * orthogonalised(weights.grad.lerp(momentum, 0.92))
        adam.zero_grad()
        encoder.zero_grad()
        if step % _STEPS_PER_SAVE == 0 or step == steps:
            state = {"encoder": encoder.state_dict(), "adam": adam.state_dict()}
            draft = checkpoint.with_suffix(".tmp")
            torch.save({**state, "profiles": profiles.data, "momenta": momenta, "steps": step}, draft)
            draft.replace(checkpoint)
            naming, counting = np.mean(recent, axis=0)
            print(f"step {step}: naming {naming:.3f}, counting {counting:.3f}, {time.monotonic() - started:.0f} s")
            recent.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("background", "more", "sounds", "checkpoint"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--fine-tune", action="store_true")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    examples = Examples(arguments.background, arguments.more, arguments.sounds)
    train(examples, arguments.checkpoint, arguments.steps, arguments.fine_tune)


if __name__ == "__main__":
    main()
