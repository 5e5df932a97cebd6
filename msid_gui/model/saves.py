"""Writing the user's files, in a queue of its own so that a save never waits for enrolment or training."""

from collections.abc import Callable
from pathlib import Path

from msid_gui.model.notices import Notices
from msid_gui.model.tasks import JobQueue, Jobs, Task


class Saves(JobQueue):
    def __init__(self, jobs: Jobs, notices: Notices) -> None:
        super().__init__(jobs)
        self._notices = notices

    def write(self, path: Path, work: Callable[[Task], str | None], then: Callable[[], object] = lambda: None) -> None:
        """`work` may return a remark on what it wrote."""

        def written(remark: str | None) -> None:
            then()
            self._notices.tell(f"Saved {path}" + (f"\n{remark}" if remark else ""))

        self.start(f"Saving {path.name}", work, written)
