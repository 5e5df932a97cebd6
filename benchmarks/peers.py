"""Side by side with the gammatone package, scikit-learn and a bare matrix product."""

import subprocess
import sys
import tempfile
import warnings

import numpy as np
import soundfile
from gammatone.gtgram import gtgram
from sklearn.mixture import GaussianMixture

from benchmarks.sets import RATE, Sets, median_ms, row, seconds_for
from msid_core.api import identify
from msid_core.arrays import Floats
from msid_core.bank.enrolment import find_voices
from msid_core.gmm.model import Gmm
from msid_core.methods.analysis import Analysis, analyse
from msid_core.parameters import METHOD_NAMES, Parameters
from msid_core.sound.cochleogram import cochleogram
from msid_core.sound.recording import Recording

_PEER_SPEAKERS = 2


def _peer_features(samples: Floats) -> Floats:
    decibels: Floats = 20 * np.log10(gtgram(samples, RATE, 0.02, 0.01, 128, 80).T + 1e-9)
    return decibels


def _peer_model(gmm: Gmm, kind: type) -> GaussianMixture:
    model = GaussianMixture(len(gmm.weights), covariance_type="diag")
    model.weights_, model.means_ = gmm.weights.astype(kind), gmm.means.astype(kind)
    model.precisions_cholesky_ = (gmm.variances**-0.5).astype(kind)
    return model


def measure(sets: Sets) -> None:
    bank, gains = sets.bank(), np.array(Parameters().gains)
    sounds = [soundfile.read(path)[0] for path in sets.files("other-day", 23)]
    row("", "Peer (ms)", "msid (ms)", "Times faster")
    peer, ours = median_ms(_peer_features, sounds[:15]), median_ms(lambda x: cochleogram(x, RATE), sounds)
    row("Cochleogram", peer, f"{ours:.2f}", peer / ours)

    for kind in (np.float64, np.float32):
        models = [_peer_model(gmm, kind) for gmm in bank.models.gmms]

        def peer_stage_one(samples: Floats, models: list[GaussianMixture] = models) -> object:
            shifted = (_peer_features(samples) - gains[:, None, None]).reshape(-1, 128).astype(models[0].means_.dtype)
            return [model.score_samples(shifted) for model in models]

        peer = median_ms(peer_stage_one, sounds[:10])
        for method in METHOD_NAMES:
            ours = median_ms(lambda x, m=method: identify(Recording.from_samples(x, RATE), bank, method=m), sounds)  # type: ignore[misc]
            row(f"Audio to answer, {method}; scikit-learn in {kind.__name__}", peer, ours, peer / ours)

    stretches = [analyse(Recording.from_samples(samples, RATE), bank).stretch for samples in sounds]
    ours = median_ms(lambda each: Analysis(bank, each).stage_one(Parameters(method="paper")), stretches)
    components = sum(len(gmm.weights) for gmm in bank.models.gmms)
    for label, depth in (("x and x² terms", 2), ("one term a channel", 1)):
        left = np.ones((len(stretches[0].frames.rows) * len(gains), depth * len(stretches[0].frames.band)), np.float32)
        right, out = np.ones((left.shape[1], components), np.float32), np.empty((len(left), components), np.float32)
        product = median_ms(lambda both: np.matmul(both[0], both[1], out=both[2]), [(left, right, out)] * 30)
        row(
            f"Stage one against a {left.shape} × {right.shape} product ({label})",
            product,
            ours,
            f"{product / ours:.2f}",
        )

    voices = find_voices(sets.folder / "enrol")

    def peer_enrolment() -> None:
        for files in list(voices.values())[:_PEER_SPEAKERS]:
            features = np.concatenate([_peer_features(soundfile.read(path)[0]) for path in files])
            GaussianMixture(256, covariance_type="diag", reg_covar=4, max_iter=3, random_state=0).fit(features)

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        command = [
            sys.executable,
            "-m",
            "msid_gui",
            "enroll",
            str(sets.folder / "enrol"),
            "--bank",
            folder,
            "--method=paper",
        ]
        ours = seconds_for(lambda: subprocess.run(command, check=True, capture_output=True))
        sizes = [sum(path.stat().st_size for path in files) for files in voices.values()]
        peer = seconds_for(peer_enrolment) * sum(sizes) / sum(sizes[:_PEER_SPEAKERS])
    row(
        f"Enrolment in seconds, with three EM passes each; the peer scaled from {_PEER_SPEAKERS} speakers",
        peer,
        ours,
        peer / ours,
    )
