import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest


def stroke(app, start, end, button=Qt.MouseButton.LeftButton):
    surface = app.window.data.drawing.surface
    start, end = (surface.sketch().point(*at).toPoint() for at in (start, end))
    QTest.mousePress(surface, button, pos=start)
    QTest.mouseMove(surface, end + QPoint(1, 0))
    QTest.mouseRelease(surface, button, pos=end)
    app.settle()
    return len(app.session.workspace.setup.table)


def test_drawing_from_an_empty_page(app):
    app.click(app.window.data.buttons["Draw"])
    drawing = app.window.data.drawing
    app.click(drawing.clear)
    first = stroke(app, (2, 2), (3, 3))
    both = stroke(app, (7, 8), (8, 7))
    assert 0 < first < both
    app.activate()
    app.press("End")
    means = np.sort(app.frame.theta["means"], axis=0)
    np.testing.assert_allclose(means, [[2.5, 2.5], [7.5, 7.5]], atol=0.4)
    app.click(drawing.undo)
    assert drawing.surface.points.shape[1] == len(app.moment.model.data) == first
    app.press("Ctrl+Z", "Ctrl+Z")
    assert drawing.surface.points.shape[1] == len(app.moment.model.data) == 272


def test_editing_the_open_points(app):
    app.click(app.window.data.buttons["Draw"])
    drawing, start = app.window.data.drawing, app.frame.theta["means"]
    app.click(drawing.brushes["pen"])
    assert stroke(app, (2, 90), (2, 90)) == 273
    data = app.moment.model.data
    assert data.names == ("eruptions", "waiting")
    np.testing.assert_allclose(data.numbers()[:, -1], (2, 90), rtol=0.01)
    np.testing.assert_array_equal(app.frame.theta["means"], start)
    assert stroke(app, (2, 90), (2, 90), Qt.MouseButton.RightButton) == 272
    app.click(drawing.brushes["erase"])
    assert stroke(app, (2, 45), (2, 60)) < 230
