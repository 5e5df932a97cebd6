"""One stretch of a recording, with the work on it kept while the parameters change."""

import math
from copy import copy
from dataclasses import replace

from msid_core import limits
from msid_core.answers.answer import CLIP_SECONDS
from msid_core.answers.evidence import Evidence
from msid_core.answers.results import Identification, StageOne
from msid_core.answers.stretch import Stretch
from msid_core.bank.bank import Bank
from msid_core.errors import AudioError
from msid_core.methods.answering import make_answer
from msid_core.methods.stages import check_speakers, follows_timeline, gather_evidence, stage_one
from msid_core.methods.table import BASELINE, effective_parameters
from msid_core.methods.turns import find_timeline, segmentation_for, speech_only, turn_settings
from msid_core.parallel import Progress, no_progress
from msid_core.parameters import Parameters
from msid_core.sound.recording import Recording
from msid_core.timelines.timeline import Timeline


class Analysis:
    """One stretch against one bank. It keeps what a change of parameters leaves valid. Get one from `analyse`."""

    def __init__(self, bank: Bank, stretch: Stretch) -> None:
        check_speakers(bank)
        self.bank = bank
        self.stretch = stretch
        self.frames = stretch.frames
        self._speech: Stretch | None = None
        self._evidence: dict[Stretch, Evidence] = {}
        self._turns: tuple[Parameters, Timeline] | None = None

    @classmethod
    def of(cls, recording: Recording, bank: Bank, start: float = 0, stop: float = math.inf) -> Analysis:
        # `analyse` prepares the bank first. This takes it as it is.
        if min(stop, recording.seconds) - start > limits.LONG_SECONDS:
            raise AudioError(
                f"{recording.path or recording.name}: one answer covers at most {limits.LONG_SECONDS} s; "
                "choose a stretch, or ask for a timeline"
            )
        return cls(bank, Stretch.of(recording, bank.models.band, start, stop))

    def fork(self) -> Analysis:
        """A copy for another thread, which starts from the work done so far."""
        forked = copy(self)
        forked._evidence = self._evidence.copy()
        return forked

    def stage_one(self, parameters: Parameters, progress: Progress = no_progress) -> StageOne:
        """The credible frames and the candidates. `progress` is told if the segmentation model must be downloaded."""
        if self._speech is None and self._has_turns and follows_timeline(self.bank, parameters):
            self._speech = speech_only(self.stretch, segmentation_for(self.bank, parameters, progress))
        stretch = self._stretch_under(parameters)
        evidence = gather_evidence(self.bank, stretch, parameters, self._evidence.get(stretch))
        self._evidence[stretch] = evidence
        return stage_one(self.bank, stretch, evidence, parameters)

    def preview(self, parameters: Parameters) -> StageOne | None:
        """A quick approximation of `stage_one` after a change of λ or the gains, or None if there is no need for one.

        It leaves the analysis as it is, so it may run while another thread computes the exact result.
        """
        stretch = self._stretch_under(parameters)
        earlier = self._evidence.get(stretch)
        if earlier is None or (evidence := earlier.preview(effective_parameters(self.bank, parameters))) is None:
            return None
        return stage_one(self.bank, stretch, gather_evidence(self.bank, stretch, parameters, evidence), parameters)

    def identify(
        self, parameters: Parameters, progress: Progress = no_progress, *, conversation: Timeline | None = None
    ) -> Identification:
        """The answer, from both stages. Given a `conversation`'s turns in this stretch, it explains those."""
        first = self.stage_one(parameters, progress)
        return make_answer(self.bank, first, self._turns_under(parameters), conversation=conversation)

    def identify_fully(
        self, parameters: Parameters, progress: Progress = no_progress, *, conversation: Timeline | None = None
    ) -> Identification:
        """The paper's method with the full composition, which is K × G times the work."""
        first = self.stage_one(replace(parameters, method=BASELINE.name))
        full = BASELINE.answer_fully(first, progress)
        return make_answer(self.bank, first, None, conversation=conversation, full=full)

    @property
    def _has_turns(self) -> bool:
        return self.stretch.seconds > CLIP_SECONDS

    def _stretch_under(self, parameters: Parameters) -> Stretch:
        return self._speech if self._speech and follows_timeline(self.bank, parameters) else self.stretch

    def _turns_under(self, parameters: Parameters) -> Timeline | None:
        if not self._has_turns:
            return None
        settings = turn_settings(self.bank, parameters)
        if self._turns is None or self._turns[0] != settings:
            model = segmentation_for(self.bank, parameters)
            self._turns = settings, find_timeline(self.bank, self.stretch, parameters, model)
        return replace(self._turns[1], parameters=parameters)
