"""The recursions against enumeration of paths, and against a plain loop on long chains."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from emviz.arrays import log
from emviz.models.hmm import layout as layouts
from emviz.models.hmm.chain import Chain
from emviz.models.hmm.layout import Layout
from emviz.models.hmm.sweep import Nodes
from tests.contract.cases_hmm import all_paths


def chain_of(logs, moves, starts=(0,)):
    k, n = logs.shape
    layout = Layout(np.ones(n, dtype=bool), np.array(starts), k)
    cells = logs[:, layout.sources]
    cells[:, layout.padding] = log(np.eye(k, 1))
    return Chain(layout, Nodes(lambda part: cells[:, part].copy(), k), moves)


def weigh_paths(paths, logs, moves, starts=(0,)):
    moving = np.delete(moves[paths[:, :-1], paths[:, 1:]], np.array(starts[1:], int) - 1, axis=1)
    return logs[paths, np.arange(paths.shape[1])].sum(axis=1) + moving.sum(axis=1)


def awkward(rng, k, n):
    """Log-weights on any scale, some far below underflow and some −∞."""
    logs = -rng.exponential(rng.choice([1, 200, 3000]), (k, n))
    moves = -rng.exponential(rng.choice([1, 1, 30, 400]), (k, k))
    logs[rng.random((k, n)) < rng.choice([0, 0.2 / n**0.5])] = -np.inf
    moves[rng.random((k, k)) < rng.choice([0, 0.4])] = -np.inf
    return logs, moves, np.flatnonzero(np.r_[True, rng.random(n - 1) < rng.choice([0, 2 / n])])


@settings(max_examples=250)
@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 8), st.sampled_from([1, 0.3, 0, 2]))
def test_every_quantity_equals_its_sum_over_paths(seed, k, n, beta):
    rng = np.random.default_rng(seed)
    logs, moves, starts = awkward(rng, k, n)
    paths = all_paths(k, n)
    weights = weigh_paths(paths, logs, moves, starts)
    possible = weights > -np.inf
    chain = chain_of(logs, moves, starts)
    tempered, order = chain.tempered(beta), chain.layout.in_order
    if not possible.any():
        assert tempered.log_total == -np.inf
        return
    paths, weights = paths[possible], weights[possible]
    total = logsumexp(beta * weights)
    q, onehot = np.exp(beta * weights - total), np.eye(k)[paths]
    joined = ~np.isin(np.arange(1, n), starts)
    pairs = np.einsum("p,t,pti,ptj->ij", q, joined, onehot[:, :-1], onehot[:, 1:])
    assert tempered.log_total == pytest.approx(total, rel=1e-12, abs=1e-12)
    shares, counted = tempered.marginals()
    np.testing.assert_allclose(order(shares), np.einsum("p,ptk->kt", q, onehot), 1e-9, 1e-28)
    np.testing.assert_allclose(counted, pairs, 1e-9, 1e-28)
    chosen = np.array([order(chain.likeliest()), order(tempered.draw(rng))])
    best, drawn = weigh_paths(chosen, logs, moves, starts)
    assert best == pytest.approx(weights.max(), rel=1e-12)
    assert beta * drawn > total - 30


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([16, 200]))
def test_long_blocks_agree_with_a_plain_loop(seed, numbers):
    logs, moves, starts = awkward(np.random.default_rng(seed), 3, 200)
    np.fill_diagonal(moves, -0.5)
    forward, backward, best = logs.copy(), np.zeros_like(logs), logs[:, 0]
    gaps = [0 if t in starts else moves for t in range(200)]
    for t in range(1, 200):
        forward[:, t] += np.logaddexp.reduce(forward[:, t - 1, None] + gaps[t])
        best = logs[:, t] + (best[:, None] + gaps[t]).max(axis=0)
        ahead = gaps[-t] + logs[:, -t] + backward[:, -t]
        backward[:, -t - 1] = np.logaddexp.reduce(ahead, axis=-1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layouts, "TRANSFER_NUMBERS", numbers)
        chain = chain_of(logs, moves, starts)
    total, order = np.logaddexp.reduce(forward[:, -1]), chain.layout.in_order
    assert chain.log_total == pytest.approx(total, rel=1e-12)
    if total > -np.inf:
        expected = np.exp(forward + backward - total)
        np.testing.assert_allclose(order(chain.marginals().shares), expected, 1e-8, 1e-28)
        path = order(chain.likeliest())[None]
        assert weigh_paths(path, logs, moves, starts)[0] == pytest.approx(best.max(), rel=1e-12)


def test_a_state_that_underflows_from_both_ends_is_not_lost():
    logs = np.zeros((2, 3000))
    logs[1, :500] = logs[1, -500:] = logs[0, 500:-500] = -2
    chain = chain_of(logs, log(np.eye(2)))
    assert chain.log_total == pytest.approx(-2000)
    shares, moves = chain.marginals()
    np.testing.assert_allclose(chain.layout.in_order(shares)[1], 1)
    np.testing.assert_allclose(moves, [[0, 0], [0, 2999]])


def test_whole_paths_are_drawn_in_proportion():
    rng = np.random.default_rng(0)
    logs, moves = rng.normal(size=(2, 4)) / 2, log([[0.8, 0.2], [0.3, 0.7]])
    chain, n = chain_of(logs, moves), 3000
    drawn = [chain.layout.in_order(chain.draw(rng)) @ [8, 4, 2, 1] for _ in range(n)]
    weights = np.exp(weigh_paths(all_paths(2, 4), logs, moves))
    expected = n * weights / weights.sum()
    chi_squared = ((np.bincount(drawn, minlength=16) - expected) ** 2 / expected).sum()
    assert chi_squared < 38  # the 99.9th percentile for 15 degrees of freedom
