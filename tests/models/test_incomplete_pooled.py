"""Genetic linkage and gene counting."""

import numpy as np
import pytest

import emviz
from emviz import models
from emviz.data.table import Column, Table
from emviz.errors import InputError
from emviz.models.parameters import freeze
from emviz.workspace.examples import examples
from tests.support import DATA, assert_digits, number_table

LIMIT = 60
LINKAGE = [
    (0, 0.5, -10.30301513),
    (1, 0.6082474227, -7.612589123),
    (2, 0.6243210504, -7.549834645),
    (3, 0.6264888791, -7.548678392),
    (4, 0.6267773223, -7.548657885),
    (5, 0.6268156321, -7.548657523),
    (6, 0.626820719, -7.548657516),
    (7, 0.6268213945, -7.548657516),
    (8, 0.6268214841, -7.548657516),
    (LIMIT, 0.6268214979, -7.548657516),
]
ABO = [
    (0, [1 / 3] * 3, -386.4550999),
    (1, [0.2504798464, 0.06110044786, 0.6884197057], -13.53305229),
    (2, [0.2184543643, 0.0504939376, 0.7310516981], -8.440823646),
    (3, [0.2141823338, 0.05016173358, 0.7356559326], -8.373613167),
    (LIMIT, [0.2135909391, 0.05014532887, 0.736263732], -8.372630854),
]
MOTHS = [
    (0, [1 / 3] * 3, -420.4617202),
    (1, [0.08199356913, 0.2374062165, 0.6806002144], -15.46839391),
    (2, [0.07124895222, 0.1978696144, 0.7308814334], -6.683681461),
    (3, [0.07085204112, 0.190360376, 0.7387875829], -6.408231919),
    (7, [0.07083690807, 0.1887380758, 0.7404250161], -6.399247185),
    (LIMIT, [0.07083690805, 0.1887365181, 0.7404265738], -6.399247177),
]


def labelled(names, counts=None):
    category = Column("kind", "label", np.array(list(names), dtype=object))
    return Table("test", (category, *(number_table(n=counts).columns if counts else ())))


@pytest.mark.parametrize(
    ("file", "choices", "rows"),
    [
        ("genetic_linkage.csv", {"model": "linkage"}, LINKAGE),
        ("abo_blood_groups.csv", {"model": "alleles"}, ABO),
        ("peppered_moths.csv", {"model": "alleles", "system": "dominance"}, MOTHS),
    ],
)
def test_reference_iterates(file, choices, rows):
    for t, theta, loglik in rows:
        run = emviz.fit(DATA / file, iterations=t, **choices)
        assert_digits(*run.theta.values(), theta)
        assert_digits(run.loglik, loglik)


def test_linkage_errors_shrink_at_the_published_rate():
    path = DATA / "genetic_linkage.csv"
    thetas = [emviz.fit(path, model="linkage", iterations=t).theta["theta"] for t in range(9)]
    errors = np.array(thetas) - (15 + np.sqrt(53809)) / 394
    ratios = [0.146458, 0.134620, 0.133024, 0.132811, 0.132783, 0.132779, 0.132779, 0.132779]
    assert_digits(errors[1:] / errors[:-1], ratios, 6)


def test_bic_counts_individuals():
    run = emviz.fit(DATA / "abo_blood_groups.csv", model="alleles")
    assert run.status == "converged"
    assert run.bic == pytest.approx(2 * 8.372630854 + 2 * np.log(521))


@pytest.mark.parametrize(
    ("table", "choices"),
    [
        (labelled(["O", "AB", "B", "A"], [284, 13, 38, 186]), {}),
        (labelled(["0", "ab", "b", "A型", "a"], [284, 13, 38, 100, 86]), {}),
        (labelled(["O", "AB", "B", "A"], [284, 13, 38, 186]), {"counts": "n"}),
        (labelled(np.repeat(["B", "O", "A", "AB"], [38, 284, 186, 13])), {}),
    ],
)
def test_blood_groups_are_known_by_name_in_any_layout(table, choices):
    run = emviz.fit(table, model="alleles", iterations=1, **choices)
    assert_digits(run.theta["frequencies"], ABO[1][1])
    assert_digits(run.loglik, ABO[1][2])


def test_an_order_that_sorting_changed_is_reported():
    table = labelled(["typica", "carbonaria", "insularia"], [341, 85, 196])
    run = emviz.fit(table, model="alleles", system="dominance", iterations=1)
    assert_digits(run.theta["frequencies"], MOTHS[1][1])
    assert "carbonaria > insularia > typica" in run.messages[0]
    run = emviz.fit(number_table(cell=[10, 9, 2, 1], n=[34, 20, 18, 125]), model="linkage")
    assert_digits(run.loglik, LINKAGE[-1][2])
    assert "1, 2, 9, 10" in run.messages[0]


def test_each_hidden_cell_has_a_name():
    moths = examples()["moths"].setup().bind()
    assert moths.row_labels == ["carbonaria", "insularia", "typica"]
    assert moths.z_labels == [["CC", "CI", "CT"], ["II", "IT", ""], ["TT", "", ""]]
    assert not moths.data.messages


@pytest.mark.parametrize("choices", [{}, {"counts": "n"}])
@pytest.mark.parametrize(("counts", "best"), [([5, 0, 0, 3], 1.0), ([1, 9, 9, 0], 0.0)])
def test_empty_cells_lead_to_the_boundary(choices, counts, best):
    run = emviz.fit(number_table(cell=[1, 2, 3, 4], n=counts), model="linkage", **choices)
    assert run.status == "converged"
    assert run.theta["theta"] == pytest.approx(best, abs=1e-6)


def test_an_allele_that_nobody_shows_has_frequency_zero():
    run = emviz.fit(labelled(["A", "O"], [75, 25]), model="alleles", iterations=LIMIT)
    assert run.theta["frequencies"] == pytest.approx([0.5, 0, 0.5])


def test_hard_em_that_learns_nothing_says_so():
    table = number_table(cell=[1, 2, 3, 4], n=[7, 0, 0, 0])
    run = emviz.fit(table, model="linkage", algorithm="hard")
    assert run.theta["theta"] == 0.5
    assert "keeps its value" in run.messages[0]


@pytest.mark.parametrize("edge", [0, 1])
def test_impossible_parameters_give_minus_infinity(edge):
    model = examples()["linkage"].setup().bind()
    theta, q = freeze({"theta": edge}), model.expect(freeze({"theta": 0.5}))
    assert model.loglik(theta) == model.expect(theta).loglik == -np.inf
    assert model.q_function(q.stats, theta) == -np.inf


@pytest.mark.parametrize(
    ("name", "table", "options", "cause"),
    [
        ("linkage", labelled("abc", [1, 2, 3]), {}, "four categories.*has 3"),
        ("linkage", labelled("abcd", [1, 2, 3, 0.5]), {}, "whole numbers"),
        ("linkage", labelled("abcd", [0, 0, 0, 0]), {}, "Every count"),
        ("linkage", number_table(x=np.arange(99) / 7), {}, "99 categories"),
        ("alleles", labelled(["A", "dark"], [1, 2]), {}, "“dark” is not a blood group"),
        ("alleles", labelled(["dark"], [4]), {"system": "dominance"}, "only one phenotype"),
    ],
)
def test_unsuitable_data_are_refused(name, table, options, cause):
    with pytest.raises(InputError, match=cause):
        models.bind(name, table, options=options)


def test_counts_are_never_applied_twice():
    with pytest.raises(InputError, match="twice"):
        models.bind("alleles", labelled("AO", [3, 4]), ("kind", "n"), "n")
