"""LDA's inner loop, with documents of like length padded into batches that advance together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from emviz.arrays import Array, Indices, Mask
from emviz.errors import checkpoint
from emviz.models.blocks import BLOCK_NUMBERS, map_blocks
from emviz.models.topics.corpus import Corpus


class Batch(NamedTuple):
    documents: Indices
    pairs: Indices  # (n_documents, longest): positions in the corpus
    is_real: Mask  # False in the padding


class MeanField:
    def __init__(self, corpus: Corpus, n_topics: int, alpha: float, sweeps: int) -> None:
        self.corpus, self.n_topics, self.alpha, self.sweeps = corpus, n_topics, alpha, sweeps
        self.width = n_topics * -(-len(corpus.words) // len(corpus.data))
        self.batches = dict(
            map_blocks(lambda rows: (rows.start, [*self._cut(rows)]), len(corpus.data), self.width)
        )

    def __call__(self, odds: Array, gamma: Array) -> tuple[Array, Array, Array]:
        """Alternate φ_dwk ∝ odds_kw exp ψ(γ_dk) and γ_dk = α + Σ_w n_dw φ_dwk, from `gamma`.

        Returns the last γ − α, and the last φ in factors: φ_dwk = odds_kw weights_dk / totals_dw.
        """
        from scipy.special import digamma

        corpus, by_word = self.corpus, odds.T.copy()
        sizes, weights = np.zeros_like(gamma), np.ones_like(gamma)
        totals = np.empty(len(corpus.words))

        def refine(rows: slice) -> None:
            for documents, pairs, is_real in self.batches[rows.start]:
                checkpoint()
                local = by_word.take(corpus.words[pairs], axis=0).transpose(0, 2, 1).copy()
                counts = (corpus.counts[pairs] * is_real)[:, None]
                current = gamma[documents, None]
                for _ in range(self.sweeps):
                    weight = np.exp(digamma(current))
                    total = weight @ local
                    size = weight * ((counts / total) @ local.mT)
                    current = self.alpha + size
                sizes[documents], weights[documents] = size[:, 0], weight[:, 0]
                totals[pairs[is_real]] = total[:, 0][is_real]

        map_blocks(refine, len(gamma), self.width)
        return sizes, weights, totals

    def _cut(self, rows: slice) -> Iterator[Batch]:
        """Batches small enough to stay in the cache through all the sweeps."""
        starts = self.corpus.starts
        widths = np.diff(starts)
        waiting = rows.start + np.argsort(-widths[rows], kind="stable")
        waiting = waiting[widths[waiting] > 0]
        while len(waiting):
            places = np.arange(widths[waiting[0]])
            room = max(1, BLOCK_NUMBERS // (len(places) * self.n_topics))
            documents, waiting = waiting[:room], waiting[room:]
            is_real = places < widths[documents, None]
            yield Batch(documents, starts[documents, None] + places * is_real, is_real)
