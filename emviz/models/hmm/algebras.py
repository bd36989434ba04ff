"""Three kinds of arithmetic for one recursion: on probabilities, on their logs, and on maxima."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emviz.arrays import Array, log


@dataclass(frozen=True)
class Algebra:
    """Messages have states along their last axis but one, and blocks along their last."""

    from_logs: np.ufunc
    to_logs: Callable[[Array], Array]
    to_numbers: Callable[[Array], Array]
    times: np.ufunc
    over: Callable[[Array, Array], Array]
    total: Callable[[Array, int], Array]

    def product(self, left: Array, right: Array) -> Array:
        """The matrix product in each block: (I, J, blocks) and (J, K, blocks)."""
        return self.total(self.times(left[:, :, None], right), 1)

    def apply(self, matrix: Array, messages: Array) -> Array:
        return self.total(self.times(matrix[:, :, None], messages[..., None, :, :]), -2)

    def normalise(self, messages: Array) -> Array:
        """Each block's messages, of shape (n, K, blocks), with a total of 1."""
        return self.over(messages, self.total(messages.reshape(-1, messages.shape[-1]), 0))

    def balance(self, messages: Array, weights: Array) -> Array:
        """Rescale each block's weights in place, to keep their product with the messages in range.

        Returns the logs of the divisors.
        """
        scale = self.times(messages, weights).max(axis=(0, 1))
        weights[:] = self.over(weights, scale)
        return np.asarray(scale)

    def pairs(self, before: Array, after: Array) -> Array:
        """The total over blocks of before[i] × after[j]."""
        return self.total(self.times(before[:, None], after), -1)


class _Scaled(Algebra):
    """The same operations, as matrix products."""

    def product(self, left: Array, right: Array) -> Array:
        return np.asarray(np.einsum("ijb,jkb->ikb", left, right))

    def apply(self, matrix: Array, messages: Array) -> Array:
        return np.asarray(matrix @ messages)

    def balance(self, messages: Array, weights: Array) -> Array:
        # Where every move is possible, one message's total keeps all the others in range.
        scale = np.einsum("kb,kb->b", messages[0], weights)
        weights *= 1 / scale
        return np.asarray(np.log(scale))

    def pairs(self, before: Array, after: Array) -> Array:
        return np.asarray(before @ after.T)


def _subtract(logs: Array, scale: Array) -> Array:
    """A quotient of logs, in which 0 / 0 is 0."""
    return np.asarray(logs - np.where(scale > -np.inf, scale, 0))


def _log_sum(logs: Array, axis: int) -> Array:
    peak = logs.max(axis, keepdims=True)
    return np.asarray(log(np.exp(_subtract(logs, peak)).sum(axis)) + peak.squeeze(axis))


SCALED = _Scaled(np.exp, log, np.asarray, np.multiply, np.divide, np.add.reduce)
LOGS = Algebra(np.positive, np.asarray, np.exp, np.add, _subtract, _log_sum)
MAXIMA = Algebra(np.positive, np.asarray, np.exp, np.add, _subtract, np.maximum.reduce)
