"""Rebuild assets/demo: three Piper voices, reshaped in pitch and formants into twelve.

pip install -e ".[demo]" && python -m scripts.make_demo

Piper never says a sentence the same way twice, so check the lessons afterwards.
"""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from msid_core.arrays import Floats
from msid_core.bank.enrolment import find_voices
from msid_core.tables import write_table
from scripts.enrol_demo import DEMO, enrol_demo

RATE = 22_050
# Piper's voices.
LJ = "en/en_US/ljspeech/medium/en_US-ljspeech-medium"
CORI = "en/en_GB/cori/high/en_GB-cori-high"
JOHN = "en/en_US/john/medium/en_US-john-medium"
# Name: sex, Piper voice, formant ratio, median pitch in Hz, length scale.
VOICES = {
    "Alder": ("M", JOHN, 1.00, 110, 1.00),
    "Birch": ("F", LJ, 1.00, 215, 1.00),
    "Cedar": ("M", JOHN, 0.90, 88, 1.05),
    "Dahlia": ("F", CORI, 1.00, 195, 1.00),
    "Elm": ("M", CORI, 0.82, 118, 1.00),
    "Fern": ("F", LJ, 1.10, 265, 0.95),
    "Gorse": ("M", JOHN, 1.08, 145, 0.92),
    "Hazel": ("F", CORI, 1.10, 245, 0.95),
    "Iris": ("F", LJ, 0.93, 170, 1.05),
    "Juniper": ("F", JOHN, 1.20, 205, 1.00),
    "Larch": ("M", LJ, 0.82, 125, 1.00),
    "Maple": ("M", CORI, 0.89, 145, 1.05),
}
SUBJECTS = ["The baker", "Our neighbour", "A young sailor", "My teacher", "The old judge", "Each visitor"]
VERBS = ["carried", "painted", "found", "chose", "measured", "bought"]
OBJECTS = ["five yellow boxes", "a heavy wooden chair", "the shiny blue kettle", "some fresh oranges", "nine maps"]
SENTENCES_EACH = 3


@cache
def _piper(voice: str) -> PiperVoice:
    hf_hub_download("rhasspy/piper-voices", f"{voice}.onnx.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", f"{voice}.onnx"))


def speak(name: str, text: str, path: Path) -> None:
    _, voice, formants, pitch, pace = VOICES[name]
    chunks = _piper(voice).synthesize(text, SynthesisConfig(length_scale=pace))
    plain = parselmouth.Sound(np.concatenate([chunk.audio_float_array for chunk in chunks]), RATE)
    reshaped: Floats = parselmouth.praat.call(plain, "Change gender", 60, 450, formants, pitch, 1.0, 1.0).values[0]
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.7 * reshaped / np.abs(reshaped).max(), RATE, compression_level=0.7)


def main() -> None:
    random = np.random.default_rng(0)
    passage = (DEMO.parent / "passage.txt").read_text("utf-8").split("\n\n")
    shutil.rmtree(DEMO / "sentences", ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in VOICES:
            for number, paragraph in enumerate(passage):
                speak(name, " ".join(paragraph.split()), Path(folder, name, f"{number}.ogg"))
            for number in range(1, SENTENCES_EACH + 1):
                sentence = " ".join(str(random.choice(words)) for words in (SUBJECTS, VERBS, OBJECTS))
                speak(name, f"{sentence}.", DEMO / "sentences" / name / f"{number}.ogg")
        enrol_demo(find_voices(Path(folder)))
    write_table(DEMO / "sentences" / "talkers.csv", ["talker", "sex"], [(n, v[0]) for n, v in VOICES.items()])


if __name__ == "__main__":
    main()
