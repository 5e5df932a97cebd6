"""SI-SDR gained by separating the SG and DG mixtures of `studio-sources`."""

import numpy as np
import soundfile

from benchmarks.answers import of_two_talkers
from benchmarks.report import Report
from benchmarks.sets import RATE, Sets
from msid_core import Recording, identify, separate
from msid_core.arrays import Floats
from msid_core.corpus.truth import Mixture
from msid_core.parallel import map_in_background


def si_sdr(estimate: Floats, source: Floats) -> float:
    target = estimate @ source / (source @ source) * source
    return float(20 * np.log10(np.linalg.norm(target) / np.linalg.norm(estimate - target)))


def measure(sets: Sets, report: Report) -> None:
    bank = sets.bank()

    def gain(mixture: Mixture) -> float:
        sources = soundfile.read(mixture.path)[0].T
        recording = Recording.from_samples(sources.sum(axis=0), RATE)
        result = identify(recording, bank)
        if len(set(result.speakers)) < 2:
            return 0.0
        halves = list(separate(recording, result).values())
        matched = max(np.mean(list(map(si_sdr, order, sources, strict=False))) for order in (halves, halves[::-1]))
        return float(matched - np.mean([si_sdr(sources.sum(axis=0), source) for source in sources]))

    mixtures = of_two_talkers(sets.mixtures / "studio-sources")
    gains = np.array(list(map_in_background(gain, mixtures)))
    report.table("Talkers", "Mixtures", "Mean SI-SDR gained (dB)")
    for label, conditions in (("Same gender", ["SG"]), ("Different gender", ["DG"]), ("All", ["SG", "DG"])):
        chosen = gains[[mixture.condition in conditions for mixture in mixtures]]
        report.row(label, len(chosen), float(chosen.mean()))
