"""Documents as counts of words, from one column of text or from a column for each word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from emviz.arrays import Array, Indices
from emviz.data.table import Selection, whole_numbers
from emviz.language import tr
from emviz.models.base import Options
from emviz.models.topics.text import choose_vocabulary, count_words


@dataclass(frozen=True, eq=False)
class Corpus:
    """Lists the (document, word) pairs that occur, in order of document and then of word."""

    data: Selection
    vocabulary: Sequence[str]
    documents: Indices
    words: Indices
    counts: Array

    @classmethod
    def from_text(cls, data: Selection, options: Options) -> "Corpus":
        bags = count_words(data.columns[0].values)
        vocabulary, summary = choose_vocabulary(bags, options)
        place = {word: i for i, word in enumerate(vocabulary)}
        pairs = [
            (document, place[word], bag[word])
            for document, bag in enumerate(bags)
            for word in sorted(bag.keys() & place.keys())
        ]
        documents, words, counts = np.array(pairs).T.copy()
        data = replace(data, messages=(*data.messages, summary))
        return cls(data, vocabulary, documents, words, counts.astype(float))

    @classmethod
    def from_counts(cls, data: Selection) -> "Corpus":
        table = np.array([whole_numbers(column) for column in data.columns]).T
        documents, words = np.array(table.nonzero())
        return cls(data, data.names, documents, words, table[documents, words])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.data), len(self.vocabulary)

    @cached_property
    def starts(self) -> Indices:
        """Where each document's pairs begin, and where the last one's end."""
        return np.searchsorted(self.documents, np.arange(len(self.data) + 1))

    @cached_property
    def copies(self) -> Array:
        """How many identical documents each row stands for."""
        return np.ones(len(self.data)) if self.data.counts is None else self.data.counts

    @cached_property
    def occurrences(self) -> Array:
        """Each pair's count, over all copies of its document."""
        return np.asarray(self.counts * self.copies[self.documents])

    @cached_property
    def lengths(self) -> Array:
        return np.bincount(self.documents, self.counts, len(self.data))

    @cached_property
    def word_totals(self) -> Array:
        return np.bincount(self.words, self.occurrences, len(self.vocabulary))

    @cached_property
    def labels(self) -> list[str]:
        """Each document's entry in the table's first other column of labels, if there is one."""
        table, rows = self.data.table, self.data.rows
        others = [table[name] for name in table.names("label") if name not in self.data.names]
        return list(others[0].values[slice(None) if rows is None else rows]) if others else []

    @cached_property
    def titles(self) -> list[str]:
        """Each document's row number in the table, with its label."""
        rows = np.arange(len(self.data)) if self.data.rows is None else self.data.rows
        if self.labels:
            return [f"{row + 1} · {label}" for row, label in zip(rows, self.labels, strict=True)]
        return [tr("document {number}", number=row + 1) for row in rows]

    def pairs_of(self, document: int) -> slice:
        return slice(*self.starts[document : document + 2].tolist())

    def n_distinct(self, enough: int) -> int:
        """How many different documents have words, counting no further than `enough`."""
        seen: set[bytes] = set()
        for pairs in map(self.pairs_of, self.lengths.nonzero()[0].tolist()):
            seen.add(self.words[pairs].tobytes() + self.counts[pairs].tobytes())
            if len(seen) == enough:
                break
        return len(seen)

    def matrix(self, values: Array) -> Any:
        """A value for each pair, as a sparse matrix of documents by words."""
        from scipy.sparse import csr_array

        return csr_array((values, self.words, self.starts), self.shape)
