"""Write a pretrained encoder to assets/models as ONNX.

    python -m training.export BACKGROUND MORE SOUNDS CHECKPOINT

Afterwards fit the verdict again, raise the versions in methods/refined/method.py, and enrol the demo bank again.
"""

import argparse
import io
import math
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from msid_core.networks.runtime import MODELS
from training.network import CHANNELS, Encoder
from training.pretrain import Examples, as_tensors

_STATISTICS_CLIPS = 400
_BACKGROUND_VOICES = 560
"""How many of the training's voices stand for a stranger. More would slow every answer."""
_HALVED_ABOVE = 20_000
"""Arrays with more weights than this are stored as float16."""


class _Half(nn.Module):
    def __init__(self, encoder: Encoder, mean: Tensor, spread: Tensor, voices: Tensor) -> None:
        super().__init__()
        self.encoder = encoder
        self.mean, self.spread, self.voices = nn.Buffer(mean), nn.Buffer(spread), nn.Buffer(voices)


class _Filters(_Half):
    def forward(self, cochleogram: Tensor, mask: Tensor) -> Tensor:
        return (self.encoder.filters(cochleogram, mask) - self.mean) / self.spread


class _Voices(_Half):
    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        embeddings, talkers = self.encoder.voices(features * self.spread + self.mean)
        background = (embeddings @ self.voices.T).logsumexp(3) - math.log(len(self.voices))
        return embeddings, background, talkers.log_softmax(2)


def write(half: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    exported = io.BytesIO()
    axes = {name: {1: f"{name}_length"} for name in (next(iter(inputs)), *outputs)}
    names = {"input_names": list(inputs), "output_names": outputs, "dynamic_axes": axes}
    torch.onnx.export(half.eval(), tuple(inputs.values()), exported, dynamo=False, opset_version=17, **names)
    model = onnx.load_from_string(exported.getvalue())
    for weights in model.graph.initializer:
        if (array := numpy_helper.to_array(weights)).size > _HALVED_ABOVE:
            cast = onnx.helper.make_node("Cast", [f"{weights.name}_16"], [weights.name], to=onnx.TensorProto.FLOAT)
            weights.CopyFrom(numpy_helper.from_array(array.astype(np.float16), cast.input[0]))
            model.graph.node.insert(0, cast)
    onnx.save(model, path)


@torch.no_grad()
def export(examples: Examples, checkpoint: Path, folder: Path = MODELS) -> None:
    saved, encoder, random = torch.load(checkpoint), Encoder().eval(), np.random.default_rng(0)
    encoder.load_state_dict(saved["encoder"])
    cochleograms, masks, _, weights, _ = as_tensors([examples.draw(random)[0] for _ in range(_STATISTICS_CLIPS)])
    features = encoder.filters(cochleograms, masks)
    heard = features[weights.mean(2) > 0.4]
    spread = heard.std(0) + 0.3 * heard.std(0).mean()
    voices = saved["profiles"][random.permutation(len(saved["profiles"]))[:_BACKGROUND_VOICES]]
    parts = encoder, heard.mean(0), spread, functional.normalize(voices, dim=1)
    inputs = {"cochleogram": cochleograms[:1], "mask": torch.ones(1, 1, CHANNELS)}
    write(_Filters(*parts), inputs, ["features"], folder / "filters.onnx")
    write(_Voices(*parts), {"features": features[:1]}, ["embeddings", "background", "talkers"], folder / "voices.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("background", "more", "sounds", "checkpoint"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    export(Examples(arguments.background, arguments.more, arguments.sounds), arguments.checkpoint)


if __name__ == "__main__":
    main()
