"""The encoder in PyTorch. Users run its export, in assets/models."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from msid_core.networks.encoder import EMBEDDING, HEADS

CHANNELS = 112
WIDTH = 256
_LEVEL_FRAMES = 101
_FLOOR_DB = -60


def _filters(inputs: int, units: int, size: tuple[int, int], stride: tuple[int, int]) -> nn.Module:
    padding = ((size[0] - 1) // 2, (size[1] - 1) // 2)
    return nn.Sequential(nn.Conv2d(inputs, units, size, stride, padding, bias=False), nn.BatchNorm2d(units), nn.ReLU())


class _Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.context = nn.Conv2d(WIDTH, WIDTH, (3, 1), padding=(dilation, 0), dilation=(dilation, 1), bias=False)
        self.norm = nn.BatchNorm2d(WIDTH)
        self.back = nn.Conv2d(WIDTH, WIDTH, 1)
        nn.init.zeros_(self.back.weight)

    def forward(self, state: Tensor) -> Tensor:
        return state + self.back(functional.relu(self.norm(self.context(state))))


class Encoder(nn.Module):
    """Filters shared along frequency, then residual layers along time. One step is four frames, or 40 ms."""

    def __init__(self) -> None:
        super().__init__()
        channels = torch.arange(CHANNELS)
        smoother = torch.exp(-0.5 * (((channels[:, None] - channels) / 2.5) ** 2).clamp(max=60))
        self.smoother = nn.Buffer(smoother / smoother.sum(0))
        self.low = nn.Sequential(
            _filters(2, 32, (4, 6), (2, 2)), _filters(32, 48, (3, 3), (1, 2)), _filters(48, 48, (4, 3), (2, 1))
        )
        self.middle = _filters(48, 48, (3, 3), (1, 1))
        self.high = _filters(48, 64, (3, 3), (1, 2))
        self.entry = nn.Linear(64 * CHANNELS // 8 + 2 * CHANNELS, WIDTH)
        self.blocks = nn.Sequential(*map(_Block, (1, 2, 3, 2, 4)))
        self.norm = nn.BatchNorm2d(WIDTH)
        self.outputs = nn.Linear(WIDTH, HEADS * EMBEDDING + 3)

    def filters(self, cochleogram: Tensor, mask: Tensor) -> Tensor:
        """(clips, steps, 1120) features from (clips, 4 × steps, 112) dB and a (clips, 1, 112) band mask."""
        clips = cochleogram.shape[0]
        with torch.autocast("cpu", enabled=False):
            power = (torch.exp(cochleogram * 0.2302585) * mask).mean(2)[:, None]
            nearby = functional.avg_pool1d(power, _LEVEL_FRAMES, 1, _LEVEL_FRAMES // 2, count_include_pad=False)
            level = torch.log(nearby + 1e-18).transpose(1, 2) * 4.342945
            relative = ((cochleogram - level).clamp(min=_FLOOR_DB) + 15) * mask
            envelope = relative @ self.smoother / (mask @ self.smoother + 1e-6) * mask
            # The harmonics' ripple is far smaller than the envelope, and says as much about the talker.
            picture = torch.stack([envelope * 0.08, (relative - envelope) * 0.5], 3).permute(0, 3, 1, 2)
        filtered = self.low(picture)
        filtered = self.high(filtered + self.middle(filtered)).permute(0, 2, 3, 1).reshape(clips, -1, 8 * CHANNELS)
        spectrum = functional.avg_pool2d(picture, (4, 1)).permute(0, 2, 3, 1).reshape(clips, -1, 2 * CHANNELS)
        return torch.cat([filtered, spectrum.to(filtered.dtype)], 2)

    def voices(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """(clips, steps, 4, 128) voice embeddings, and (clips, steps, 3) logits for no, one and two talkers."""
        state = self.entry(functional.dropout(features, 0.1, self.training))[:, :, None].permute(0, 3, 1, 2)
        outputs = self.outputs(self.norm(self.blocks(state)).permute(0, 2, 3, 1)[:, :, 0])
        return outputs[..., :-3].reshape(features.shape[0], -1, HEADS, EMBEDDING), outputs[..., -3:]
