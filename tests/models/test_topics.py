import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import digamma
from sklearn.metrics import adjusted_rand_score

import emviz
from emviz.api import describe
from emviz.data.table import Column, Table
from emviz.engine.history import History
from emviz.errors import InputError
from emviz.models.topics.text import split, word_of
from emviz.workspace.examples import examples
from tests.models.bars import BARS, bars_csv
from tests.support import DATA, HARD_INPUTS, assert_digits, number_table

SHORT = HARD_INPUTS / "short_documents.csv"
AUSTEN = DATA / "austen_passages.csv"
both_models = pytest.mark.parametrize("model", ["plsa", "lda"])


def texts(*documents):
    return Table("test", (Column("text", "text", np.array(documents, dtype=object)),))


def counted(table, **more):
    return number_table(**{f"w{i}": n for i, n in enumerate(np.transpose(table))}, **more)


def bind(data, model="lda", **choices):
    return describe(data, model=model, **choices).bind()


def run(setup, iterations=None):
    model = setup.bind()
    return model, History(model, (setup.first_leg(model),), iterations).finish()


def test_pieces_give_the_text_back_and_words_are_normalised():
    text = "“Emma’s _CAFÉ_,” cafe\u0301--don't; 1815 r0c0 我们研究EM算法。"
    assert "".join(split(text)) == text
    words = [word for word in map(word_of, split(text)) if word]
    assert words == ["emma", "café", "café", "don't", "r0c0", "我们", "研究", "em", "算法"]


@pytest.mark.parametrize(
    ("options", "vocabulary"),
    [
        ({}, "bank fish loan river"),
        ({"stop_words": "keep"}, "bank fish loan river the"),
        ({"min_documents": 2}, "bank river"),
        ({"max_share": 0.7}, "fish loan river"),
        ({"max_words": 2}, "bank loan"),
    ],
)
def test_each_cut_off_shapes_the_vocabulary(options, vocabulary):
    model = bind(texts("The river bank", "bank: loan loan loan", "river fish bank"), **options)
    assert model.parameters[0].labels == vocabulary.split()
    assert f"kept: {len(vocabulary.split())} of 5" in model.data.messages[0]


@both_models
def test_chinese_documents_part_by_subject(model):
    table = texts(
        "银行的贷款和利息", "我们在银行申请了贷款", "足球比赛的球员", "球员们都喜欢足球"
    )  # fmt: skip
    bound, last = run(describe(table, model=model))
    assert {"银行", "足球"} <= set(bound.corpus.vocabulary)
    assert not {"的", "我们"} & set(bound.corpus.vocabulary)
    assert adjusted_rand_score([0, 0, 1, 1], last.q.stats.by_document.argmax(axis=1)) == 1


@both_models
def test_the_default_start_finds_the_four_novels(model):
    with AUSTEN.open(encoding="utf-8") as file:
        novels = [row["novel"] for row in csv.DictReader(file)]
    setup = describe(AUSTEN, model=model, k=4)
    ends = [run(replace(setup, seed=seed), 60 if seed else None)[1] for seed in range(5)]
    scores = [adjusted_rand_score(novels, end.q.stats.by_document.argmax(axis=1)) for end in ends]
    assert np.median(scores) > 0.7


def test_the_bars_follow_their_recipe_and_are_recovered():
    assert (DATA / "bars.csv").read_text() == bars_csv()
    _, last = run(examples()["bars"].setup(), 100)
    assert abs(last.theta["topics"][:, None] - BARS).sum(axis=2).min(axis=0).max() < 0.2


def test_the_tiny_example_keeps_a_gap_after_every_e_step():
    setup = examples()["river-bank"].setup()
    model = setup.bind()
    history = History(model, (setup.first_leg(model),))
    history.finish()
    assert history.trace["kl"][1::2].min() > 0.5


@both_models
def test_one_topic_on_short_documents_has_no_gap(model):
    fit = emviz.fit(SHORT, model=model, k=1)
    assert_digits([fit.loglik, fit.trace[-1]["bound"]], [-1047.855331] * 2)


@both_models
@pytest.mark.parametrize(("k", "seed"), [(3, 0), (3, 1), (6, 0), (6, 1)])
def test_the_bound_never_falls_on_short_documents(model, k, seed):
    fit = emviz.fit(SHORT, model=model, k=k, seed=seed)
    assert fit.status == "converged"
    assert np.diff([step["bound"] for step in fit.trace]).min() > -1e-10
    assert np.count_nonzero(fit.theta["topics"].sum(axis=0) == 0) == 7
    assert fit.messages == ["Documents with no words add nothing: 1 of 50."]


