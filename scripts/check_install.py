"""Check that the README's `uv tool install` works from a wheel and from a git URL, with only MSID_HOME writable."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.start import ROOT, UV, install_uv

_TIMEOUT_SECONDS = 600
"""Only to end a hang: the first answer compiles the kernels, perhaps on a busy machine."""

# Runs the installed `msid` entry point, and closes its window once an answer is on screen.
_PROBE = """
import sys
from importlib.metadata import entry_points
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
(command,) = entry_points(group="console_scripts", name="msid")
sys.exit(command.load()([]) or heard != [True])
"""


def readme_command(source: str) -> list[str]:
    """The README's command, with this source in place of its dot."""
    (arguments,) = re.findall(r"^uv (tool install .*) \.$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    return [str(UV), *shlex.split(arguments), source]


@contextmanager
def read_only(*roots: Path) -> Iterator[None]:
    """Nothing can be added below these. Files keep their modes, because uv links them to its cache."""
    folders = [folder for root in roots for folder, _, _ in root.walk()]
    before = [sorted(root.rglob("*")) for root in roots]
    for folder in folders:
        folder.chmod(0o555)
    try:
        yield
    finally:
        for folder in folders:
            folder.chmod(0o755)
    if [sorted(root.rglob("*")) for root in roots] != before:
        sys.exit("The install or the home folder was not read-only.")


def check(source: str, scratch: Path, *probe: str) -> None:
    """Install from the source, and run `msid --help` and then Python with these arguments."""
    tools = scratch / "tools"
    commands = scratch / "bin"
    installing = os.environ | {"UV_TOOL_DIR": str(tools), "UV_TOOL_BIN_DIR": str(commands)}
    subprocess.run([*readme_command(source), "-q"], cwd=scratch, env=installing, check=True)

    home = scratch / "home"
    home.mkdir(exist_ok=True)
    running = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "NUMBA_", "PYTHON"))}
    running |= {"HOME": str(home), "MSID_HOME": str(scratch / "msid"), "QT_QPA_PLATFORM": "offscreen"}
    # Without this capability, root too must keep to the permissions.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    python = tools / "msid-gui" / "bin" / "python"
    with read_only(tools, home):
        for command in ([str(commands / "msid"), "--help"], [str(python), *probe, str(tools)]):
            subprocess.check_output([*unprivileged, *command], cwd=home, env=running, timeout=_TIMEOUT_SECONDS)
    subprocess.run([UV, "tool", "uninstall", "-q", "msid-gui"], env=installing, check=True)


def main() -> None:
    install_uv()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        subprocess.run([UV, "build", "-q", "--out-dir", scratch / "dist", ROOT], check=True)
        (wheel,) = scratch.glob("dist/*.whl")
        check(str(wheel), scratch, "-c", _PROBE)
        print("Installed read-only from a wheel, msid opens the demo and the lessons.", flush=True)
        # That builds the same wheel, so it needs no second look at the window.
        check(f"git+{ROOT.as_uri()}", scratch, "-c", "from msid_gui.places import DEMO_BANK; assert DEMO_BANK.is_dir()")
        print("Installed from a git URL, msid runs and has its demo.", flush=True)


if __name__ == "__main__":
    main()
