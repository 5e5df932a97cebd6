"""Write the layers that a bank's classifier starts from, by training one on the encoder's talkers.

    python -m training.pretrain_classifier BACKGROUND MORE

The classifiers of existing banks hold their own copy, and stay valid.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from msid_core.methods.refined.classifier import PRETRAINED_FILE, PRETRAINED_WIDTH, Classifier
from msid_core.methods.refined.learning import Plan, Speech, augmenter_of, learn
from msid_core.networks.runtime import MODELS
from msid_core.parallel import no_progress
from msid_core.sound.channels import Band
from training.acoustics import RATE
from training.corpus import Talker, split_talkers

_LEAST_SECONDS = 13.5
_STEPS = 6000
_TELEPHONE_CHANCE = 0.35


def pretrain(talkers: Sequence[Talker], steps: int, path: Path) -> None:
    random, band = np.random.default_rng(0), Band.of_rate(RATE)
    speech = [Speech([file for session in talker.sessions for file in session], band) for talker in talkers]
    augmenter = augmenter_of(speech, band, random, no_progress)
    classifier = Classifier.untrained(PRETRAINED_WIDTH, len(speech) + 1, random)
    learn(classifier, augmenter, Plan(PRETRAINED_WIDTH, steps, _TELEPHONE_CHANCE), random, no_progress)
    np.savez(path, *(layer.astype(np.float16) for layer in classifier.layers[:-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("background", "more"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    heard, _ = split_talkers(arguments.background, arguments.more)
    pretrain([talker for talker in heard if talker.seconds > _LEAST_SECONDS], _STEPS, MODELS / PRETRAINED_FILE)


if __name__ == "__main__":
    main()
