"""LDA's true likelihood, by dynamic programming over the number of tokens in each topic.

With the shares integrated out, the prior of a document's topics z depends only on their counts m.
So p(words) = Σ_m prior(m) c(m), where c(m) is the coefficient of x^m in Π_i Σ_k β_k,w_i x_k,
and multiplying out one token at a time visits every m instead of every z.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from emviz.arrays import Array, xlogy
from emviz.models.topics.corpus import Corpus

# A curve takes about 65 evaluations of L, so each may take a few milliseconds.
MAX_PRODUCTS = 1_500_000
MAX_LENGTH = 200


def exact_likelihood(corpus: Corpus, k: int, alpha: float) -> Callable[[Array], float] | None:
    """L as a function of topics under which every word is possible, or None if it is too dear."""
    if k == 1:
        return lambda topics: float(xlogy(corpus.word_totals, topics).sum())
    if corpus.lengths.max() > MAX_LENGTH:
        return None
    products = sum(k * comb(int(length) + k, k) for length in corpus.lengths)
    return CountRecursion(corpus, k, alpha) if products <= MAX_PRODUCTS else None


class CountRecursion:
    """A state is the counts of all topics but the last, which has the remaining tokens.

    States are ordered by their sum, so those within reach of n tokens come first.
    """

    def __init__(self, corpus: Corpus, k: int, alpha: float) -> None:
        from scipy.special import gammaln

        self.corpus = corpus
        lengths = corpus.lengths.astype(int)
        order = np.argsort(-lengths, kind="stable")
        self.copies = corpus.copies[order]
        longest = lengths.max()
        tokens = np.repeat(corpus.words, corpus.counts.astype(int))
        firsts = (np.cumsum(lengths) - lengths)[order]
        self.tokens = [tokens[firsts[lengths[order] > i] + i] for i in range(longest)]

        # A state is spelt as a falling sequence of partial sums, whose rank is a sum of binomials.
        sums = np.array([*combinations_with_replacement(range(longest, -1, -1), k - 1)])[::-1]
        states = -np.diff(sums, append=0)
        ranks = np.array(
            [[comb(s + j - 1, j) for s in range(longest + 1)] for j in range(k)[:0:-1]]
        )
        # Taking a token from topic j lowers partial sums 0 to j by one.
        drops = np.diff(ranks, prepend=0)[np.arange(k - 1), sums].cumsum(axis=1)
        own = np.arange(len(states))
        self.parents = np.vstack([np.where(states > 0, own[:, None] - drops, len(own)).T, own])

        rising = gammaln(alpha + np.arange(longest + 1)) - gammaln(alpha)
        others = rising[states].sum(axis=1)
        self.priors = []
        for n in range(1, longest + 1):
            reach = slice(comb(n + k - 1, n))
            numerator = others[reach] + rising[n - sums[reach, 0]]
            self.priors.append(np.exp(numerator + gammaln(k * alpha) - gammaln(k * alpha + n)))

    def __call__(self, topics: Array) -> float:
        # With each word's probabilities scaled to sum to 1, so do the coefficients.
        scales = topics.sum(axis=0)
        topics = topics / np.where(scales > 0, scales, 1)
        chances = np.ones(len(self.copies))
        # The last row is 0, and stands for every parent that does not exist.
        coefficients = np.array([chances, 0 * chances])
        for words, prior in zip(self.tokens, self.priors, strict=True):
            going = len(words)  # documents are longest first
            before = coefficients[:, :going].take(self.parents[:, : len(prior)], 0, mode="clip")
            coefficients = np.zeros((len(prior) + 1, going))
            np.einsum("ksd,kd->sd", before, topics[:, words], out=coefficients[:-1])
            chances[:going] = prior @ coefficients[:-1]
        return float(self.copies @ np.log(chances) + xlogy(self.corpus.word_totals, scales).sum())
