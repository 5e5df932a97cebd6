"""Fitting the small networks of assets/models, and choosing constants by coordinate descent."""

import argparse
import json
import pickle
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from msid_core.arrays import Floats
from msid_core.networks.fitted import Features, FittedNetwork, fitted_file, fitted_network, scaled, stacked
from msid_core.parallel import one_blas_thread

_GROUPS = 40
_COVERED = (0.002, 0.998)
"""The quantiles between which a feature's values count as covered by the trials."""
_LINEAR_RIDGE_SHARE = 0.25


class Example(NamedTuple):
    """Some choices among options, each with the share of the truth that each option holds."""

    features: Features
    """Shaped (choices,) for a network with an output for each option, or (choices, alternatives) for one that scores
    alternatives in turn. These are then followed by one more option, "none of them", whose logit is 0."""
    truth: Floats
    """(choices, options), each row summing to 1. NaN marks an option that isn't on offer."""
    weights: Floats
    """(choices,)."""


def command_line(description: str | None, *folders: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("background", "more", *folders, "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--groups", type=int, default=_GROUPS)
    return parser.parse_args()


def kept[Value](path: Path, make: Callable[[], Value]) -> Value:
    """What `make` gave when this was first asked for, so that an interrupted run resumes."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        (draft := path.with_suffix(".tmp")).write_bytes(pickle.dumps(make()))
        draft.replace(path)
    with path.open("rb") as file:
        value: Value = pickle.load(file)
    return value


def fit_network(
    examples: Sequence[Example], *, units: int, ridge: float, networks: int = 3, iterations: int = 300
) -> FittedNetwork:
    """The mean of a few networks from different starts, each minimising the weighted cross-entropy."""
    names = tuple(examples[0].features)
    table = np.concatenate([stacked(each.features, names) for each in examples])
    truth = np.concatenate([each.truth for each in examples]).astype(np.float32)
    weights = np.concatenate([each.weights for each in examples])
    lowest, highest = np.quantile(table.reshape(-1, len(names)), _COVERED, axis=0).astype(np.float32)
    highest += 1e-3
    inputs = scaled(table, lowest, highest)
    with one_blas_thread():
        fits = [_minimise(inputs, truth, weights / weights.sum(), units, ridge, iterations, n) for n in range(networks)]
    hiddens, linears, outputs = zip(*fits, strict=True)
    return FittedNetwork(names, lowest, highest, np.hstack(hiddens), np.vstack([sum(linears), *outputs]) / networks)


def _minimise(
    inputs: Floats, truth: Floats, weights: Floats, units: int, ridge: float, iterations: int, seed: int
) -> list[Floats]:
    """The hidden, linear and output weights."""
    scores_alternatives = inputs.ndim == 3
    rows, outputs = inputs.reshape(-1, inputs.shape[-1]), 1 if scores_alternatives else truth.shape[1]
    shapes = (rows.shape[1], units), (rows.shape[1], outputs), (units, outputs)
    sizes = [inputs * outputs for inputs, outputs in shapes]
    ridges = np.repeat([ridge, _LINEAR_RIDGE_SHARE * ridge, ridge], sizes)
    barred, truth = np.where(np.isnan(truth), -30, 0).astype(np.float32), np.nan_to_num(truth)

    def unpacked(flat: Floats) -> list[Floats]:
        parts = np.split(flat.astype(np.float32), np.cumsum(sizes[:-1]))
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def cost(flat: Floats) -> tuple[float, Floats]:
        hidden, linear, output = unpacked(flat)
        activations = np.tanh(rows @ hidden)
        logits = (rows @ linear + activations @ output).reshape(len(truth), -1)
        logs = log_softmax(np.pad(logits, ((0, 0), (0, scores_alternatives))) + barred, axis=1)
        errors = ((np.exp(logs) - truth) * weights[:, None])[:, : logits.shape[1]].astype(np.float32)
        errors = errors.reshape(-1, outputs)
        gradients = rows.T @ (errors @ output.T * (1 - activations**2)), rows.T @ errors, activations.T @ errors
        loss = -weights @ (truth * logs).sum(axis=1) + ridges @ flat**2
        return float(loss), np.concatenate([each.ravel() for each in gradients]) + 2 * ridges * flat

    start = np.random.default_rng(seed).normal(0, 0.1, sum(sizes))
    return unpacked(minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": iterations}).x)


def cross_entropy(network: FittedNetwork, examples: Sequence[Example]) -> float:
    """The weighted mean, in nats."""
    losses, weights = [], []
    for features, truth, weight in examples:
        logits = network.logits(features).reshape(len(truth), -1)
        logits = np.pad(logits, ((0, 0), (0, truth.shape[1] - logits.shape[1]))) + np.where(np.isnan(truth), -30, 0)
        losses.append(-np.nansum(truth * log_softmax(logits, axis=1), axis=1))
        weights.append(weight)
    return float(np.average(np.concatenate(losses), weights=np.concatenate(weights)))


def yes_or_no(features: Features, yes: Floats, weights: Floats) -> Example:
    """For a network whose one output is the log odds of yes."""
    columns = {name: np.broadcast_to(values, yes.shape)[:, None] for name, values in features.items()}
    return Example(columns, np.column_stack([yes, 1 - yes]), weights)


def save_network(name: str, network: FittedNetwork) -> None:
    fitted_file(name).write_text(json.dumps(network.to_json(), separators=(",", ":")) + "\n")
    fitted_network.cache_clear()


def descend[Values: NamedTuple](
    cost: Callable[[Values], float], values: Values, strides: Mapping[str, float], least_gain: float, rounds: int = 2
) -> Values:
    """Move one constant at a time, for as long as a stride gains enough."""
    best = cost(values)
    for name, stride in [*strides.items()] * rounds:
        start = values
        for change in (stride, -stride):
            while (found := cost(tried := _moved(values, name, change))) < best - least_gain:
                best, values = found, tried
            if values is not start:
                break
        print(f"{name} {getattr(values, name)}: {best:.3f}", flush=True)
    return values


def _moved[Values: NamedTuple](values: Values, name: str, change: float) -> Values:
    return values._replace(**{name: round(getattr(values, name) + change, 4)})
