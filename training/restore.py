"""The encoder in assets/models as a PyTorch network again, to fine-tune."""

from collections.abc import Iterator
from itertools import pairwise

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from msid_core.networks.runtime import MODELS
from training.network import Encoder

_SINGULAR_VALUE = 1.3
"""The usual size of a matrix's singular values after pretraining, which the learning rate is made for."""


@torch.no_grad()
def shipped_encoder(cochleograms: Tensor, masks: Tensor) -> Encoder:
    """It computes what the ONNX files do. The clips, as `Encoder.filters` takes them, set its batch norms."""
    encoder, nodes = Encoder().eval(), [*_layers("filters.onnx"), *_layers("voices.onnx")]
    convolutions = [weights for kind, weights in nodes if kind == "Conv"]
    entry, outputs = [weights[0] for kind, weights in nodes if kind == "MatMul"][-3:-1]
    named = _weights(onnx.load(MODELS / "voices.onnx"))
    encoder.entry.weight.copy_(entry.T)
    encoder.outputs.weight.copy_(outputs.T)
    for name, values in encoder.state_dict().items():
        if f"encoder.{name}" in named:
            values.copy_(named[f"encoder.{name}"])

    # The export folded each batch norm into the convolution before it.
    modules = [each for each in encoder.modules() if isinstance(each, nn.Conv2d | nn.BatchNorm2d)]
    for convolution, norm in pairwise(modules):
        if isinstance(convolution, nn.Conv2d):
            weight, bias = convolutions.pop(0)
            if convolution.bias is None:
                _unfold(convolution, norm, weight, bias)
    encoder.voices(encoder.filters(cochleograms, masks))
    return encoder


def _unfold(convolution: nn.Conv2d, norm: nn.BatchNorm2d, weight: Tensor, bias: Tensor) -> None:
    """On its next input, the norm takes that input's mean and spread, and a scale and shift that undo them."""
    rows, columns = weight.flatten(1).shape
    lengths = weight.flatten(1).norm(dim=1) / (_SINGULAR_VALUE * min(1, columns / rows) ** 0.5) + 1e-9
    convolution.weight.copy_(weight / lengths[:, None, None, None])

    def calibrate(_: nn.Module, inputs: tuple[Tensor]) -> None:
        variance, mean = torch.var_mean(inputs[0], dim=(0, 2, 3))
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_(lengths * (variance + norm.eps).sqrt())
        norm.bias.copy_(lengths * mean + bias)
        hook.remove()

    hook = norm.register_forward_pre_hook(calibrate)


def _weights(model: onnx.ModelProto) -> dict[str, Tensor]:
    return {
        each.name.removesuffix("_16"): torch.tensor(numpy_helper.to_array(each)).float()
        for each in model.graph.initializer
    }


def _layers(file: str) -> Iterator[tuple[str, list[Tensor]]]:
    """Each node's kind and stored inputs, in order."""
    model = onnx.load(MODELS / file)
    weights = _weights(model)
    for node in model.graph.node:
        yield node.op_type, [weights[name] for name in node.input if name in weights]
