"""Where the sliders stand, and what each method would answer at their other positions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from msid_core.methods.table import BASELINE, METHODS
from msid_core.parallel import use_one_core
from msid_core.parameters import TUNABLE_FIELDS, MethodName, Parameters
from msid_core.sound.channels import FRAMES_PER_SECOND
from msid_gui.model import scales
from msid_gui.model.effects import SliderEffects
from msid_gui.model.notices import Notices
from msid_gui.model.parameter_history import ParameterHistory
from msid_gui.model.scoring import ScoringModel
from msid_gui.model.source import SourceModel
from msid_gui.model.strips import Said, TrackLanes, along
from msid_gui.model.tasks import Task, Worker, debounce

_SCALES: dict[str, Sequence[float]] = {
    "lambda_": scales.LAMBDAS,
    "gamma": scales.GAMMAS,
    "second_talker_bias": scales.BIASES,
    "unknown_bias": scales.BIASES,
}
_PAUSE_MS = 350
"""The tracks wait for a pause in dragging."""
_MAX_SPEECH_SECONDS = 20
"""More takes too long to try at every position."""


class Sliders(QObject):
    """A slider goes by the name of its field in `Parameters`."""

    moved = Signal()
    tracks_changed = Signal()

    def __init__(
        self,
        source: SourceModel,
        scoring: ScoringModel,
        effects: SliderEffects,
        history: ParameterHistory,
        notices: Notices,
    ) -> None:
        super().__init__()
        self._source = source
        self._scoring = scoring
        self.effects = effects
        self.history = history
        self.worker = Worker(notices)
        """Not in the background, where any long job would starve it."""
        self._gain_stops = scales.gain_stops(scoring.parameters.gains)
        self._watchers: dict[object, str] = {}
        self._tracks: dict[str, TrackLanes] = {}
        self._pause = debounce(self, _PAUSE_MS, self._compute)
        scoring.parameters_changed.connect(self._follow_parameters)
        scoring.bank_changed.connect(self.moved)
        scoring.result_changed.connect(self._outdate)
        for signal in (source.changed, source.selection_changed):
            signal.connect(self._forget)

    @property
    def parameters(self) -> Parameters:
        return self._scoring.parameters

    @property
    def is_busy(self) -> bool:
        return self._pause.isActive() or bool(self.worker.tasks)

    def values(self, field: str) -> Sequence[float]:
        return self._gain_stops if field == "gains" else _SCALES[field]

    @property
    def gain_ends(self) -> tuple[int, int]:
        """The positions of the lowest and the highest gain."""
        gains = self.parameters.gains
        return self._gain_stops.index(gains[-1]), self._gain_stops.index(gains[0])

    def set(self, field: str, value: object) -> None:
        self._scoring.change(**{field: value})

    def set_gain_ends(self, low: int, high: int) -> None:
        self.set("gains", tuple(self._gain_stops[low : high + 1]))

    def reset(self) -> None:
        self._scoring.change(**{name: getattr(Parameters, name) for name in (*TUNABLE_FIELDS, "candidates")})

    def methods_of(self, field: str) -> list[MethodName]:
        """Those on show whose answer the slider can change."""
        on_show = dict.fromkeys([BASELINE.name, self._scoring.effective_parameters.method])
        return [name for name in on_show if field in METHODS[name].parameters]

    def watch(self, watcher: object, field: str | None) -> None:
        """Only the tracks that are in view are computed. None stops watching."""
        if field is None:
            self._watchers.pop(watcher, None)
        else:
            self._watchers[watcher] = field
            self._outdate()

    def lanes(self, field: str) -> TrackLanes:
        """The last that were computed, until newer ones come. A lane is empty while there are none for this sound."""
        if not self._has_tracks:
            return {}
        known = self._tracks.get(field, {})
        return {method: known.get(method, []) for method in self.methods_of(field)}

    @property
    def remark(self) -> str:
        """Why the tracks may not be what the user expects."""
        if self._is_too_long:
            return f"Select up to {_MAX_SPEECH_SECONDS} s to see the answers along the sliders"
        if self._has_tracks and self._scoring.settled_turns is not None:
            return "The tracks show what this part suggests by itself"
        return ""

    def close(self) -> None:
        self._pause.timeout.disconnect()
        self.worker.close()

    @property
    def _is_too_long(self) -> bool:
        result = self._scoring.result
        return bool(result and len(result.evidence) > _MAX_SPEECH_SECONDS * FRAMES_PER_SECOND)

    @property
    def _has_tracks(self) -> bool:
        result = self._scoring.result
        is_silent = bool(result and not len(result.evidence))
        return self._scoring.fork() is not None and not (self._is_too_long or is_silent)

    def _follow_parameters(self) -> None:
        gains = sorted(self.parameters.gains)
        # The stops stay while the gains are a run of them, so that an uneven list survives a drag in and out.
        if [stop for stop in self._gain_stops if gains[0] <= stop <= gains[-1]] != gains:
            self._gain_stops = scales.gain_stops(gains)
            self._tracks.pop("gains", None)
        self.worker.abandon_all()
        self.moved.emit()

    def _forget(self) -> None:
        self._tracks = {}
        self._outdate()

    def _outdate(self) -> None:
        self.worker.abandon_all()
        if self._watchers:
            self._pause.start()
            self.tracks_changed.emit()

    def _path(self, field: str) -> tuple[list[Parameters], list[int]]:
        """The parameters at each position, and the positions of the handles."""
        values, now = self.values(field), self.parameters
        if field != "gains":
            settings = [replace(now, **{field: value}) for value in values]  # type: ignore[arg-type]
            return settings, [scales.nearest(values, getattr(now, field))]
        ranges = (scales.with_nearer_end_at(*self.gain_ends, position) for position in range(len(values)))
        return [replace(now, gains=tuple(values[low : high + 1])) for low, high in ranges], list(self.gain_ends)

    def _compute(self) -> None:
        fork, mixture = self._scoring.fork(), self._source.mixture
        if not (fork and self._scoring.result and self._has_tracks):
            return
        plans = {field: (*self._path(field), self.methods_of(field)) for field in self._watchers.values()}

        def lanes_of(task: Task, field: str) -> TrackLanes:
            settings, handles, methods = plans[field]
            analysis = fork()

            def answers(position: int) -> list[Said]:
                task.stop_if_cancelled()
                each_method = (replace(settings[position], method=method) for method in methods)
                return [Said.of(analysis.identify(each), mixture) for each in each_method]

            found = along(len(settings), answers, handles)
            return {method: [each[index] for each in found] for index, method in enumerate(methods)}

        def work(task: Task) -> None:
            use_one_core()
            for field in plans:
                task.deliver(partial(self._receive, field), lanes_of(task, field))

        self.worker.request(work)

    def _receive(self, field: str, lanes: TrackLanes) -> None:
        self._tracks[field] = lanes
        self.tracks_changed.emit()
