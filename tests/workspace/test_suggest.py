import numpy as np
import pytest

from emviz.assets import asset
from emviz.data import limits
from emviz.data.read import as_table, read_file, read_text
from emviz.data.table import Column, Table
from emviz.errors import InputError
from emviz.workspace.examples import examples
from emviz.workspace.run import Run
from emviz.workspace.setup import Setup
from emviz.workspace.suggest import suggest
from emviz.workspace.workspace import Workspace

OTHER_THAN_GAUSSIAN = {
    "abo_blood_groups": "alleles",
    "airquality": "missing-normal",
    "austen_passages": "lda",
    "bars": "lda",
    "death_notices": "poisson",
    "digits_234_binary": "latent-class",
    "earthquakes": "hmm-poisson",
    "five_rounds": "binomial",
    "genetic_linkage": "linkage",
    "ice_cream": "hmm-categorical",
    "leukaemia_6mp": "censored-exponential",
    "murray": "missing-normal",
    "peppered_moths": "alleles",
    "river_bank": "lda",
    "three_coins": "binomial",
    "two_coins": "binomial",
}


@pytest.mark.parametrize("path", sorted(asset("data").glob("*.csv")), ids=lambda path: path.stem)
def test_each_example_file_gets_a_model_that_runs(path):
    setup = suggest(read_file(path))
    assert setup.model == OTHER_THAN_GAUSSIAN.get(path.stem, "gaussian")
    history = Run(setup).history()
    assert np.isfinite(history[history.reach(2)].bound)


@pytest.mark.parametrize(
    ("text", "model", "columns", "counts"),
    [
        ("HTTH", "binomial", ("flips",), None),
        ("heads,tosses\n5,10\n9,10\n4,12", "binomial", ("heads", "tosses"), None),
        ("goals,count\n0,9\n1,14\n2,8\n3,5", "poisson", ("goals",), "count"),
        ("a,b,c,n\nx,x,y,9\nx,y,y,4\ny,y,x,7\ny,x,x,2", "latent-class", ("a", "b", "c"), "n"),
        ("height,smokes\n1.6,0\n1.8,1\n1.7,0\n1.9,1", "gaussian", ("height",), None),
    ],
)
def test_forms_of_table(text, model, columns, counts):
    setup = suggest(read_text(text))
    assert (setup.model, setup.columns, setup.counts) == (model, columns, counts)
    assert Run(setup).history().reach(2) == 2


def test_only_the_users_own_data_keep_the_good_start():
    own = Workspace(suggest(read_file(asset("data") / "iris.csv")))
    example = Workspace(examples()["iris"].setup())
    for workspace in (own, example):
        workspace.reconfigure(options={"k": 4})
    assert own.setup.attempt == 0 < example.setup.attempt


def test_a_fit_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "physical_memory", lambda: 8_000_000_000)
    wide = as_table(np.random.default_rng(0).normal(size=(20, 3000)))
    with pytest.raises(InputError, match=r"20 rows of 3,000 columns with K = 5 needs about"):
        Setup(wide, options={"k": 5}).bind()
    long = Table("long", (Column("y", "number", np.broadcast_to(1.0, 10**7)),))
    with pytest.raises(InputError, match="smaller K"):
        Setup(long, "hmm-poisson", options={"k": 50}).bind()


def test_ten_million_rows_and_fifty_components_pass_the_memory_check(monkeypatch):
    monkeypatch.setattr(limits, "physical_memory", lambda: 8_000_000_000)
    columns = tuple(Column(name, "number", np.broadcast_to(np.nan, 10**7)) for name in "xy")
    with pytest.raises(InputError, match="Every row has a missing cell"):  # the next objection
        Setup(Table("long", columns), options={"k": 50}).bind()
