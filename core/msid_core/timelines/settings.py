"""The constants of decoding. `python -m training.fit_timeline` chooses them on held-out talkers."""

from typing import NamedTuple


class Settings(NamedTuple):
    speech_bias: float = -0.8
    """Log odds added to a step for any speech."""
    overlap_bias: float = -0.1
    """The same for a second talker."""
    self_overlap_bias: float = -3.0
    """The log odds that what sounds like two talkers is one, as with an echo."""
    name_weight: float = 0.65
    """Neighbouring steps say much the same, so each counts for less than its log likelihood ratio."""
    switch_cost: float = 3.0
    """The log odds against someone starting or stopping in a step."""
    recording_weight: float = 0.95
    """How much a member is judged by their own solo turns in this recording, and not by their enrolment."""
    cluster_offset: float = 4.5
    """Taken from a cluster's log likelihood ratios, which are measured on the very speech that it is made of."""
    newcomer_cost: float = 1.0
    """Taken from the log likelihood ratios of a member with no cluster."""
    stranger_cost: float = 1.0
    """The same for a stranger with none."""
    overlapped_stranger_cost: float = 2.0
    """Taken from that stranger's too where two people talk, since overlap lowers every member's ratios."""
    least_evidence: float = 25.0
    """The summed log likelihood ratio by which a voice with no cluster must beat the silent voices, to be kept."""
