"""Who owns each time-frequency cell, and each talker's sound on its own."""

import math
from pathlib import Path

import numpy as np

from msid_core.answers.evidence import Evidence
from msid_core.answers.judgement import Pair
from msid_core.answers.results import Identification, StageOne
from msid_core.arrays import Floats, softmax
from msid_core.checks import as_kind
from msid_core.errors import AudioError
from msid_core.explain.inspection import term_moments
from msid_core.gmm.composite import compose_beside
from msid_core.gmm.terms import Terms
from msid_core.parallel import Progress, no_progress
from msid_core.sound.channels import CHANNELS, FRAMES_PER_SECOND, channel_at
from msid_core.sound.recording import Recording, as_recording
from msid_core.timelines.timeline import UNKNOWN_VOICE

_GAINS_DB = (0.0, -3.0, -6.0)
_FRAMES_AT_ONCE = 8
_TERMS = 32
"""Of each talker, in each frame."""
_MOST_Z_ABOVE = 0.7
"""A cell further above a model costs it no more, since the other voice may explain that."""
# Neighbouring channels overlap, so the likelihoods are far more certain than the evidence.
_TEMPERATURE = 7.0
_SOFTNESS_DB = 4.3
_SMOOTHING_FRAMES = 1.5
_SHARPNESS = 1.5
_STFT_SECONDS = 0.048


def ownership(result: StageOne, pair: tuple[int, int], progress: Progress = no_progress) -> Floats:
    """(frames, 128): the chance that the pair's first talker dominates each cell, or ½ where nothing was scored.

    It is averaged over each frame's likeliest composite terms, because the best term alone flickers.
    """
    from scipy.ndimage import gaussian_filter1d  # Slow to import.

    evidence = result.evidence
    frames = result.frames
    shares = np.full((len(frames.active), CHANNELS), 0.5, np.float32)
    for start in range(0, len(evidence), _FRAMES_AT_ONCE):
        progress(start / len(evidence), "Sharing out the cells")
        some = slice(start, start + _FRAMES_AT_ONCE)
        logs, leads = _likeliest_terms(evidence, some, pair)
        other_logs, other_leads = _likeliest_terms(evidence, some, (pair[1], pair[0]))
        weights = softmax(np.hstack([logs, other_logs]) / _TEMPERATURE)
        dominates = 0.5 + 0.5 * np.tanh(np.hstack([leads, -other_leads]) / (2 * _SOFTNESS_DB))
        shares[frames.rows[some]] = np.einsum("ft,ftc->fc", weights, dominates)
    nearest_scored = np.arange(CHANNELS).clip(frames.band.low, frames.band.high - 1)
    smooth = gaussian_filter1d(shares[:, nearest_scored], _SMOOTHING_FRAMES, axis=0).clip(0, 1)
    sharpened: Floats = smooth**_SHARPNESS / (smooth**_SHARPNESS + (1 - smooth) ** _SHARPNESS)
    return sharpened


def _likeliest_terms(evidence: Evidence, rows: slice, pair: tuple[int, int]) -> tuple[Floats, Floats]:
    """(frames, terms) log likelihoods, and (frames, terms, 128) dB by which the first talker's mean is the larger."""
    features, tiles = evidence.features[rows], evidence.models.on(evidence.band)
    fixed, frames = _terms_beneath(features, evidence, pair[0]), np.repeat(np.arange(len(features)), _TERMS)
    found = compose_beside(features, frames, np.full_like(frames, pair[1]), fixed, tiles, evidence.cap, _GAINS_DB)
    means, _ = term_moments(evidence, pair, found)
    return found.log_likelihood.reshape(-1, _TERMS), (means[:, 0] - means[:, 1]).reshape(-1, _TERMS, CHANNELS)


