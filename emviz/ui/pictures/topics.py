"""The data view of pLSA and LDA: pictures if the words are pixels, and lists of words otherwise."""

from emviz.engine.moment import Moment
from emviz.models.parameters import Theta
from emviz.ui.pictures.base import Picks
from emviz.ui.pictures.topic_documents import Documents
from emviz.ui.pictures.topic_pixels import Pixels, pixel_places
from emviz.ui.pictures.topic_words import Words


def picture(moment: Moment, picks: Picks, truth: Theta | None) -> Documents:
    return (Words if pixel_places(moment.model) is None else Pixels)(moment, picks, truth)
