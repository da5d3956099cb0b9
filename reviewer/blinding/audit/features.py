"""The audit's table of which run has which trait, word, pair of words or run of punctuation."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy import sparse

from reviewer.blinding.audit.sample import AuditSample
from reviewer.blinding.audit.traits import Trait
from reviewer.blinding.masks.matching import fold
from reviewer.stats.arrays import Ints

_WORD = re.compile(r"[^\W\d]\w*|\n|[^\w\s]{2,}|[^\w\s\x00-\x7f]")
_TRAIT_WEIGHT = 2.0
_NEWLINE = 1  # the id of what ends a phrase
_SECOND = 32  # a pair of words is one number: the first's id, and the second's shifted by this


class Features:
    """Only what occurs in two folds or more is kept: nothing else can carry from one to another."""

    def __init__(self, samples: Sequence[AuditSample], folds: Ints) -> None:
        ids: dict[str | Trait, int] = defaultdict(count(_NEWLINE + 1).__next__, {"\n": _NEWLINE})
        rows = []
        for sample in samples:
            words = np.fromiter(map(ids.__getitem__, _WORD.findall(fold(sample.text))), np.int64)
            traits = np.fromiter(map(ids.__getitem__, sample.traits), np.int64)
            real = words != _NEWLINE
            pairs = (words[:-1] | words[1:] << _SECOND)[real[:-1] & real[1:]]
            row = np.sort(np.concatenate([traits, words[real], pairs]))
            rows.append(row[np.diff(row, prepend=0) > 0])
        keys, columns = np.unique(np.concatenate(rows), return_inverse=True)
        holders = np.repeat(np.arange(len(rows)), [len(row) for row in rows])

        # A feature is in two folds if any of its holders is outside the fold of some one of them.
        some_fold = np.zeros(len(keys), np.intp)
        some_fold[columns] = folds[holders]
        kept = np.unique(columns[folds[holders] != some_fold[columns]])
        ones = np.ones(len(columns), np.float32)
        self.matrix = sparse.csc_array((ones, (holders, columns)), shape=(len(rows), len(keys)))[:, kept]
        self._keys = keys[kept]
        self._meanings = ["", *ids]
        trait_ids = [number for meaning, number in ids.items() if isinstance(meaning, Trait)]
        self.weights = np.where(np.isin(self._keys, trait_ids), _TRAIT_WEIGHT, 1.0)

    def meaning(self, feature: int) -> Trait | list[str]:
        second, first = divmod(int(self._keys[feature]), 1 << _SECOND)
        meaning = self._meanings[first]
        if isinstance(meaning, Trait):
            return meaning
        return [meaning, str(self._meanings[second])] if second else [meaning]

    def holders(self, feature: int) -> frozenset[int]:
        start, end = self.matrix.indptr[feature : feature + 2]
        return frozenset(self.matrix.indices[start:end].tolist())
