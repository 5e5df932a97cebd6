"""Small networks that turn named features into calibrated log odds. The scripts in training/ fit them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from msid_core.arrays import Floats
from msid_core.networks.runtime import MODELS

type Features = Mapping[str, ArrayLike]
"""Values by name, all of shapes that broadcast together."""


@dataclass(frozen=True, eq=False)
class FittedNetwork:
    """A linear model beside one hidden layer."""

    features: tuple[str, ...]
    lowest: Floats
    highest: Floats
    """(features,): the range that the trials covered. A value outside it is brought back."""
    hidden: Floats
    """(features + 1, units)."""
    output: Floats
    """(features + 1 + units, outputs)."""

    def logits(self, features: Features) -> Floats:
        """(..., outputs), from exactly the features that it was fitted on, in any order."""
        if strays := features.keys() ^ self.features:
            raise ValueError(f"The network and its inputs disagree on these features: {', '.join(sorted(strays))}")
        inputs = scaled(stacked(features, self.features), self.lowest, self.highest)
        units = np.tanh(inputs @ self.hidden)
        return np.asarray(np.concatenate([inputs, units], axis=-1) @ self.output)

    def to_json(self) -> dict[str, Any]:
        arrays = {name: values for name, values in vars(self).items() if name != "features"}
        return {"features": self.features} | {
            name: each.astype(float).round(4).tolist() for name, each in arrays.items()
        }


def stacked(features: Features, names: tuple[str, ...]) -> Floats:
    """(..., names)."""
    table = np.empty((*np.broadcast_shapes(*map(np.shape, features.values())), len(names)), np.float32)
    for column, name in enumerate(names):
        table[..., column] = features[name]
    return table


def scaled(table: Floats, lowest: Floats, highest: Floats) -> Floats:
    """(..., features + 1): from −1 to 1, followed by a 1 for the bias."""
    within = 2 * (table.clip(lowest, highest) - lowest) / (highest - lowest) - 1
    return np.concatenate([within, np.ones_like(within[..., :1])], axis=-1)


def fitted_file(name: str) -> Path:
    return MODELS / f"{name}.json"


@cache
def fitted_network(name: str) -> FittedNetwork:
    """One of those in assets/models."""
    saved = json.loads(fitted_file(name).read_bytes())
    features = tuple(saved.pop("features"))
    return FittedNetwork(features, **{key: np.array(values, np.float32) for key, values in saved.items()})
