"""A bank's classifier: one hidden layer over the encoder's features, which shares each head out among the speakers."""

from typing import NamedTuple

import numpy as np

from msid_core.arrays import Floats, softmax
from msid_core.bank.bank import Arrays
from msid_core.networks.encoder import FEATURES, HEADS

_NEGLIGIBLE_LOG = np.float32(-25)


class Classifier(NamedTuple):
    """Its voices are the bank's speakers, and then one for anybody else."""

    hidden: Floats
    """(FEATURES, units)."""
    hidden_bias: Floats
    output: Floats
    """(units, HEADS × voices)."""
    output_bias: Floats

    @classmethod
    def checked(cls, arrays: Arrays, speakers: int) -> "Classifier":
        """From a stored file. One of the wrong shapes raises ValueError."""
        units, outputs = np.size(arrays.get("hidden_bias", ())), HEADS * (speakers + 1)
        shapes = (FEATURES, units), (units,), (units, outputs), (outputs,)
        if {name: array.shape for name, array in arrays.items()} != dict(zip(cls._fields, shapes, strict=True)):
            raise ValueError("the classifier's arrays have the wrong shapes")
        return cls(**arrays)

    def activations(self, features: Floats) -> Floats:
        """(steps, units) from (steps, FEATURES)."""
        return np.maximum(features @ self.hidden + self.hidden_bias, 0)

    def shares(self, activations: Floats) -> Floats:
        """(steps, HEADS, voices), summing to 1 over the voices."""
        logits = (activations @ self.output + self.output_bias).reshape(len(activations), HEADS, -1)
        # Denormal shares would slow everything that follows.
        return softmax(np.maximum(logits - logits.max(axis=2, keepdims=True), _NEGLIGIBLE_LOG))
