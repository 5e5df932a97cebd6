"""The Help menu's pages."""

import platform
import re
from collections.abc import Sequence
from importlib.metadata import version

from PySide6.QtCore import Qt, QUrl, qVersion
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QTreeWidgetItem, QWidget

from msid_gui.places import DOCS, user_file
from msid_gui.views.parts import column, flat_list

_GESTURES = (
    ("Drag", "Select a stretch, and analyse just that"),
    ("Click", "Choose where playback starts"),
    ("Click a turn", "Play it and select it"),
    ("Drag a turn", "Give it to another lane’s speaker, or move its edge"),
    ("Right-click a turn", "Correct it"),
    ("Ctrl+wheel", "Zoom"),
    ("Shift+wheel, Ctrl+← →", "Pan"),
    ("← →", "Step through frames in the plots, or move the cursor in the timeline"),
    ("Shift+← →", "Select, in the plots"),
    ("↑ ↓", "Step through mixtures, candidates or pairs"),
    ("Tab", "Move between controls"),
)


def _show(parent: QWidget, title: str, page: QWidget, width: int) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page.setAccessibleName(title)
    dialog.setLayout(column(page, margin=8))
    dialog.resize(width, 600)
    dialog.show()


def show_shortcuts(parent: QWidget, shortcuts: Sequence[tuple[str, str]]) -> None:
    listing = flat_list("Keys", "Action")
    listing.addTopLevelItems([QTreeWidgetItem(list(entry)) for entry in (*shortcuts, *_GESTURES)])
    listing.resizeColumnToContents(0)
    _show(parent, "Shortcuts", listing, 560)


def show_guide(parent: QWidget) -> None:
    """Its links lead to the rest of the manual, and Backspace leads back."""
    page = QTextBrowser(openExternalLinks=True)
    page.document().setDocumentMargin(12)
    page.sourceChanged.connect(lambda url: _scroll_to_heading(page, url.fragment()))
    page.setSource(QUrl.fromLocalFile(DOCS / "guide.md"))
    _show(parent, "User guide", page, 860)


def _scroll_to_heading(page: QTextBrowser, anchor: str) -> None:
    """Qt gives Markdown's headings no anchors."""
    block = page.document().begin()
    while anchor and block.isValid():
        if (
            block.blockFormat().headingLevel()
            and re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-") == anchor
        ):
            page.verticalScrollBar().setValue(round(page.document().documentLayout().blockBoundingRect(block).top()))
        block = block.next()


def show_version(parent: QWidget) -> None:
    lines = (
        f"msid {version('msid-gui')}",
        "Shows who is speaking, even when two people talk at once.",
        f"Python {platform.python_version()}, Qt {qVersion()}, {platform.platform(terse=True)}",
        f"Your settings and the error log are in {user_file('')}",
    )
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About msid", "\n\n".join(lines), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
