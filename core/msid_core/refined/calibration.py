"""Learning, on mixtures of held-out speech, how far to trust the classifier for this bank."""

from collections.abc import Callable

import numpy as np

from msid_core.arrays import Bools, Floats, Ints, softmax
from msid_core.refined.inputs import network_inputs
from msid_core.refined.loss import audible
from msid_core.refined.mixing import ALONE_DB, HELD_OUT, Mixer
from msid_core.refined.network import SPACING, Network
from msid_core.refined.shares import Support, shares_of
from msid_core.refined.verdicts import CUES, Outcome, read
from msid_core.scoring.credible import CANDIDATES

TRIALS_AT_ONCE = 12

_TRIAL_STEPS = (15, 30, 50, 50, 100, 100, 100, 100, 200, 300)
_RATIO_DB = 10
_ALONE_CHANCE, _TWICE_CHANCE = 0.15, 0.1
_ONE_STRANGER_CHANCE, _ONLY_STRANGERS_CHANCE = 0.1, 0.15
_HIDDEN_CHANCE = 0.5
_MIN_STEPS = 10
_WARINESS_RANGE, _WARINESS_SLOPE, _UNWARY_SECONDS = (1.0, 5.5), 2.0, 19
_SMALL_BANKS, _SMALL_BANK_WARINESS = (4, 12), 2.2
_RIDGE, _NEWTON_STEPS = 0.3, 12


def run_trials(network: Network, mixer: Mixer, random: np.random.Generator) -> list[tuple[Floats, Outcome]]:
    """The cues and the outcome of a few clips of one length."""
    speakers = network.voices - 1
    talkers, ratio_db, unknown = _draw_casts(speakers, random)
    mixtures = mixer.mix(talkers, ratio_db, random.choice(_TRIAL_STEPS), HELD_OUT, random)
    logits = network.forward(network_inputs(mixtures.relative, mixtures.masks))[0]
    trials = []
    coverages = mixtures.masks.sum(axis=1) / len(mixer.band)
    for clip, heard, cast, strange, coverage in zip(
        np.split(logits, TRIALS_AT_ONCE), audible(mixtures), talkers, unknown, coverages, strict=True
    ):
        if heard.sum() < _MIN_STEPS:
            continue
        # An enrolled voice whose output is hidden is a more lifelike stranger than a warped one.
        clip[..., cast[strange & (cast < speakers)]] = -np.inf
        shares = shares_of(clip[heard])
        support = Support(shares, np.argsort(-(shares[..., :-1] ** 2).sum(axis=(0, 1)))[:CANDIDATES].tolist())
        reading = read(shares, support, support.best_pairs(1)[0], SPACING * len(shares), coverage)
        trials.append((reading.cues, _outcome(reading.pair, set(cast[~strange]), bool(strange.any()))))
    return trials


def _draw_casts(speakers: int, random: np.random.Generator) -> tuple[Ints, Floats, Bools]:
    """(trials, 2) voices, (trials,) dB between them, and (trials, 2) whether each plays a stranger."""
    first = random.integers(speakers, size=TRIALS_AT_ONCE)
    second = (first + random.integers(1, max(2, speakers), size=TRIALS_AT_ONCE)) % speakers
    kind, strangeness = random.random((2, TRIALS_AT_ONCE))
    alone, one_voice = kind < _ALONE_CHANCE, kind < _ALONE_CHANCE + _TWICE_CHANCE
    only_strangers = strangeness < _ONLY_STRANGERS_CHANCE
    one_stranger = ~one_voice & (strangeness > 1 - _ONE_STRANGER_CHANCE)
    unknown = np.stack([only_strangers, only_strangers | one_stranger], axis=1)
    hidden = (random.random((TRIALS_AT_ONCE, 1)) < _HIDDEN_CHANCE) & (speakers > 3)
    talkers = np.where(unknown & ~hidden, speakers, np.stack([first, np.where(one_voice, first, second)], axis=1))
    return talkers, np.where(alone, ALONE_DB, random.uniform(-_RATIO_DB, _RATIO_DB, TRIALS_AT_ONCE)), unknown


def _outcome(pair: tuple[int, int], known: set[int], with_stranger: bool) -> Outcome:
    if len(known) == 2:
        return Outcome.TWO if known == set(pair) else Outcome.TWO_MISNAMED
    if not known:
        return Outcome.UNKNOWN
    if with_stranger:
        return Outcome.PARTIAL if pair[0] in known else Outcome.PARTIAL_MISNAMED
    return Outcome.ONE if pair[0] in known else Outcome.ONE_MISNAMED


def fit_weights(trials: list[tuple[Floats, Outcome]], tick: Callable[[], None]) -> Floats:
    """(CUES, outcomes): a multinomial logistic regression with a ridge, by Newton's method."""
    cues = np.array([cues for cues, _ in trials]).reshape(-1, CUES)
    wanted = np.eye(len(Outcome))[[outcome for _, outcome in trials]]
    weights = np.zeros((CUES, len(Outcome)))

    def cost(weights: Floats) -> float:
        return float(_RIDGE / 2 * (weights**2).sum() - np.log((softmax(cues @ weights) * wanted).sum(1) + 1e-300).sum())

    for _ in range(_NEWTON_STEPS):
        tick()
        chances = softmax(cues @ weights)
        gradient = cues.T @ (chances - wanted) + _RIDGE * weights
        spread = (cues[:, :, None] * chances[:, None]).reshape(len(cues), weights.size)
        hessian = _RIDGE * np.eye(weights.size) - spread.T @ spread
        for outcome in Outcome:
            hessian[outcome :: len(Outcome), outcome :: len(Outcome)] += (cues.T * chances[:, outcome]) @ cues
        step = np.linalg.solve(hessian, gradient.ravel()).reshape(weights.shape)
        weights = min((weights - size * step for size in (1, 0.5, 0.2, 0.05)), key=cost)
    return weights.astype(np.float32)


def wariness(seconds: float, speakers: int) -> float:
    """Log odds to add for a stranger.

    Real strangers pass for members more often than the trials' made-up ones do, and the gap grows with the speech:
    a classifier that knows its voices well sees through a disguise of them. A small bank has few voices to
    make strangers from, which widens the gap too.
    """
    for_speech = np.clip(_WARINESS_SLOPE * np.log(seconds / speakers / _UNWARY_SECONDS), *_WARINESS_RANGE)
    return float(max(for_speech, np.interp(speakers, _SMALL_BANKS, (_SMALL_BANK_WARINESS, 0))))
