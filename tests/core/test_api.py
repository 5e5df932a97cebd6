"""The public names, and the default method's accuracy on real speech."""

import inspect
import itertools

import pytest

import msid_core
from msid_core.corpus.mixing import mix
from scripts.make_api_reference import PAGE, reference


@pytest.mark.parametrize("name", msid_core.__all__)
def test_every_public_name_is_documented(name):
    assert not (inspect.getdoc(getattr(msid_core, name)) or f"{name}(").startswith(f"{name}(")


def test_the_api_reference_is_what_the_docstrings_say():
    assert PAGE.read_text("utf-8") == reference(), "run python -m scripts.make_api_reference"


def test_the_default_method_stays_accurate_on_real_speech(shared, whole_training, tmp_path):
    speech = shared / "speech" / "librispeech"
    names = sorted(folder.name for folder in (speech / "same-chapter").iterdir())[:4]
    msid_core.add_speech(tmp_path, {name: sorted((speech / "enrol" / name).iterdir())[::4][:5] for name in names})
    bank = msid_core.train(tmp_path)
    clips = {
        name: [msid_core.Recording.load(path) for path in sorted((speech / "same-chapter" / name).iterdir())[:5]]
        for name in names
    }
    pairs = [
        (msid_core.identify(mix(target, masker, 3).recording, bank), {one, other})
        for one, other in itertools.permutations(names, 2)
        for target, masker in zip(clips[one], clips[other], strict=False)
    ]
    alone = [msid_core.identify(clip, bank).heard == (name,) for name in names for clip in clips[name]]
    assert len(pairs) == 60
    assert sum(set(result.speakers) == truth for result, truth in pairs) >= 57
    # With so few enrolled, a masked member is sometimes taken for a stranger, but never with much confidence.
    missed = [result for result, truth in pairs if set(result.heard) != truth]
    assert len(missed) <= 10 and all(result.confidence < 0.9 for result in missed)
    assert len(alone) == 20 and sum(alone) >= 18