def test_an_intractable_likelihood_is_unknown_and_never_the_bound():
    fit = emviz.fit(AUSTEN, model="lda", k=4, iterations=2)
    assert (fit.loglik, fit.bic) == (None, None)
    assert all(s["loglik"] is None and s["kl"] is None and s["bound"] < 0 for s in fit.trace)


def test_the_likelihood_of_long_documents_equals_quadrature():
    table, topics = np.array([[90, 70, 40], [1, 0, 60]]), np.array([[0.7, 0.3, 0], [0.1, 0.2, 0.7]])
    shares = np.linspace(0, 1, 2001)[:-1]
    likelihoods = (np.c_[shares, 1 - shares] @ topics)[:, None] ** table
    integrands = likelihoods.prod(axis=2).T * stats.beta(2, 2).pdf(shares)
    expected = np.log(integrate.simpson(integrands, x=shares)).sum()
    assert bind(counted(table), alpha=2).loglik({"topics": topics}) == pytest.approx(expected)


def test_the_e_step_reaches_the_mean_field_equations_in_every_batch():
    rng = np.random.default_rng(0)
    table = rng.multinomial(rng.integers(0, 150, 700), np.full(200, 1 / 200))
    model = bind(counted(table), k=5, alpha=20, sweeps=60)
    q = model.expect(model.random_start(rng))
    phi = q.theta["topics"] * np.exp(digamma(q.stats.gamma))[:, :, None]
    phi /= phi.sum(axis=1, keepdims=True)
    tokens, (d, w) = phi * table[:, None], table.nonzero()
    np.testing.assert_allclose(q.stats.gamma, 20 + tokens.sum(axis=2))
    np.testing.assert_allclose(q.stats.by_word, tokens.sum(axis=0))
    np.testing.assert_allclose(model.posterior(q), phi[d, :, w].T)


def test_plsa_counts_add_up_across_blocks():
    rng = np.random.default_rng(0)
    table = rng.poisson(1, (401, 200))
    model = bind(counted(table), "plsa", k=5)
    theta = model.start(rng)
    tokens = theta["shares"][:, :, None] * theta["topics"]
    tokens *= table[:, None] / tokens.sum(axis=1, keepdims=True)
    counts = model.expect(theta).stats
    np.testing.assert_allclose(counts.by_word, tokens.sum(axis=0))
    np.testing.assert_allclose(counts.by_document, tokens.sum(axis=2))


@both_models
def test_a_word_that_no_topic_writes_is_impossible(model):
    bound = bind(counted([[1, 2, 0], [0, 1, 3]]), model)
    start = bound.start(np.random.default_rng(0))
    theta = {**start, "topics": np.array([[0.5, 0.5, 0], [1, 0, 0]])}
    assert bound.loglik(theta) == bound.q_function(bound.expect(start).stats, theta) == -np.inf
    with pytest.raises(InputError, match="impossible"):
        emviz.fit(bound.data.table, model=model, start=theta)


def test_identical_topics_merge_and_an_idle_topic_is_named():
    table = counted([[4, 1, 0], [1, 4, 0]])
    twins = emviz.fit(table, model="lda", start={"topics": [[0.3, 0.7, 0]] * 2})
    assert twins.status == "merged"
    idle = emviz.fit(table, model="lda", start={"topics": [[0.3, 0.7, 0], [0, 0, 1]]})
    assert "Topic 2 was emptied" in idle.messages[0]
    assert idle.theta["topics"][1].tolist() == [0, 0, 1]


def test_plsa_names_its_rows():
    labels = bind(texts("river bank", "", "loan"), "plsa").row_labels
    assert list(labels) == ["“bank” in document 1", "“river” in document 1", "“loan” in document 3"]
    assert labels[-1:] == ["“loan” in document 3"]


@both_models
@pytest.mark.parametrize(
    ("table", "message"),
    [
        (number_table(x=[1, 2]), "needs one column of text"),
        (counted([[1, 0.5], [2, 1]]), "whole numbers"),
        (counted([[0, 0], [0, 0]]), r"documents with words \(0\)"),
        (texts("river bank", "bank river"), r"documents with words \(1\)"),
        (texts("of the", "and the"), "3 as stop words"),
    ],
)
def test_unsuitable_data_say_why(model, table, message):
    with pytest.raises(InputError, match=message):
        emviz.fit(table, model=model)
