"""A model on tiny data, with its terms worked out from their definitions and none of its code."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import logsumexp, xlogy

from emviz import models
from emviz.data.table import Table


@dataclass
class Terms:
    loglik: float
    Q: float
    entropy: float
    kl: float


@dataclass
class Case:
    model: str
    table: Table
    terms: Callable  # (θ, the Expectation q) -> Terms
    options: dict = field(default_factory=dict)
    columns: tuple | None = None
    counts: str | None = None
    # (scale, shift) -> the table in other units, and by how much that changes L
    in_units: Callable | None = None

    def bind(self, table=None):
        table = table or self.table
        return models.bind(self.model, table, self.columns, self.counts, self.options)


def enumerated(log_joint, counts=1, constant=0.0):
    """Terms from log_joint(θ), of shape (values of z, independent units)."""

    def terms(theta, q):
        source, logs = log_joint(q.theta), log_joint(theta)
        if q.rule.beta == np.inf:
            shares = np.eye(len(source))[:, source.argmax(axis=0)]
        else:
            shares = np.exp(q.rule.beta * source - logsumexp(q.rule.beta * source, axis=0))
        marginal = logsumexp(logs, axis=0)
        logs = np.where(shares > 0, logs, 0)
        return Terms(
            loglik=np.sum(counts * marginal) + constant,
            Q=np.sum(counts * shares * logs) + constant,
            entropy=-np.sum(counts * xlogy(shares, shares)),
            kl=np.sum(counts * (xlogy(shares, shares) - shares * (logs - marginal))),
        )

    return terms
