"""The pretrained networks, which know nothing of any bank: our encoder, and pyannote's segmentation model."""
