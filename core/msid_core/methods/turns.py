"""Finding the turns of one stretch under a method."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from msid_core.answers.answer import CLIP_SECONDS
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats, to_db, to_power
from msid_core.bank.bank import Bank
from msid_core.methods.interface import KnowsVoices
from msid_core.methods.stages import follows_timeline, who_is_present
from msid_core.methods.table import effective_parameters, scorer_for, untrained_note
from msid_core.networks.download import MISSING_NOTE, installed_model, model_on_first_need
from msid_core.networks.encoder import FRAMES_PER_STEP, STEPS_PER_SECOND
from msid_core.parallel import Progress, no_progress, one_blas_thread
from msid_core.parameters import Parameters
from msid_core.sound.channels import CHANNELS, FRAMES_PER_SECOND, Band
from msid_core.sound.decay import dryness
from msid_core.sound.echo import has_echo
from msid_core.sound.frames import Frames
from msid_core.timelines.diarization import Diarization, separate_voices, turns_of_talkers
from msid_core.timelines.settings import Settings
from msid_core.timelines.steps import Members, StepScores, combine_counts
from msid_core.timelines.summary import Summary
from msid_core.timelines.timeline import Timeline, Turn

_SPEECH_MARGIN_STEPS = 2
"""Frames this near to speech stay active, since a word's weakest sounds lie at its edges."""
_LEAST_OVERLAP_CHANCE = 0.25
"""An echo is looked for only where two may be talking."""
_OVERLAP_LEFT_BY_ECHO = 0.02
"""The share of that chance that is kept, since someone may also talk over an echo."""
_ABOVE_HUM = Band(low=12)
"""Spectra are compared from about 180 Hz."""


def step_settings(bank: Bank, parameters: Parameters) -> Parameters:
    """The parameters that can move a turn, with the rest at fixed values. Equal settings give equal turns."""
    settings = replace(effective_parameters(bank, parameters), gamma=0, candidates=Parameters.candidates, overlap=True)
    return replace(settings, lambda_=math.inf, gains=(0,)) if follows_timeline(bank, parameters) else settings


def turn_settings(bank: Bank, parameters: Parameters) -> Parameters:
    """The same with the method that was asked for, of which a timeline's note may speak."""
    return replace(step_settings(bank, parameters), method=parameters.method)


def segmentation_for(bank: Bank, parameters: Parameters, progress: Progress = no_progress) -> Path | None:
    """The segmentation model, if the method that answers uses it and it can be had."""
    return model_on_first_need(progress) if follows_timeline(bank, parameters) else None


def _counts_heard(stretch: Stretch, model: Path | None) -> Floats:
    return combine_counts(stretch.encoding().talkers, stretch.segmentation(model).counts if model else None)


def talker_counts(stretch: Stretch, model: Path | None) -> Floats:
    """(steps, 3): the log probabilities of no, one and two talkers. A talker and their own echo are one."""
    counts = _counts_heard(stretch, model).copy()
    overlapped = np.flatnonzero(counts[:, 2] > np.log(_LEAST_OVERLAP_CHANCE))
    echoed = overlapped[has_echo(stretch.samples, stretch.rate, overlapped / STEPS_PER_SECOND)]
    counts[echoed, 1] = np.logaddexp(counts[echoed, 1], counts[echoed, 2] + np.log(1 - _OVERLAP_LEFT_BY_ECHO))
    counts[echoed, 2] += np.log(_OVERLAP_LEFT_BY_ECHO)
    return counts


def speech_only(stretch: Stretch, model: Path | None) -> Stretch:
    """With no active frames where nobody is talking, so that other sounds move neither the scores nor the level."""
    speech = _counts_heard(stretch, model)[:, 0] < np.log(0.5)
    near = np.convolve(speech, np.ones(2 * _SPEECH_MARGIN_STEPS + 1))[_SPEECH_MARGIN_STEPS:-_SPEECH_MARGIN_STEPS] > 0
    return replace(stretch, frames=stretch.frames.within(near.repeat(FRAMES_PER_STEP)[: len(stretch.frames.active)]))


