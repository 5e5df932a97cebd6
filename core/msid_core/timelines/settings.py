"""The constants of the timeline algorithm. `python -m training.fit_timeline` chooses them on held-out talkers."""

from typing import NamedTuple


class Settings(NamedTuple):
    model_weight: float = 0.5
    """The segmentation model's share of the log probabilities of each count. The encoder has the rest."""
    speech_bias: float = -0.8
    overlap_bias: float = -0.1
    """Log odds added to a step for any speech, and for a second talker."""
    name_weight: float = 0.5
    """Neighbouring steps say much the same, so each counts for less than its log likelihood ratio."""
    switch_cost: float = 4.0
    """The log odds against someone starting or stopping in a step."""
    same_voice: float = 0.55
    """The mean cosine between the pieces of two clusters above which they are one voice."""
    same_discovered_voice: float = 0.5
    """The same when discovering voices, where no name can join two clusters again."""
    member_threshold: float = -1.0
    """The mean log likelihood ratio above which a cluster is a member's."""
    second_cluster_margin: float = 2.0
    """How far a cluster may fall behind a member's best one and still be theirs."""
    recording_weight: float = 0.95
    """How much a member is judged by their own solo turns in this recording, and not by their enrolment."""
    cluster_offset: float = 4.5
    """Taken from a cluster's log likelihood ratios, which are measured on the very speech that it is made of."""
    newcomer_cost: float = 1.0
    stranger_cost: float = 1.0
    """Taken from the log likelihood ratios of a member with no cluster, and of a stranger with none."""
    overlapped_stranger_cost: float = 2.0
    """Taken from that stranger's too where two people talk, since overlap lowers every member's ratios."""
    least_evidence: float = 25.0
    """The summed log likelihood ratio by which a voice with no cluster must beat the silent voices, to be kept."""
    confidence: tuple[float, float, float] = (1.7, 0.11, 0.24)
    """A turn's log odds: a constant, and weights for its mean lead over the silent voices and for its log length."""
