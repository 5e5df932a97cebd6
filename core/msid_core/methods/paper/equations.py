"""The paper's whole method in plain NumPy, to be read from top to bottom beside docs/method.md.

msid answers with the kernels in `gmm`, which are far faster, and the tests hold them to these equations.
A frame x is (channels,) dB on the band that is scored. `cap` is λ, and `gains` is the gain set G in dB.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.answers.credible import CANDIDATES
from msid_core.arrays import Floats, Ints
from msid_core.gmm.model import Gmm
from msid_core.parameters import Parameters
from msid_core.sound.channels import Band


class GainedModel(NamedTuple):
    """One speaker's GMM at every gain. A term is one component k at one gain g."""

    means: Floats
    """(terms, channels): μ_k + g."""
    variances: Floats
    """(terms, channels): σ²_k."""
    log_weights: Floats
    """(terms,): log(π_k / |G|)."""

    def term(self, index: int) -> GainedModel:
        return GainedModel(self.means[[index]], self.variances[[index]], self.log_weights[[index]])


def with_gains(gmm: Gmm, band: Band, gains: Sequence[float]) -> GainedModel:
    """The model's terms, with g changing fastest. Like the frames, it is first put at 0 dB on this band."""
    level = 10 * np.log10(np.mean(10 ** (gmm.spectrum[band.channels] / 10)))
    means = gmm.means[:, None, band.channels] - level + np.array(gains, float)[:, None]
    return GainedModel(
        means=means.reshape(-1, len(band)),
        variances=np.repeat(gmm.variances[:, band.channels].astype(float), len(gains), axis=0),
        log_weights=np.repeat(np.log(gmm.weights / len(gains)), len(gains)),
    )


def capped_log_density(x: Floats, means: Floats, variances: Floats, cap: float) -> Floats:
    """−½ Σ_d [min(z², λ) + log 2πσ²], where z² = (x_d − μ_d)² / σ²_d."""
    z_squared = (x - means) ** 2 / variances
    return np.asarray(-0.5 * (np.minimum(z_squared, cap) + np.log(2 * np.pi * variances)).sum(axis=-1))


def term_likelihoods(x: Floats, model: GainedModel, cap: float) -> Floats:
    """(terms,): each term's log weight plus its capped log density."""
    return np.asarray(model.log_weights + capped_log_density(x, model.means, model.variances, cap))


def frame_likelihood(x: Floats, model: GainedModel, cap: float) -> float:
    """log p(x | m): the best term's."""
    return float(term_likelihoods(x, model, cap).max())


def posteriors(log_likelihoods: Floats) -> Floats:
    """(frames, speakers): b_t(m) = p(x_t | m) / Σ_m' p(x_t | m')."""
    return np.asarray(np.exp(log_likelihoods - np.logaddexp.reduce(log_likelihoods, axis=1, keepdims=True)))


def credible_scores(b: Floats, gamma: float) -> Floats:
    """(speakers,): Σ_t b_t(m), over the frames where b_t(m) > γ."""
    return np.asarray(np.where(b > gamma, b, 0).sum(axis=0))


def candidates(b: Floats, gamma: float, count: int = CANDIDATES) -> Ints:
    """The speakers with the best credible scores, best first. The plain sum of b_t(m) breaks ties."""
    return np.lexsort((-b.sum(axis=0), -credible_scores(b, gamma)))[:count]


def composite_likelihoods(x: Floats, first: GainedModel, second: GainedModel, cap: float) -> Floats:
    """(first's terms, second's terms): each channel takes the mean and variance of the term with the larger mean."""
    first_is_louder = first.means[:, None] >= second.means
    means = np.where(first_is_louder, first.means[:, None], second.means)
    variances = np.where(first_is_louder, first.variances[:, None], second.variances)
    log_weights = first.log_weights[:, None] + second.log_weights
    return np.asarray(log_weights + capped_log_density(x, means, variances, cap))


def full_composition(x: Floats, first: GainedModel, second: GainedModel, cap: float) -> float:
    """The best of all composite terms, taken a row at a time to bound the memory."""
    rows = range(len(first.means))
    return max(float(composite_likelihoods(x, first.term(row), second, cap).max()) for row in rows)


def fast_composition(x: Floats, first: GainedModel, second: GainedModel, cap: float) -> float:
    """Fix the best single term of the two models, and search only the other model."""
    if frame_likelihood(x, second, cap) > frame_likelihood(x, first, cap):
        first, second = second, first
    fixed = first.term(int(term_likelihoods(x, first, cap).argmax()))
    return float(composite_likelihoods(x, fixed, second, cap).max())


def identify(
    features: Floats, gmms: Sequence[Gmm], band: Band, parameters: Parameters, *, full: bool = False
) -> dict[tuple[int, int], float]:
    """Both stages on (frames, 128) features: each pair's total log likelihood, with the answer first."""
    frames = features[:, band.channels]
    cap = parameters.lambda_
    models = [with_gains(gmm, band, parameters.gains) for gmm in gmms]

    # Stage one: credible frames choose the candidates.
    log_likelihoods = np.array([[frame_likelihood(x, model, cap) for model in models] for x in frames])
    chosen = candidates(posteriors(log_likelihoods), parameters.gamma, parameters.candidates).tolist()

    # Stage two: the best candidate is paired with each of them, itself included.
    compose = full_composition if full else fast_composition
    leader = chosen[0]
    totals = {(leader, other): sum(compose(x, models[leader], models[other], cap) for x in frames) for other in chosen}
    return dict(sorted(totals.items(), key=lambda item: -item[1]))
