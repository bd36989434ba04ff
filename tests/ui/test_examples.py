import pytest

from emviz.workspace.examples import examples


@pytest.mark.parametrize("name", examples())
def test_every_example_steps_and_draws_every_view(open_window, name):
    app = open_window(name)
    for index in range(3):
        assert app.frame.index == index
        assert all(slot.canvas.picture.frame is app.frame for slot in app.window.stage.slots)
        assert all(slot.canvas.sketch for slot in app.window.stage.slots)
        app.press("Right")
    assert app.frame.bound >= app.moment.before.bound - 1e-9
