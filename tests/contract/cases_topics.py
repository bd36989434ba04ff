from functools import partial
from itertools import product

import numpy as np
from scipy import stats
from scipy.special import digamma, gammaln, logsumexp, xlogy

from emviz.arrays import log
from tests.contract.case import Case, Terms, enumerated
from tests.support import number_table


def documents(rng):
    """Five short documents with row counts. The last document and the last word are empty."""
    table = np.zeros((5, 6), int)
    table[:4, :5] = rng.multinomial([3, 4, 1, 2], rng.dirichlet(np.ones(5), 4)) + np.eye(4, 5)
    copies = rng.integers(1, 4, 5)
    return table, copies, number_table(**{f"w{i}": n for i, n in enumerate(table.T)}, n=copies)


def plsa(rng):
    counts, copies, table = documents(rng)
    d, w = counts.nonzero()

    def log_joint(theta):
        return log(theta["shares"][d].T * theta["topics"][:, w])

    return Case("plsa", table, enumerated(log_joint, counts[d, w] * copies[d]), {"k": 3}, None, "n")


def log_beta(a):
    return gammaln(a).sum(axis=-1) - gammaln(a.sum(axis=-1))


def lda_document(words, topics, alpha, gamma, phi):
    """Sums over every assignment z of topics to the tokens. Given z, π is Dirichlet(α + m)."""
    k, n = len(topics), len(words)
    z = np.array([*product(range(k), repeat=n)], int).reshape(k**n, n)
    m = (z[:, :, None] == np.arange(k)).sum(axis=1)
    q = phi[z, np.arange(n)].prod(axis=1)
    prior, writing = np.full(k, alpha), log(topics[z, words]).sum(axis=1)
    joint = writing + log_beta(prior + m) - log_beta(prior)
    loglik = logsumexp(joint)
    log_shares = digamma(gamma) - digamma(gamma.sum())
    complete = writing + (prior + m - 1) @ log_shares - log_beta(prior)
    entropy = stats.dirichlet(gamma).entropy() - xlogy(q, q).sum()
    kl_of_shares = log_beta(prior + m) - log_beta(gamma) + (gamma - prior - m) @ log_shares
    kl = xlogy(q, q).sum() + q @ (loglik - joint + kl_of_shares)
    return np.array([loglik, q @ complete, entropy, kl])


def lda(rng, **options):
    counts, copies, table = documents(rng)

    def terms(theta, q):
        total = 0
        for row, n, gamma, weights in zip(
            counts, copies, q.stats.gamma, q.stats.weights, strict=True
        ):
            words = np.repeat(np.arange(len(row)), row)
            phi = q.theta["topics"][:, words] * weights[:, None]
            phi /= phi.sum(axis=0)
            total += n * lda_document(words, theta["topics"], options["alpha"], gamma, phi)
        return Terms(*total)

    return Case("lda", table, terms, options, None, "n")


CASES = {
    "plsa": plsa,
    "lda": partial(lda, k=2, alpha=1.5),
    "lda-sparse": partial(lda, k=4, alpha=0.1, sweeps=1),
}
