"""Take the README's screenshot of the real window. It needs a display: python -m scripts.screenshot"""

import os
import tempfile
from pathlib import Path

from benchmarks.screen import Screen

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MSID_HOME"] = home
        screen = Screen()
        screen.window.theme.choose("Dark")
        screen.pause(0.5)
        screen.wait(lambda: not screen.models.explanations.strips.is_busy)
        screen.window.grab().save(str(Path(__file__).parent.parent / "docs" / "window.png"))
        screen.window.close()
