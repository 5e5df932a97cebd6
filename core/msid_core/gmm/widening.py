"""Scoring a bank on its wide band when a few speakers were enrolled on a narrower one, such as the telephone's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from msid_core.arrays import Floats, to_db, to_power
from msid_core.gmm.model import Gmm
from msid_core.sound.channels import Band

_WIDE_SHARE = 0.88
"""Of the widest band's channels. Losing fewer, as 16 kHz sound does beside 48 kHz, costs too little to matter."""
_MAX_DONORS = 40
# Chosen on talkers outside the evaluation sets.
_NEIGHBOURS = 8
"""The donors' components that a missing channel is predicted from."""
_REACH_CHANNELS = 30
"""A known channel's weight in the likeness falls by 1/e over this distance from the gap."""
_LEVEL_WEIGHT = 0.5
"""The share of a component's level that is taken out before it is compared."""
_SPREAD_WEIGHT = 0.5
"""The share of the neighbours' own variance that widens a predicted channel."""


def scored_band(gmms: Sequence[Gmm]) -> Band:
    """The channels that all the wide speakers share, or that everyone does if most are narrow."""
    widest = max((len(gmm.band) for gmm in gmms), default=0)
    wide = [gmm for gmm in gmms if len(gmm.band) >= _WIDE_SHARE * widest]
    return reduce(Band.__and__, (gmm.band for gmm in (wide if 2 * len(wide) >= len(gmms) else gmms)), Band())


def widened(gmms: Sequence[Gmm], band: Band) -> tuple[Gmm, ...]:
    """The models, each with the channels of `band` that it lacks predicted from the others. Their `band` stays."""
    donors = [gmm for gmm in gmms if gmm.band & band == band][:_MAX_DONORS]
    return tuple(gmm if gmm.band & band == band else _filled(gmm, donors, band) for gmm in gmms)


def _filled(gmm: Gmm, donors: Sequence[Gmm], band: Band) -> Gmm:
    """Each component takes the mean and spread of the donors' components that are most like it beside the gap."""
    known = gmm.band & band
    shifts = [_level(gmm, known.channels) - _level(donor, known.channels) for donor in donors]
    pool = np.concatenate([donor.means + shift for donor, shift in zip(donors, shifts, strict=True)])
    pool_variances = np.concatenate([donor.variances for donor in donors])
    usual_spectrum = np.mean([donor.spectrum + shift for donor, shift in zip(donors, shifts, strict=True)], axis=0)
    means, variances, spectrum = gmm.means.copy(), gmm.variances.copy(), gmm.spectrum.copy()
    for gap, edge in ((slice(known.low), known.low), (slice(known.high, None), known.high)):
        # The harmonics next to a missing bass give its pitch, and the channels below a missing top show its hiss.
        channels = np.arange(known.low, known.high)
        weights = np.exp(-np.abs(channels - edge) / _REACH_CHANNELS).astype(np.float32)
        own, theirs = gmm.means[:, channels], pool[:, channels]
        own_level, their_level = (_LEVEL_WEIGHT * values @ weights / weights.sum() for values in (own, theirs))
        own, theirs = own - own_level[:, None], theirs - their_level[:, None]
        nearest = np.argsort(theirs**2 @ weights - 2 * (own * weights) @ theirs.T, axis=1)[:, :_NEIGHBOURS]
        neighbours = pool[nearest, gap] + (own_level[:, None] - their_level[nearest])[:, :, None]
        means[:, gap], spectrum[gap] = neighbours.mean(axis=1), usual_spectrum[gap]
        variances[:, gap] = pool_variances[nearest, gap].mean(axis=1) + _SPREAD_WEIGHT * neighbours.var(axis=1)
    return replace(gmm, means=means, variances=variances, spectrum=spectrum)


def _level(gmm: Gmm, channels: slice) -> Floats:
    return to_db(to_power(gmm.spectrum[channels]).mean()).astype(np.float32)