def members_for(bank: Bank, frames: Frames, parameters: Parameters) -> Members:
    """Those who are present, and how their enrolment differs from this sound."""
    present = np.flatnonzero(who_is_present(bank, parameters))
    speakers = [bank.speakers[index] for index in present]
    scorer = scorer_for(bank, parameters.method)[1]
    heard = frames.relative[frames.rows] if len(frames.rows) else frames.relative
    spectrum = to_db(to_power(heard).mean(axis=0))
    shared = [speaker.gmm.band & frames.band for speaker in speakers]
    unshared = [
        len(each.gmm.band) + len(frames.band) - 2 * len(band) for each, band in zip(speakers, shared, strict=True)
    ]
    differences = [
        (speaker.gmm.spectrum - spectrum)[(band & _ABOVE_HUM).channels]
        for speaker, band in zip(speakers, shared, strict=True)
    ]
    return Members(
        names=[speaker.name for speaker in speakers],
        seconds=np.array([speaker.seconds for speaker in speakers]),
        band_mismatch=np.array(unshared) / CHANNELS,
        spectral_mismatch=np.array([each.std() if each.size else 0 for each in differences]),
        profiles=scorer.profiles[present] if isinstance(scorer, KnowsVoices) else None,
    )


def step_scores(bank: Bank, stretch: Stretch, parameters: Parameters, model: Path | None) -> StepScores:
    """For those who are present."""
    present = np.flatnonzero(who_is_present(bank, parameters))
    scorer = scorer_for(bank, parameters.method)[1]
    ratios = scorer.log_ratios(stretch, effective_parameters(bank, parameters))
    shares = scorer.shares(stretch) if isinstance(scorer, KnowsVoices) else None
    return StepScores(
        encoding=stretch.encoding(),
        talkers=talker_counts(stretch, model),
        ratios=ratios[..., present],
        shares=None if shares is None else shares[:, present],
        windows=stretch.segmentation(model).windows if model else (),
        members=members_for(bank, stretch.frames, parameters),
        band=stretch.frames.band,
        dryness=dryness(stretch.frames),
        start=stretch.frames.start / FRAMES_PER_SECOND,
    )


def diarize(bank: Bank, stretch: Stretch, parameters: Parameters, model: Path | None) -> Diarization | None:
    """A stretch's voices and their turns, not yet named. None if nobody talks."""
    if not len(stretch.frames.active):
        return None
    with one_blas_thread():
        scores = step_scores(bank, stretch, parameters, model)
        return separate_voices(scores, effective_parameters(bank, parameters), Settings())


def find_timeline(bank: Bank, stretch: Stretch, parameters: Parameters, model: Path | None) -> Timeline:
    """Who spoke when in a stretch. Its overlap is kept, whatever `parameters.overlap` says."""
    voices = diarize(bank, stretch, parameters, model)
    turns = voices.named_turns(effective_parameters(bank, parameters)) if voices else []
    return labelled(bank, stretch, parameters, turns, model)


def turns_among(bank: Bank, first: StageOne, summary: Summary, note: str | None) -> Timeline:
    """The turns of just these talkers, none of them more certain than the summary is."""
    stretch = first.stretch
    parameters = first.parameters
    uses_model = stretch.seconds > CLIP_SECONDS and follows_timeline(bank, parameters)
    model = installed_model() if uses_model else None
    turns = []
    if summary.heard or summary.stranger:
        with one_blas_thread():
            scores = step_scores(bank, stretch, parameters, model)
        active = np.zeros(len(scores.talkers), bool)
        active[stretch.frames.rows // FRAMES_PER_STEP] = True
        turns = turns_of_talkers(scores, summary.heard, summary.stranger, active)
        turns = [replace(turn, confidence=summary.confidence) for turn in turns]
    found = replace(labelled(bank, stretch, parameters, turns, model), note=note)
    return found if parameters.overlap else found.without_overlap()


def empty_timeline(bank: Bank, parameters: Parameters, model: Path | None, seconds: float) -> Timeline:
    """A timeline with no turns yet, which says how they are found."""
    method, scorer = scorer_for(bank, parameters.method)
    note = None
    if method != parameters.method:
        note = untrained_note(parameters.method)
    elif scorer.follows_timeline and model is None:
        note = MISSING_NOTE
    return Timeline([], seconds, parameters=parameters, method=method, note=note)


def labelled(bank: Bank, stretch: Stretch, parameters: Parameters, turns: list[Turn], model: Path | None) -> Timeline:
    """A stretch's turns as such a timeline."""
    stop = stretch.frames.start / FRAMES_PER_SECOND + len(stretch.samples) / stretch.rate
    empty = empty_timeline(bank, parameters, model, stretch.recording_seconds or stop)
    return replace(empty, turns=turns).crop(0, stop)
