"""SI-SDR gained by separating the SG and DG mixtures of `studio-sources`."""

import numpy as np
import soundfile

from benchmarks.sets import RATE, Sets, row
from msid_core.api import identify
from msid_core.arrays import Floats
from msid_core.corpus.scores import TWO_TALKERS
from msid_core.corpus.truth import Mixture, list_mixtures
from msid_core.explain.separation import separate
from msid_core.parallel import map_in_background
from msid_core.sound.recording import Recording


def si_sdr(estimate: Floats, source: Floats) -> float:
    target = estimate @ source / (source @ source) * source
    return float(20 * np.log10(np.linalg.norm(target) / np.linalg.norm(estimate - target)))


def measure(sets: Sets) -> None:
    bank = sets.bank()

    def gain(mixture: Mixture) -> float:
        sources = soundfile.read(mixture.path)[0].T
        recording = Recording.from_samples(sources.sum(axis=0), RATE)
        result = identify(recording, bank)
        if len(set(result.speakers)) < 2:
            return 0.0
        halves = list(separate(recording, result).values())
        matched = max(np.mean(list(map(si_sdr, order, sources))) for order in (halves, halves[::-1]))
        return float(matched - np.mean([si_sdr(sources.sum(axis=0), source) for source in sources]))

    mixtures = [each for each in list_mixtures(sets.folder / "studio-sources") if each.condition in TWO_TALKERS]
    gains = np.array(list(map_in_background(gain, mixtures)))
    row(f"Mean SI-SDR gain with the identified pair, {len(gains)} files (dB)", float(gains.mean()))
    for condition in TWO_TALKERS[:2]:
        row(condition, float(gains[[each.condition == condition for each in mixtures]].mean()))
