"""Whose a voice is, from all of its speech.

No one threshold on likeness holds across rooms and telephones. A fitted network weighs it against the length of the
speech and of the enrolment, the mismatch between them, the other members, and the other voices of the recording.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, Ints, softmax
from msid_core.networks.encoder import STEPS_PER_SECOND, unit
from msid_core.networks.fitted import Features, fitted_network
from msid_core.parameters import Parameters
from msid_core.sound.channels import CHANNELS
from msid_core.timelines.steps import Members, StepScores

SHORTLIST = 3
"""How many members each voice is compared with."""

_LEAST_CHANCE = 0.5
"""A voice is unknown unless one name is likelier than the other names and a stranger together."""
_SHARE_FLOOR = 0.01
_LEAST_WITNESS_SECONDS = 1.5
"""Another voice says something about this one only if it talks alone for this long."""
_USUAL_COSINE = 0.3
_USUAL_RATIO = -3.0
_USUAL_LOG_SHARE = -3.0
"""These three stand in where there is no other member or voice to compare with."""


class VoiceSums(NamedTuple):
    """Sums over each voice's speech, with each step weighted by its seconds. Merging two voices is adding them."""

    seconds: Floats
    """(voices,)."""
    solo_seconds: Floats
    band: Floats
    """(voices,): the share of the 128 channels."""
    dryness: Floats
    embeddings: Floats
    """(voices, EMBEDDING)."""
    lengths: Floats
    """(voices,): of the embeddings."""
    background: Floats
    """(voices,): see `Encoding.background`."""
    ratios: Floats
    """(voices, members), as are the rest."""
    log_shares: Floats
    band_mismatch: Floats
    spectral_mismatch: Floats

    @classmethod
    def of(cls, scores: StepScores, weights: Floats) -> VoiceSums:
        """`weights` is (steps, heads, voices): how much of each of the encoder's heads is each voice's."""
        steps, heads, voices = weights.shape
        encoding, members = scores.encoding, scores.members
        by_head = weights.reshape(-1, voices).T / np.float32(heads * STEPS_PER_SECOND)
        by_step = by_head.reshape(voices, steps, heads).sum(axis=2)
        seconds = by_step.sum(axis=1)
        embeddings = encoding.embeddings.reshape(steps * heads, -1)
        ratios = np.broadcast_to(scores.ratios, (steps, heads, len(members.names))).reshape(steps * heads, -1)
        shares = np.ones((steps, 1)) if scores.shares is None else scores.shares
        return cls(
            seconds=seconds,
            solo_seconds=by_step @ np.exp(scores.talkers[:, 1]),
            band=seconds * len(scores.band) / CHANNELS,
            dryness=seconds * scores.dryness,
            embeddings=by_head @ embeddings,
            lengths=by_head @ np.linalg.norm(embeddings, axis=1),
            background=by_head @ encoding.background.ravel(),
            ratios=by_head @ ratios,
            log_shares=by_step @ np.log(shares + _SHARE_FLOOR),
            band_mismatch=np.outer(seconds, members.band_mismatch),
            spectral_mismatch=np.outer(seconds, members.spectral_mismatch),
        )

    @classmethod
    def joined(cls, parts: Sequence[VoiceSums]) -> VoiceSums:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def grouped(self, membership: Floats) -> VoiceSums:
        """`membership` is (groups, voices) ones and zeros."""
        return VoiceSums._make(membership @ rows for rows in self)

    def mean(self, sums: Floats) -> Floats:
        """One of the fields, over each voice's seconds."""
        return np.asarray(sums.T / (self.seconds + 1e-6)).T


class Identity(NamedTuple):
    member: int | None
    """None for an unknown voice."""
    closest: int
    confidence: float
    """The chance that the voice is that member's, or for an unknown one that it is no member's."""


def naming_network(members: Members, has_classifier: bool) -> str:
    """Each kind of evidence has its own calibration."""
    return "name-by-" + ("ratios" if members.profiles is None else "classifier" if has_classifier else "profiles")


def identities(
    sums: VoiceSums, members: Members, has_classifier: bool, parameters: Parameters, sharing: Floats | None = None
) -> list[Identity]:
    """`sharing` is (voices, voices), from 0 to 1: how far each two may be one person, and so share a name."""
    shortlists, features = naming_features(sums, members, has_classifier)
    logits = fitted_network(naming_network(members, has_classifier)).logits(features)[..., 0]
    stranger = parameters.unknown_bias if parameters.strangers else -np.inf
    if sharing is not None:
        logits = logits + _rivalry(shortlists, logits, stranger, sharing)
    found = []
    for shortlist, own in zip(shortlists.tolist(), logits, strict=True):
        *chances, unknown = softmax(np.append(own, stranger)).tolist()
        closest, chance = shortlist[own.argmax()], max(chances)
        is_named = chance >= _LEAST_CHANCE or not parameters.strangers
        found.append(Identity(closest, closest, chance) if is_named else Identity(None, closest, unknown))
    return found


