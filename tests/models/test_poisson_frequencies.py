import emviz
from emviz.assets import asset

NOTICES = asset("data") / "death_notices.csv"


def messages(data, **choices):
    return " ".join(emviz.fit(data, model="poisson", iterations=1, **choices).messages)


def test_an_unused_column_of_frequencies_is_named():
    assert "“days” is not used" in messages(NOTICES)


def test_nothing_is_said_when_it_is_used_or_the_values_repeat():
    assert "not used" not in messages(NOTICES, counts="days")
    assert "not used" not in messages({"deaths": [0, 3, 3, 7], "ward": [5, 2, 8, 2]})
