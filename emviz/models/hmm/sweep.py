"""The forward and backward recursions, on many blocks of a chain at once.

A loop over every step would be slow in Python. So the chain is cut into blocks that advance
together, after a tree of their transfer matrices has told each block what lies on either side.
"""

from functools import cached_property

import numpy as np

from emviz.arrays import Array, Indices
from emviz.errors import checkpoint
from emviz.models.hmm.algebras import Algebra, subtract

# The transfer matrices of all blocks should stay in the cache.
TRANSFER_NUMBERS = 32_768
# Transfer matrices cost K times as much as the recursion. Above this K, one block is quicker.
MOST_BLOCKED_STATES = 20


class Layout:
    """Sequences laid end to end, padded with at least one step, and cut into equal blocks."""

    def __init__(self, n_steps: int, starts: Indices, n_states: int) -> None:
        self.n_steps, self.starts, self.n_states = n_steps, starts, n_states
        most = min(n_steps // 2, TRANSFER_NUMBERS // n_states**2)
        blocked = most > 0 and n_states <= MOST_BLOCKED_STATES
        self.n_blocks = 2 ** (most.bit_length() - 1) if blocked else 1
        self.length = n_steps // self.n_blocks + 1
        fresh = np.arange(self.n_blocks * self.length) >= n_steps
        fresh[starts] = True
        # For each step of a block, the blocks in which it owes nothing to the step before.
        self.breaks = [np.flatnonzero(row) for row in fresh.reshape(self.n_blocks, -1).T]

    def blank(self) -> Array:
        """Log-weights of 0, of shape (K, padded steps). Padding can only be in the first state."""
        logs = np.zeros((self.n_states, self.n_blocks * self.length))
        logs[1:, self.n_steps :] = -np.inf
        return logs

    def fold(self, padded: Array) -> Array:
        """A view of shape (length, K, n_blocks)."""
        return padded.reshape(self.n_states, self.n_blocks, self.length).transpose(2, 0, 1)

    def unfold(self, folded: Array) -> Array:
        return folded.transpose(1, 2, 0).reshape(self.n_states, -1)[:, : self.n_steps]


class Sweep:
    """The forward recursion over paths that weigh Π_t exp(logs[z_t, t] + moves[z_(t−1), z_t])."""

    def __init__(self, algebra: Algebra, layout: Layout, logs: Array, moves: Array) -> None:
        self.algebra, self.layout, self.moves = algebra, layout, algebra.from_logs(moves)
        self.weights = layout.fold(logs).copy()
        self.log_total = 0.0
        for weights in self.weights:
            peak = weights.max(axis=0)
            weights[:] = algebra.from_logs(subtract(weights, peak))
            self.log_total += float(peak.sum())
        if self.log_total == -np.inf:
            return
        self.entries, self.exits = self._boundaries()
        self.filtered = np.empty_like(self.weights)
        self.scales = np.empty((layout.length, layout.n_blocks))
        messages = self.entries
        for step in range(layout.length):
            messages, self.scales[step] = self._advance(messages, step)
            self.filtered[step] = messages[0]
        self.log_total += float(algebra.to_logs(self.scales).sum())

    @cached_property
    def smoothed(self) -> tuple[Array, Array]:
        """The backward recursion, which uses up the weights.

        Gives each step's distribution of states, and the log of each move's leverage: its
        expected count is its weight times its leverage.
        """
        algebra, filtered, shares = self.algebra, self.filtered, self.weights
        later = algebra.over(self.exits, algebra.total(algebra.times(filtered[-1], self.exits), 0))
        leverage = algebra.from_logs(np.full(self.moves.shape, -np.inf))
        for step in reversed(range(self.layout.length)):
            checkpoint()
            after = algebra.over(self.weights[step], self.scales[step])
            algebra.times(after, later, out=after)
            algebra.times(filtered[step], later, out=shares[step])
            later = self._carry(self.moves, after, step)
            after[:, self.layout.breaks[step]] = algebra.from_logs(np.array(-np.inf))
            pairs = algebra.pairs(filtered[step - 1] if step else self.entries[0], after)
            leverage = algebra.total(np.array([leverage, pairs]), 0)
        return self.layout.unfold(algebra.to_numbers(shares)), algebra.to_logs(leverage)

    def _advance(self, messages: Array, step: int) -> tuple[Array, Array]:
        checkpoint()
        messages = self._carry(self.moves.T, messages, step)
        return messages, self.algebra.weigh(messages, self.weights[step])

    def _carry(self, matrix: Array, messages: Array, step: int) -> Array:
        """Messages across the gap before `step`. Between two sequences every move weighs 1."""
        carried = self.algebra.apply(matrix, messages)
        if (breaks := self.layout.breaks[step]).size:
            carried[..., breaks] = self.algebra.total(messages[..., breaks], -2)[..., None, :]
        return carried

    def _boundaries(self) -> tuple[Array, Array]:
        """The forward message into each block, and the backward message into its last step."""
        algebra, k = self.algebra, self.layout.n_states
        entries = algebra.normalise(algebra.from_logs(np.zeros((1, k, 1))))
        exits = entries.reshape(k, 1, 1)
        for level in reversed(self._transfers()):
            left, right = level[..., ::2], level[..., 1::2]
            entries = _interleave(entries, algebra.normalise(algebra.product(entries, left)))
            exits = _interleave(algebra.normalise(algebra.product(right, exits)), exits)
        return entries, exits[:, 0]

    def _transfers(self) -> list[Array]:
        """The weight of going from i to j through each block, each pair of blocks, and so on."""
        algebra, layout = self.algebra, self.layout
        if layout.n_blocks == 1:
            return []
        identity = algebra.from_logs(np.where(np.eye(layout.n_states), 0, -np.inf))
        transfers = np.repeat(identity[..., None], layout.n_blocks, axis=-1)
        for step in range(layout.length):
            transfers, _ = self._advance(transfers, step)
        levels = [algebra.normalise(transfers)]
        while (level := levels[-1]).shape[-1] > 2:
            levels.append(algebra.normalise(algebra.product(level[..., ::2], level[..., 1::2])))
        return levels


def trace_back(layout: Layout, scores: Array, moves: Array) -> Indices:
    """The path, from the end, whose every state maximises its score plus the move to the next.

    Each block is traced from every state that could follow it, and the pieces are then joined.
    """
    k, blocks = layout.n_states, np.arange(layout.n_blocks)
    pieces = np.empty(scores.shape, dtype=np.uint8)
    states = np.repeat(np.arange(k)[:, None], layout.n_blocks, axis=1)
    for step in reversed(range(layout.length)):
        checkpoint()
        ends = layout.breaks[step + 1] if step + 1 < layout.length else layout.breaks[0] - 1
        states = (scores[step].T + moves.T[states]).argmax(axis=-1)
        states[:, ends] = scores[step][:, ends].argmax(axis=0)
        pieces[step] = states
    following = [0]
    for firsts in pieces[0].T[:0:-1].tolist():
        following.append(firsts[following[-1]])
    return pieces[:, following[::-1], blocks].T.ravel()[: layout.n_steps].astype(int)


def _interleave(even: Array, odd: Array) -> Array:
    both = np.empty((*even.shape[:-1], 2 * even.shape[-1]))
    both[..., ::2], both[..., 1::2] = even, odd
    return both
