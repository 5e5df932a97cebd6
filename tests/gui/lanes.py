"""Finding and working the turns in a conversation's lanes."""

from PySide6.QtCore import QPoint, Qt

LEFT = Qt.MouseButton.LeftButton


def point(app, speaker, seconds):
    lanes = app.pages.conversation.timeline.lanes
    row = lanes.rows.lanes[[lane.speaker for lane in app.models.editor.lanes].index(speaker)]
    return QPoint(round(lanes.scale.x(seconds)), round(row.center().y()))


def drag(app, start, stop, within=None):
    surface = within or app.pages.conversation.timeline.lanes
    app.qtbot.mousePress(surface, LEFT, pos=start)
    app.qtbot.mouseMove(surface, stop)
    app.qtbot.mouseRelease(surface, LEFT, pos=stop)
    return app.settle()


def click_turn(app, turn, modifier=Qt.KeyboardModifier.NoModifier):
    app.qtbot.mouseClick(
        app.pages.conversation.timeline.lanes, LEFT, modifier, point(app, turn.speaker, (turn.start + turn.stop) / 2)
    )
    return app.settle()


def longest(app, speaker):
    return max(app.timeline.value.by_speaker[speaker], key=lambda turn: turn.seconds)
