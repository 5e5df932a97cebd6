"""Two recordings mixed at a TMR that can be dragged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from msid_core.corpus.mixing import Mix, mix
from msid_core.corpus.truth import Mixture
from msid_core.errors import ParameterError
from msid_core.parameters import format_number
from msid_core.sound.folders import find_audio
from msid_core.sound.recording import Recording
from msid_gui.model.notices import Notices
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.tasks import Task, Worker
from msid_gui.places import DEMO_SENTENCES

_LONGEST_SECONDS = 10


@dataclass(frozen=True)
class MixRecipe:
    sources: tuple[Path, Path]
    """The target's and the masker's recordings, each in a folder with its talker's name."""
    tmr_db: float = 0.0
    delay: float = 0.0
    """Seconds from the target's start to the masker's."""

    def __post_init__(self) -> None:
        if not 0 <= self.delay <= _LONGEST_SECONDS:
            raise ParameterError(f"The delay must be 0 to {_LONGEST_SECONDS} s, not {self.delay:g}")

    @property
    def talkers(self) -> tuple[str, str]:
        return self.sources[0].parent.name, self.sources[1].parent.name

    def make(self, load: Callable[[Path], Recording] = Recording.load) -> Mix:
        mixed = mix(load(self.sources[0]), load(self.sources[1]), self.tmr_db, _LONGEST_SECONDS)
        shift = round(self.delay * mixed.rate)
        target, masker = np.pad(mixed.target, (0, shift)), np.pad(mixed.masker, (shift, 0))
        # Peaks that now coincide must not clip.
        peak = max(1.0, float(np.abs(target + masker).max()))
        return Mix(target / peak, masker / peak, mixed.rate)


DEMO = MixRecipe((DEMO_SENTENCES / "Cedar" / "1.ogg", DEMO_SENTENCES / "Birch" / "1.ogg"), -6.0)
"""The paper's method gets it right by default, and wrong with a low or high λ or without the low gains."""


class MixerModel(QObject):
    changed = Signal()
    choices_changed = Signal()

    def __init__(self, source: SourceModel, scoring: ScoringModel, notices: Notices) -> None:
        super().__init__()
        self._source, self._scoring = source, scoring
        self.worker = Worker(notices)
        self.choices = find_audio(DEMO_SENTENCES)
        self.recipe = DEMO
        self._load: Callable[[Path], Recording] = lru_cache(2)(Recording.load)
        self._shown: tuple[Mix, tuple[Path, Path]] | None = None
        source.changed.connect(self._give_way)
        scoring.bank_changed.connect(self._withdraw_demo)

    @property
    def uses_demo_voices(self) -> bool:
        return all(path.is_relative_to(DEMO_SENTENCES) for path in self.recipe.sources)

    def offer(self, paths: Sequence[Path]) -> None:
        self.choices = list(dict.fromkeys([*paths, *self.choices]))
        self.choices_changed.emit()

    def show_demo(self) -> None:
        self.set(DEMO)

    def change(self, **changes: object) -> None:
        self.set(replace(self.recipe, **changes))  # type: ignore[arg-type]

    def set(self, recipe: MixRecipe) -> None:
        if not set(recipe.sources) <= set(self.choices):
            self.offer(recipe.sources)
        self.recipe = recipe
        self.changed.emit()
        self._source.opening.abandon()

        def work(task: Task) -> None:
            mixed = recipe.make(self._load)
            # Computed here, so that drawing them costs the window's thread nothing.
            _ = mixed.percent_near_maximum
            task.deliver(lambda ready: self._show(ready, recipe), mixed)

        self.worker.request(work)

    def _show(self, mixed: Mix, recipe: MixRecipe) -> None:
        sources, tmr_db = recipe.sources, recipe.tmr_db
        if self._source.opening.is_running:
            return
        title = f"Mixer: {' and '.join(map(source_label, sources))}, TMR {format_number(tmr_db)} dB"
        title += f", delay {recipe.delay:g} s" if recipe.delay else ""
        mixture = Mixture(Path(title), recipe.talkers, tmr_db)
        has_same_sources = self._shown is not None and self._source.mix is self._shown[0] and sources == self._shown[1]
        self._shown = mixed, sources
        if has_same_sources:
            self._source.remix(mixed, title, mixture)
        else:
            self._source.show(mixed.recording, title, mixture, mixed)

    def _give_way(self) -> None:
        if self._source.mix is None:
            self.worker.abandon_all()

    def _withdraw_demo(self) -> None:
        """Beside somebody's own voices, the demo would only read as a failure."""
        is_demo = self._source.mix is not None and self.uses_demo_voices
        mixture, bank = self._source.mixture, self._scoring.bank
        if is_demo and bank and mixture and mixture.missing(bank.names):
            self._source.close()


def source_label(path: Path) -> str:
    return f"{path.parent.name}/{path.stem}"
