"""Finding the turns of one stretch under a method."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from msid_core.answers.answer import CLIP_SECONDS
from msid_core.answers.results import StageOne
from msid_core.answers.stretch import Stretch
from msid_core.arrays import Floats
from msid_core.bank.bank import Bank
from msid_core.methods.stages import follows_timeline, who_is_present
from msid_core.methods.table import effective_parameters, scorer_for, untrained_note
from msid_core.networks.download import MISSING_NOTE, installed_model, model_on_first_need
from msid_core.networks.encoder import FRAMES_PER_STEP
from msid_core.parallel import Progress, no_progress, one_blas_thread
from msid_core.parameters import Parameters
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_core.timelines.diarization import (
    StepScores,
    Voice,
    anyone_else,
    combine_counts,
    diarize,
    talking_among,
    turns_of,
)
from msid_core.timelines.settings import Settings
from msid_core.timelines.summary import Summary
from msid_core.timelines.timeline import Timeline, Turn

_SPEECH_MARGIN_STEPS = 2
"""Frames this near to speech stay active, since a word's weakest sounds lie at its edges."""


def step_settings(bank: Bank, parameters: Parameters) -> Parameters:
    """The parameters that can move a turn, with the rest at fixed values. Equal settings give equal turns."""
    settings = replace(effective_parameters(bank, parameters), gamma=0, candidates=Parameters.candidates, overlap=True)
    return replace(settings, lambda_=math.inf, gains=(0,)) if follows_timeline(bank, parameters) else settings


def segmentation_for(bank: Bank, parameters: Parameters, progress: Progress = no_progress) -> Path | None:
    """The segmentation model, if the method that answers uses it and it can be had."""
    return model_on_first_need(progress) if follows_timeline(bank, parameters) else None


def talker_counts(stretch: Stretch, model: Path | None) -> Floats:
    """(steps, 3): the log probabilities of no, one and two talkers."""
    return combine_counts(stretch.encoding().talkers, stretch.segmentation(model) if model else None, Settings())


def speech_only(stretch: Stretch, model: Path | None) -> Stretch:
    """With no active frames where nobody is talking, so that other sounds move neither the scores nor the level."""
    speech = talker_counts(stretch, model)[:, 0] < np.log(0.5)
    near = np.convolve(speech, np.ones(2 * _SPEECH_MARGIN_STEPS + 1))[_SPEECH_MARGIN_STEPS:-_SPEECH_MARGIN_STEPS] > 0
    return replace(stretch, frames=stretch.frames.within(near.repeat(FRAMES_PER_STEP)[: len(stretch.frames.active)]))


def step_scores(bank: Bank, stretch: Stretch, parameters: Parameters, model: Path | None) -> StepScores:
    """For those who are present."""
    present = np.flatnonzero(who_is_present(bank, parameters))
    scorer = scorer_for(bank, parameters.method)[1]
    ratios = scorer.log_ratios(stretch, effective_parameters(bank, parameters))[..., present]
    names = [bank.names[index] for index in present]
    start = stretch.frames.start / FRAMES_PER_SECOND
    return StepScores(stretch.encoding(), talker_counts(stretch, model), ratios, names, start)


def find_timeline(bank: Bank, stretch: Stretch, parameters: Parameters, model: Path | None) -> Timeline:
    """Who spoke when in a stretch. Its overlap is kept, whatever `parameters.overlap` says."""
    with one_blas_thread():
        scores = step_scores(bank, stretch, parameters, model) if len(stretch.frames.active) else None
        turns = diarize(scores, effective_parameters(bank, parameters), Settings()) if scores else []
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
        voices = [Voice(name, scores.ratios[..., scores.names.index(name)]) for name in summary.heard]
        voices += [anyone_else(scores, Settings())] * summary.stranger
        talking = talking_among(scores, voices, Settings())
        # Who is there is already decided, so each of them must get some time.
        speech = np.asarray(talking.any(axis=1))
        if not speech.any():
            speech[stretch.frames.rows // FRAMES_PER_STEP] = True
        talking[:, ~talking.any(axis=0)] = speech[:, None]
        turns = [replace(turn, confidence=summary.confidence) for turn in turns_of(scores, voices, talking, Settings())]
    found = replace(labelled(bank, stretch, parameters, turns, model), note=note)
    return found if parameters.overlap else found.without_overlap()


def labelled(bank: Bank, stretch: Stretch, parameters: Parameters, turns: list[Turn], model: Path | None) -> Timeline:
    """A stretch's turns as a timeline that says how they were found."""
    method, scorer = scorer_for(bank, parameters.method)
    note = None
    if method != parameters.method:
        note = untrained_note(parameters.method)
    elif scorer.follows_timeline and model is None:
        note = MISSING_NOTE
    stop = stretch.frames.start / FRAMES_PER_SECOND + len(stretch.samples) / stretch.rate
    seconds = stretch.recording_seconds or stop
    return Timeline(turns, seconds, parameters=parameters, method=method, note=note).crop(0, stop)
