"""Check that a built wheel, and an install from the repository's git URL, open the demo from a read-only folder."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Runs the installed `msid` entry point, and closes its window once an answer is on screen.
_PROBE = """
import sys
from importlib.metadata import Distribution
from pathlib import Path
from PySide6.QtCore import QTimer
import msid_assets, msid_core, msid_gui.app
from msid_gui.places import DOCS

target = Path(sys.argv[1])
assert all(Path(package.__file__).is_relative_to(target) for package in (msid_assets, msid_core, msid_gui))
assert (DOCS.is_relative_to(target), (DOCS / "guide.md").is_file(), (DOCS / "window.png").is_file()) == (True,) * 3
launch, heard = msid_gui.app.launch, []

def watched(*arguments):
    window = launch(*arguments)
    scoring = window.models.scoring
    window.models.lessons.lesson_changed.connect(window.close)
    def note():
        if scoring.result and not heard:
            heard.append(set(scoring.result.speakers) == set(scoring.truth))
            QTimer.singleShot(0, window.models.lessons.open)
    scoring.result_changed.connect(note)
    return window

msid_gui.app.launch = watched
(command,) = next(iter(Distribution.discover(name="msid-gui", path=[str(target)]))).entry_points.select(name="msid")
sys.exit(command.load()([]) or heard != [True])
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pip, url = [sys.executable, "-m", "pip", "-q"], f"git+{ROOT.as_uri()}"
        subprocess.run([*pip, "wheel", "--no-deps", "-w", scratch, url], check=True)
        for name, source in (("wheel", str(next(Path(scratch).glob("*.whl")))), ("git", url)):
            target = Path(scratch, name)
            subprocess.run([*pip, "install", "--no-deps", "--target", target, source], check=True)
            settings = {"PYTHONPATH": str(target), "MSID_HOME": f"{target}-home", "QT_QPA_PLATFORM": "offscreen"}
            settings["XDG_CACHE_HOME"] = f"{target}-cache"
            for path in target.rglob("*"):
                path.chmod(0o555)
            before = sorted(target.rglob("*"))
            # Without this capability, root too must keep to the permissions.
            unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
            probe = [*unprivileged, sys.executable, "-c", _PROBE, str(target)]
            subprocess.run(probe, cwd=scratch, env=os.environ | settings, check=True, timeout=180)
            if sorted(target.rglob("*")) != before:
                sys.exit("The install was not read-only.")
            print(f"Installed read-only from the {name} source, msid opens the demo and the lessons.")


if __name__ == "__main__":
    main()
