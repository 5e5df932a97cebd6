"""The Help menu's pages."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTreeWidgetItem, QWidget

from msid_gui.views.parts import column, described, flat_list

_GESTURES = (
    ("Drag", "Select a stretch, and analyse just that"),
    ("Click", "Choose where playback starts"),
    ("Click a turn", "Play it, and show its frames, candidates and pairs"),
    ("Drag a turn", "Give it to another lane’s speaker, or move its edge"),
    ("Ctrl+wheel", "Zoom"),
    ("Shift+wheel, Ctrl+← →", "Pan"),
    ("← →", "Step through frames, in the plots"),
    ("Shift+← →", "Select, in the plots"),
    ("↑ ↓", "Step through mixtures, candidates or pairs"),
    ("Tab", "Move between controls"),
)


def show_shortcuts(parent: QWidget, shortcuts: Sequence[tuple[str, str]]) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    listing = described(flat_list("Keys", "Action"), "Shortcuts")
    listing.addTopLevelItems([QTreeWidgetItem(list(entry)) for entry in (*shortcuts, *_GESTURES)])
    listing.resizeColumnToContents(0)
    dialog.setLayout(column(listing, margin=8))
    dialog.resize(520, 620)
    dialog.show()
