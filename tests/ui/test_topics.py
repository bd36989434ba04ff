import numpy as np
import pytest
from PySide6.QtCore import QPointF

from emviz.api import describe
from emviz.ui.pictures.topic_pixels import Pixels
from tests.support import HARD_INPUTS, number_table


@pytest.mark.parametrize("name", ["river-bank", "austen-plsa"])
def test_dragging_a_bar_changes_one_word_and_the_others_make_room(open_window, name):
    app = open_window(name)
    before = app.frame.theta["topics"]
    word, handle = before[1].argmax(), app.handles(tip="topic 2")[0]
    app.drag(handle, handle - QPointF(15, 0))
    after = app.frame.theta["topics"]
    assert after[1, word] < 0.95 * before[1, word]
    growth = (1 - after[1, word]) / (1 - before[1, word])
    np.testing.assert_allclose(np.delete(after[1], word), growth * np.delete(before[1], word))
    np.testing.assert_array_equal(after[0], before[0])


def test_words_are_neutral_until_the_e_step_and_then_follow_their_context(open_window):
    app = open_window("river-bank")
    assert not app.canvas().picture.phi.any()
    assert not app.canvas().picture.split.any()
    app.press("End")
    picture = app.canvas().picture
    assert "".join(piece.text for piece in picture.passages[3]) == "A loan is money with interest."

    def topic(document, word):
        pair = next(piece.pair for piece in picture.passages[document] if piece.text == word)
        return picture.phi[:, picture.columns[pair]].argmax()

    assert topic(0, "bank") == topic(0, "river") != topic(2, "bank") == topic(2, "loan")


def test_clicking_a_document_shows_its_words(open_window):
    app = open_window("austen-lda")
    strip = next(target.rect for target in app.canvas().sketch.targets if target.click)
    app.click_at(QPointF(strip.left() + 30.5 / 96 * strip.width(), strip.center().y()))
    picture, corpus = app.canvas().picture, app.moment.model.corpus
    assert picture.chosen == 30
    words = [piece for piece in picture.passages[0] if piece.pair is not None]
    assert {corpus.documents[piece.pair] for piece in words} == {30}
    assert all(w.text.lower().startswith(corpus.vocabulary[corpus.words[w.pair]]) for w in words)


def test_pixels_are_placed_by_name_and_their_parts_add_up(open_window):
    table = number_table(r1c0=[3, 1], r0c1=[2, 0], r0c0=[1, 5], r1c1=[4, 2])
    app = open_window(describe(table, model="lda"))
    app.press("Right")
    picture = app.canvas().picture
    assert isinstance(picture, Pixels)
    assert picture.seen.tolist() == [[1, 2], [3, 4]]
    np.testing.assert_allclose(picture.parts.sum(axis=0), picture.seen)


def test_many_topics_come_in_pages_and_an_empty_document_says_so(open_window):
    app = open_window(describe(HARD_INPUTS / "short_documents.csv", model="lda", k=12))
    app.press("Right")
    pages, documents = app.window.stage.slot("data").boxes[:2]
    app.choose(pages, "topics 11–12")
    assert app.handles(tip="topic 12")
    assert not app.handles(tip="topic 2)")
    app.choose(documents, "document 18")
    assert app.canvas().picture.passages == [[("(no words)", None)]]
