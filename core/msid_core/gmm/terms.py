"""What a search for the best terms takes and finds."""

from collections.abc import Collection
from typing import NamedTuple

from msid_core.arrays import Floats, Ints

NO_START = -1
"""In place of a component, when there is no earlier best term to start from."""


class Terms(NamedTuple):
    """One (speaker, component, gain in dB) for each job."""

    speaker: Ints
    component: Ints
    gain: Floats


class Start(NamedTuple):
    """For each job of a search, a term that is no worse than any other at the `beaten` gains."""

    component: Ints
    gain: Floats
    beaten: Collection[float] = ()