def _terms_beneath(features: Floats, evidence: Evidence, speaker: int) -> Terms:
    """For each of (frames, 128), the terms that fit it best if another voice may explain whatever lies above them."""
    gmm, inside, gains = evidence.models.gmms[speaker], evidence.band.channels, np.array(_GAINS_DB, np.float32)
    shifts = gains + evidence.models.on(evidence.band).offset[speaker]
    z = (features[:, None, inside] - shifts[:, None])[:, :, None] - gmm.means[:, inside]
    z /= np.sqrt(gmm.variances[:, inside])
    z.clip(-math.sqrt(evidence.cap), _MOST_Z_ABOVE, out=z)
    costs = np.einsum("fgkc,fgkc->fgk", z, z) - 2 * np.log(gmm.weights)
    best = np.argpartition(costs.reshape(len(features), -1), _TERMS)[:, :_TERMS]
    gain, component = np.divmod(best.ravel(), len(gmm.weights))
    return Terms(np.full_like(gain, speaker), component, gains[gain])


def separate(
    recording: str | Path | Recording,
    result: Identification,
    pair: tuple[int, int] | None = None,
    progress: Progress = no_progress,
) -> dict[str, Floats]:
    """Separate the two talkers of one answer. For a whole conversation, see `save_tracks`.

    Args:
        recording: The sound that gave the result.
        result: From `identify`.
        pair: Two indices into `result.names`; by default the talkers of the answer.
        progress: Called with the fraction done and the current step.

    Returns:
        Each talker's (samples,) over the analysed stretch, by name. They add up to the mixture. A talker who isn't
        enrolled is "unknown voice".

    Raises:
        AudioError: There is no speech, only one talker, or no enrolled voice.
    """
    recording = as_recording(recording)
    source = recording.path or recording.name
    if not as_kind("result", result, Identification).pairs:
        raise AudioError(f"{source}: there is no speech to separate")
    if pair is None and not result.heard:
        raise AudioError(f"{source}: no enrolled voice is heard; choose two talkers to separate")
    members = pair or _pair_of_talkers(result)
    if members[0] == members[1]:
        raise AudioError(f"{source}: only {result.names[members[0]]} is heard; choose two talkers to separate")
    names = [result.names[member] for member in members]
    if pair is None:
        names = [name if name in result.heard else UNKNOWN_VOICE for name in names]
    halves = apply_shares(recording, result.frames.start, ownership(result, members, progress))
    return dict(zip(names, halves, strict=True))


def can_separate(result: Identification) -> bool:
    """Whether the answer has two talkers, and a model for each."""
    return bool(result.heard and result.pairs) and len(set(_pair_of_talkers(result))) == 2


def _pair_of_talkers(result: Identification) -> Pair:
    """An unknown voice has no model, so the member who fits best beside the known one stands in for it."""
    known = result.pairs[0].members[0]
    if result.verdict == "one":
        return known, known
    pairs = (pair.members for pair in result.scored_pairs if known in pair.members)
    partners = (member for pair in pairs for member in pair if member != known)
    return known, next(partners, known)


def apply_shares(recording: Recording, first_frame: int, shares: Floats) -> tuple[Floats, Floats]:
    """The sound under a (frames, 128) mask, and the rest."""
    from scipy.signal import ShortTimeFFT  # Slow to import.

    rate = recording.rate
    # A last frame spans two hops, and a file may end up to one hop after that.
    stop = first_frame + len(shares) + 2 * (first_frame + len(shares) == len(recording.frame_store))
    samples = recording.samples(first_frame / FRAMES_PER_SECOND, stop / FRAMES_PER_SECOND)
    transform = ShortTimeFFT(np.hanning(round(_STFT_SECONDS * rate)), rate // FRAMES_PER_SECOND, rate)
    spectra = transform.stft(samples)
    frame = np.rint(transform.t(len(samples)) * FRAMES_PER_SECOND - 1).astype(int).clip(0, len(shares) - 1)
    spectra *= shares[np.ix_(frame, np.rint(channel_at(transform.f)).astype(int))].T
    first = transform.istft(spectra, k1=len(samples)).astype(np.float32)
    return first, samples - first
