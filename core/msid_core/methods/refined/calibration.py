"""Learning, on mixtures of held-out speech, how far to trust the classifier for this bank."""

from collections.abc import Callable

import numpy as np

from msid_core.answers.credible import CANDIDATES
from msid_core.arrays import Bools, Floats, Ints, softmax
from msid_core.methods.refined.inputs import network_inputs
from msid_core.methods.refined.loss import audible
from msid_core.methods.refined.mixing import ALONE_DB, HELD_OUT, Mixer
from msid_core.methods.refined.network import SPACING, Network
from msid_core.methods.refined.shares import Heard, Support
from msid_core.methods.refined.verdicts import CUES, Calibration, Outcome, read

TRIALS_AT_ONCE = 12

_TRIAL_STEPS = (15, 30, 50, 50, 100, 100, 100, 100, 200, 300)
_RATIO_DB = 10
_ALONE_CHANCE, _TWICE_CHANCE, _IN_TURN_CHANCE = 0.2, 0.1, 0.12
_HANDOVER_SHARES = (0.25, 0.75)
_ONE_STRANGER_CHANCE, _ONLY_STRANGERS_CHANCE = 0.1, 0.15
_HIDDEN_CHANCE = 0.5
_MIN_STEPS = 10
_WARINESS_RANGE, _WARINESS_SLOPE, _UNWARY_SECONDS = (1.0, 4.5), 2.0, 19
_SMALL_BANKS, _SMALL_BANK_WARINESS = (1, 4, 12), (2.2, 3.4, 0)
_LEANING_SECONDS, _LEAN_TO_ALONE = (30, 120), (1.8, 0)
_RIDGE, _NEWTON_STEPS = 0.3, 12


def run_trials(network: Network, mixer: Mixer, random: np.random.Generator) -> list[tuple[Floats, Outcome]]:
    """The cues and the outcome of a few clips of one length."""
    speakers = network.voices - 1
    steps, (talkers, ratio_db, unknown, in_turn) = random.choice(_TRIAL_STEPS), _draw_casts(speakers, random)
    handovers = (in_turn * steps * random.uniform(*_HANDOVER_SHARES, TRIALS_AT_ONCE)).astype(int)
    mixtures = mixer.mix(talkers, ratio_db, steps, HELD_OUT, random, handovers)
    logits = network.forward(network_inputs(mixtures.relative, mixtures.masks))[0]
    trials = []
    coverages = mixtures.masks.sum(axis=1) / len(mixer.band)
    for index, (clip, active) in enumerate(zip(np.split(logits, TRIALS_AT_ONCE), audible(mixtures), strict=True)):
        if active.sum() < _MIN_STEPS:
            continue
        cast, strange = talkers[index], unknown[index]
        # An enrolled voice whose output is hidden is a more lifelike stranger than a warped one.
        Heard.from_rows(clip).shares[..., cast[strange & (cast < speakers)]] = -np.inf
        heard = Heard.from_logits(clip[active])
        candidates = np.argsort(-(heard.shares[..., :-1] ** 2).sum(axis=(0, 1)))[:CANDIDATES].tolist()
        support = Support(heard.shares, candidates)
        reading = read(heard, support, support.best_pairs(1)[0], SPACING * active.sum(), coverages[index])
        at_once = ratio_db[index] != ALONE_DB and not in_turn[index]
        trials.append((reading.cues, _outcome(reading.pair, set(cast[~strange]), bool(strange.any()), at_once)))
    return trials


def _draw_casts(speakers: int, random: np.random.Generator) -> tuple[Ints, Floats, Bools, Bools]:
    """(trials, 2) voices, (trials,) dB between them, (trials, 2) who plays a stranger, and (trials,) who take turns."""
    first = random.integers(speakers, size=TRIALS_AT_ONCE)
    second = (first + random.integers(1, max(2, speakers), size=TRIALS_AT_ONCE)) % speakers
    kind, strangeness = random.random((2, TRIALS_AT_ONCE))
    alone, one_voice = kind < _ALONE_CHANCE, kind < _ALONE_CHANCE + _TWICE_CHANCE
    only_strangers = strangeness < _ONLY_STRANGERS_CHANCE
    one_stranger = ~one_voice & (strangeness > 1 - _ONE_STRANGER_CHANCE)
    unknown = np.stack([only_strangers, only_strangers | one_stranger], axis=1)
    hidden = (random.random((TRIALS_AT_ONCE, 1)) < _HIDDEN_CHANCE) & (speakers > 3)
    talkers = np.where(unknown & ~hidden, speakers, np.stack([first, np.where(one_voice, first, second)], axis=1))
    ratio_db = np.where(alone, ALONE_DB, random.uniform(-_RATIO_DB, _RATIO_DB, TRIALS_AT_ONCE))
    return talkers, ratio_db, unknown, kind > 1 - _IN_TURN_CHANCE


def _outcome(pair: tuple[int, int], known: set[int], with_stranger: bool, at_once: bool) -> Outcome:
    if not known:
        return Outcome.UNKNOWN
    if len(known) == 2:
        return Outcome.TWO_MISNAMED if known != set(pair) else Outcome.TOGETHER if at_once else Outcome.IN_TURN
    if with_stranger:
        return Outcome.PARTIAL if pair[0] in known else Outcome.PARTIAL_MISNAMED
    return Outcome.ONE_MISNAMED if pair[0] not in known else Outcome.TWICE if at_once else Outcome.ALONE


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


def allow_for_real_speech(weights: Floats, seconds: float, speakers: int) -> Calibration:
    """Add the odds that trials on a bank's own speech can't show.

    Real strangers pass for members more often than the trials' made-up ones do, and the gap grows with the speech:
    a classifier that knows its voices well sees through a disguise of them. A small bank has few voices to
    make strangers from, which widens the gap too. A short enrolment shows little of how a voice varies, so more of
    a lone talker goes to other members than in the trials.
    """
    each = seconds / speakers
    for_speech = np.clip(_WARINESS_SLOPE * np.log(each / _UNWARY_SECONDS), *_WARINESS_RANGE)
    wariness = max(for_speech, np.interp(speakers, _SMALL_BANKS, _SMALL_BANK_WARINESS))
    return Calibration(weights, float(wariness), float(np.interp(each, _LEANING_SECONDS, _LEAN_TO_ALONE)))
