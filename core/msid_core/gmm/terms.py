"""What a search for the best terms takes and finds."""

from typing import NamedTuple

from msid_core.arrays import Floats, Ints


class Terms(NamedTuple):
    """One (speaker, component, gain in dB) for each job."""

    speaker: Ints
    component: Ints
    gain: Floats
