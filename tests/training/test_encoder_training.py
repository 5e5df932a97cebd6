"""Fine-tuning and exporting the encoder, for two steps."""

import numpy as np
import pytest

from msid_core.networks import encoder
from tests.sounds import sentence

pytest.importorskip("torch", reason="needs the training extra")


def test_the_shipped_encoder_is_restored_tuned_and_exported(corpora, tmp_path, monkeypatch):
    from training import export, pretrain

    monkeypatch.setattr(pretrain, "_CLIPS_PER_STEP", 8)
    monkeypatch.setattr(export, "_STATISTICS_CLIPS", 8)
    frames = sentence("Hazel/1").frames()
    shipped = encoder.encode(frames.cochleogram, frames.band).embeddings
    examples = pretrain.Examples(*corpora, variety=4)

    pretrain.train(examples, tmp_path / "checkpoint.pt", steps=2, fine_tuning=True)
    export.export(examples, tmp_path / "checkpoint.pt", tmp_path)

    monkeypatch.setattr(encoder, "MODELS", tmp_path)
    tuned = encoder.encode(frames.cochleogram, frames.band).embeddings
    assert 0.9 < np.corrcoef(shipped.ravel(), tuned.ravel())[0, 1] < 1
