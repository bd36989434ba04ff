"""A distribution over the paths of a Markov chain: its total, marginals, mode and draws."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emviz.arrays import Array, Indices
from emviz.models.hmm.algebras import LOGS, MAXIMA, SCALED
from emviz.models.hmm.layout import Layout
from emviz.models.hmm.sweep import LEAST_MOVE, Nodes, Sweep, trace_back
from emviz.models.hmm.unrolled import Unrolled

# A share of the paths that is too small to change any digit of any statistic.
UNNOTICED = np.log(1e-30)


class Marginals(NamedTuple):
    shares: Array  # q(z_t = k), of shape (K, n_cells)
    moves: Array  # the expected number of moves from i to j


@dataclass(frozen=True, eq=False)
class Chain:
    """A path weighs Π_t exp(nodes[z_t, t] + moves[z_(t−1), z_t]), with no move between sequences.

    Where no path is possible, only `log_total` has a meaning.
    """

    layout: Layout
    nodes: Nodes
    moves: Array

    def tempered(self, beta: float) -> "Chain":
        """Every weight to the power β. An impossible path stays so, even at β = 0."""

        def power(logs: Array) -> Array:
            return beta * logs if beta else np.where(logs > -np.inf, 0.0, logs)

        nodes = self.nodes._replace(logs=lambda cells: power(self.nodes.logs(cells)))
        return Chain(self.layout, nodes, power(self.moves))

    @property
    def log_total(self) -> float:
        return self._sweep.log_total

    def marginals(self) -> Marginals:
        shares, leverage = self._sweep.smoothed
        return Marginals(shares, np.exp(self.moves + leverage))

    def likeliest(self) -> Indices:
        """The Viterbi path."""
        best = Sweep(MAXIMA, self.layout, self.nodes, self.moves).filtered
        return trace_back(self.layout, best, self.moves)

    def draw(self, rng: np.random.Generator) -> Indices:
        """Backward sampling: with Gumbel noise, the best state is a draw in due proportion."""
        filtered = self._sweep.algebra.to_logs(self._sweep.filtered)
        return trace_back(self.layout, filtered + rng.gumbel(size=filtered.shape), self.moves)

    def unrolled(self) -> Unrolled:
        """Scaled arithmetic drops states too faint to change L, but a KL can rest on them."""
        layout = self.layout

        def filtered(sweep: Sweep) -> Array:
            logs = sweep.algebra.to_logs(sweep.filtered).swapaxes(0, 1)
            return layout.in_order(logs.reshape(layout.n_states, -1))

        logs = filtered(self._sweep)
        if self.moves.min() < LEAST_MOVE or logs.min() < 3 * LEAST_MOVE:
            logs = filtered(Sweep(LOGS, layout, self.nodes, self.moves))
        last = np.zeros(layout.n_steps, dtype=bool)
        last[layout.starts - 1] = True
        return Unrolled(logs - np.logaddexp.reduce(logs), self.moves, last)

    def on_path(self, path: Indices) -> Marginals:
        k, states = self.layout.n_states, self.layout.in_order(path)
        pairs = np.delete(states[:-1] * k + states[1:], self.layout.starts[1:] - 1)
        moves = np.bincount(pairs, minlength=k * k).reshape(k, k).astype(float)
        return Marginals((np.arange(k)[:, None] == path).astype(float), moves)

    @cached_property
    def _sweep(self) -> Sweep:
        """A sweep that is exact.

        Scaled arithmetic is quick, but with a move of weight 0 it can lose a state for good. So
        such moves are raised, and the result stands only if the paths make no use of them.
        """
        sweep = Sweep(SCALED, self.layout, self.nodes, np.maximum(self.moves, LEAST_MOVE))
        raised = self.moves < LEAST_MOVE
        if sweep.log_total == -np.inf or not raised.any():
            return sweep
        _, leverage = sweep.smoothed
        fewest_departures = (self.moves + leverage).max(axis=1).min()
        if LEAST_MOVE + leverage[raised].max() <= UNNOTICED + fewest_departures:
            return sweep
        return Sweep(LOGS, self.layout, self.nodes, self.moves)
