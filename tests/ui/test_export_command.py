import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from emviz import api, cli, language
from emviz.assets import asset
from emviz.ui.export import encoders, film
from emviz.ui.export.steps import run_through
from emviz.ui.export.still import Subject, composing
from emviz.ui.theme import DARK, rgb
from emviz.workspace.examples import examples
from emviz.workspace.lessons import LessonScene, open_lesson
from emviz.workspace.run import Run

SMALL = ("--size", "480x300")


@pytest.fixture
def export(qapp, tmp_path, monkeypatch):
    for choice in ("language", "notation"):  # so that they are put back
        monkeypatch.setattr(language.chosen, choice, getattr(language.chosen, choice))

    def run(source, name, *options):
        assert cli.main(["export", str(source), "-o", str(tmp_path / name), *options]) == 0
        return tmp_path / name

    return run


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), dtype=int)


def test_it_needs_no_display(tmp_path):
    bare = {k: v for k, v in os.environ.items() if not re.search("DISPLAY|QT_QPA", k)}
    code = "import sys, emviz.cli; sys.exit(emviz.cli.main())"
    options = ["export", "two-coins", "-o", tmp_path / "a.png", "--theme", "dark", *SMALL]
    done = subprocess.run([sys.executable, "-c", code, *options], env=bare, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    picture = pixels(tmp_path / "a.png")
    assert (picture.shape, tuple(picture[0, 0])) == ((300, 480, 3), rgb(DARK.paper))


def test_an_examples_figure_is_an_m_step_and_a_workspaces_is_where_it_was_saved(export, tmp_path):
    def at(source, *step):
        return export(source, "a.png", "--view", "bars", *SMALL, *step).read_bytes()

    assert at("linkage") in [at("linkage", "--step", f"{n}M") for n in (1, 2, 3)]
    api.fit(asset("data") / "old_faithful.csv", iterations=2, save=(saved := tmp_path / "w.emviz"))
    assert at(saved) == at(saved, "--step", "2") != at(saved, "--step", "2E")


def test_an_svg_is_all_shapes_and_matches_the_png(export):
    options = ("--view", "data", "--step", "11M", "--size", "720x450")
    path = export("old-faithful", "a.svg", *options)
    tags = [node.tag.split("}")[1] for node in ElementTree.parse(path).iter()]
    assert tags.count("circle") >= 272
    assert not {"image", "text"} & set(tags)
    with QPainter(image := QImage(720, 450, QImage.Format.Format_RGB32)) as painter:
        QSvgRenderer(str(path)).render(painter)
    drawn = encoders.channels(encoders.packed(image))
    assert abs(drawn - pixels(export("old-faithful", "a.png", *options))).mean() < 2


def test_an_svg_leaves_a_plots_clip_for_what_is_drawn_after_it(export):
    svg = export("earthquakes", "a.svg", "--view", "data", "--step", "1E", *SMALL).read_text()
    clips = re.findall(r'<g clip-path="url\(#(\w+)\)"', svg)
    assert len(set(clips)) > 2
    outlines = dict(re.findall(r'<clipPath id="(\w+)">\s*<path[^>]* d="([^"]+)"', svg))
    assert outlines[clips[-1]] == outlines[clips[0]]


def test_a_lesson_is_a_vector_page_for_each_scene(export):
    pdf = export("gaussians", "a.pdf", "--view", "step", "--language", "zh_CN").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", pdf)) == len(open_lesson("gaussians").scenes)
    assert b"/Subtype /Image" not in pdf


def test_slow_views_are_complete(qapp):
    scene = LessonScene(Run(examples()["two-coins"].setup()), 2, (), {}, "")
    restarts, labels = (
        run_through(composing(Subject((scene,), view), scene)).panels[0].picture
        for view in ("restarts", "labels")
    )
    assert sum(map(len, restarts.survey.groups)) == restarts.wanted
    assert labels.picks["revealed"]


def test_films_move_between_the_stills_and_end_on_the_last(export):
    options = ("--view", "data", "--step", "1M", *SMALL)
    still = pixels(export("old-faithful", "a.png", *options))
    with Image.open(export("old-faithful", "a.gif", *options)) as gif:
        frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert len({frame.tobytes() for frame in frames}) > 12
    assert abs(frames[-1] - still).mean() < 0.5
    assert tuple(frames[-1][0, 0]) == (255, 255, 255)
    with av.open(export("old-faithful", "a.mp4", *options)) as video:
        *_, last = video.decode(video=0)
    assert abs(last.to_ndarray(format="rgb24") - still).mean() < 3


@pytest.mark.parametrize("last", [2, 59, 60, 61, 3234, 10**6])
def test_a_film_of_any_run_is_bounded_and_has_both_ends(last):
    shown = film.half_steps(last)
    assert len(shown) <= film.MOST_STILLS
    assert (shown[:3], shown[-1]) == ([0, 1, 2], last)


def test_a_table_stops_at_the_step(export):
    trace = json.loads(export("two-coins", "a.json", "--step", "2E").read_bytes())
    assert [row["phase"] for row in trace] == ["E", "M", "E"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("linkage -o a.bmp", "must end in"),
        ("data.csv -o a.png", "not a workspace"),
        ("absent.emviz -o a.png", "Cannot read"),
        ("linkage -o absent/a.png", "Cannot save"),
        ("linkage -o a.png --step 999", "ends at iteration"),
        ("linkage -o a.png --step E", "--step must be"),
        ("linkage -o a.png --size big", "--size must be"),
        ("linkage -o a.png --size 90000x90000", "Each side"),
        ("linkage -o a.png --table trace", "--table needs"),
        ("linkage -o a.csv --view bars", "no --view"),
        ("linkage -o a.mp4", "extra “video”"),
        ("coins -o a.png", "--step 1 to"),
    ],
)
def test_mistakes_are_named_and_leave_no_file(
    qapp, tmp_path, monkeypatch, capsys, arguments, words
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "av", None)
    assert cli.main(["export", *arguments.split()]) == 2
    assert words in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
