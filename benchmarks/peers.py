"""Side by side with the gammatone package and scikit-learn."""

import statistics
from collections.abc import Callable
from functools import partial

import numpy as np
import soundfile
from gammatone.gtgram import gtgram
from sklearn.mixture import GaussianMixture

from benchmarks.report import Report, median_ms
from benchmarks.sets import RATE, Sets
from msid_core import Parameters, Recording, cochleogram, identify
from msid_core.arrays import Floats
from msid_core.gmm.model import Gmm
from msid_core.methods.table import METHODS
from msid_core.parameters import MethodName

_ROUNDS = 3


def _peer_features(samples: Floats) -> Floats:
    decibels: Floats = 20 * np.log10(gtgram(samples, RATE, 0.02, 0.01, 128, 80).T + 1e-9)
    return decibels


def _peer_model(gmm: Gmm) -> GaussianMixture:
    model = GaussianMixture(len(gmm.weights), covariance_type="diag")
    model.weights_, model.means_ = gmm.weights.astype(np.float32), gmm.means.astype(np.float32)
    model.precisions_cholesky_ = (gmm.variances**-0.5).astype(np.float32)
    return model


def measure(sets: Sets, report: Report) -> None:
    bank, gains = sets.bank(), np.array(Parameters().gains)
    sounds = [soundfile.read(path)[0] for path in sets.files("other-day", 45)]
    models = [_peer_model(speaker.gmm) for speaker in bank.speakers]

    def peer_stage_one(samples: Floats) -> object:
        shifted = (_peer_features(samples) - gains[:, None, None]).reshape(-1, 128).astype(np.float32)
        return [model.score_samples(shifted) for model in models]

    def answer(method: MethodName, samples: Floats) -> object:
        return identify(Recording.from_samples(samples, RATE), bank, method=method)

    races: dict[str, tuple[Callable[[Floats], object], Callable[[Floats], object]]] = {
        "Cochleogram": (_peer_features, partial(cochleogram, rate=RATE)),
        **{f"Audio to answer, {method}": (peer_stage_one, partial(answer, method)) for method in METHODS},
    }
    report.table("A 2 s mixture and 34 speakers", "Libraries (ms)", "msid (ms)", "Times as fast")
    for label, (theirs, ours) in races.items():
        rounds = [(median_ms(theirs, sounds[::4]), median_ms(ours, sounds)) for _ in range(_ROUNDS)]
        peer, own = map(statistics.median, zip(*rounds, strict=True))
        report.row(label, peer, own, peer / own)