def _rivalry(shortlists: Ints, logits: Floats, stranger: float, sharing: Floats) -> Floats:
    """(voices, shortlist): what a name's log odds lose because another voice may have it."""
    chances = softmax(np.pad(logits, ((0, 0), (0, 1)), constant_values=stranger))[:, :-1]
    # (voices, shortlist, other voices)
    claims = ((shortlists[:, :, None, None] == shortlists) * chances).sum(axis=-1)
    return np.asarray(np.log(1 - claims * (1 - sharing[:, None])).sum(axis=-1))


def naming_features(sums: VoiceSums, members: Members, has_classifier: bool) -> tuple[Ints, Features]:
    """The (voices, shortlist) likeliest members of each voice, and features of that shape."""
    ratios, voices = sums.mean(sums.ratios), unit(sums.embeddings)
    shortlists = np.argsort(-ratios, axis=1)[:, :SHORTLIST]
    rows = np.arange(len(ratios))[:, None]
    # (voices, voices): whether the second can serve as a yardstick for the first.
    witnesses = (sums.solo_seconds >= _LEAST_WITNESS_SECONDS) & (rows != rows.T)
    likeness = voices @ voices.T

    def contrasts(name: str, table: Floats, usual: float) -> dict[str, Floats]:
        """A score in (voices, members), beside the other members' and the other voices'."""
        own = table[rows, shortlists]
        is_rival = np.arange(table.shape[1]) != shortlists[..., None]
        return {
            name: own,
            f"best_rival_{name}": _highest(table[:, None], is_rival, usual),
            f"mean_rival_{name}": _mean(table[:, None], is_rival, usual),
            f"best_other_voice_{name}": _highest(table.T[shortlists], witnesses[:, None], usual),
            f"mean_other_voice_{name}": _mean(table.T[shortlists], witnesses[:, None], usual),
            f"best_other_match_{name}": _highest(table.max(axis=1), witnesses, usual)[:, None],
        }

    claimants = np.where(witnesses[:, None], ratios.T[shortlists], -np.inf).argmax(axis=2)
    features = {
        **contrasts("ratio", ratios, _USUAL_RATIO),
        "log_seconds": np.log(sums.seconds + 0.1)[:, None],
        "solo_share": sums.mean(sums.solo_seconds)[:, None],
        "coherence": (np.linalg.norm(sums.embeddings, axis=1) / (sums.lengths + 1e-6))[:, None],
        "band": sums.mean(sums.band)[:, None],
        "dryness": sums.mean(sums.dryness)[:, None],
        "band_mismatch": sums.mean(sums.band_mismatch)[rows, shortlists],
        "spectral_mismatch": sums.mean(sums.spectral_mismatch)[rows, shortlists],
        "log_enrolment_seconds": np.log(members.seconds + 1)[shortlists],
        "log_members": np.log(len(members.names)),
        "is_only_member": len(members.names) == 1,
        "is_only_voice": ~witnesses.any(axis=1, keepdims=True),
        "likeness_to_other_voices": _mean(likeness, witnesses, _USUAL_COSINE)[:, None],
        "likeness_to_other_claimant": np.where(witnesses[rows, claimants], likeness[rows, claimants], _USUAL_COSINE),
    }
    if (profiles := members.profiles) is not None:
        is_other = np.arange(len(profiles)) != shortlists[..., None]
        features |= contrasts("cosine", voices @ profiles.T, _USUAL_COSINE)
        features["likeness_among_members"] = _mean(profiles[shortlists] @ profiles.T, is_other, _USUAL_COSINE)
        features["profile_ratio"] = sums.mean(sums.embeddings @ profiles.T - sums.background[:, None])[rows, shortlists]
    if has_classifier:
        features |= contrasts("log_share", sums.mean(sums.log_shares), _USUAL_LOG_SHARE)
    return shortlists, features


def _highest(values: Floats, chosen: np.ndarray, usual: float) -> Floats:
    return np.where(chosen.any(axis=-1), np.where(chosen, values, -np.inf).max(axis=-1), usual)


def _mean(values: Floats, chosen: np.ndarray, usual: float) -> Floats:
    counts = chosen.sum(axis=-1)
    return np.where(counts, (values * chosen).sum(axis=-1) / np.maximum(counts, 1), usual)
