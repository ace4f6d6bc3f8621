"""Other ways to make offers, and their hit rates. They share no code with basketry."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.public_data import Baskets

TOP = 3

Scorer = Callable[[Any], Any]
"""From the items of a basket to a row of scores for each of them that is hidden."""


class Baselines:
    def __init__(self, earlier: Baskets) -> None:
        names = sorted({item for basket in earlier for item in basket})
        self._codes = {name: code for code, name in enumerate(names)}
        lines = [(at, code) for at, basket in enumerate(earlier) for code in self._known(basket)]
        onehot = sparse.csr_array((np.ones(len(lines)), np.transpose(lines)))
        self._pairs = (onehot.T @ onehot).toarray()
        self._counts = self._pairs.diagonal().copy()

    def pairs(self) -> Scorer:
        """By the highest confidence of any pair with a count of 2 or more."""
        confidences = np.where(self._pairs >= 2, self._pairs, 0) / self._counts[:, None]

        def scores(items: Any) -> Any:
            rows = np.vstack([confidences[items], np.zeros((2, len(self._counts)))])
            second, first = np.partition(rows, -2, axis=0)[-2:]
            return np.where(rows[:-2] == first, second, first)

        return scores

    def ease(self, penalty: float) -> Scorer:
        """Steck's linear model: "Embarrassingly shallow autoencoders for sparse data", 2019."""
        inverse = np.linalg.inv(self._pairs + penalty * np.eye(len(self._counts)))
        weights = -inverse / inverse.diagonal()
        np.fill_diagonal(weights, 0)
        return lambda items: weights[items].sum(axis=0) - weights[items]

    def hit_rate(self, scorer: Scorer, later: Baskets) -> float:
        """As `evaluate` defines it. Of items with equal scores, the better seller goes first."""
        shares, tie_break = [], self._counts * 1e-12 - np.arange(len(self._counts)) * 1e-16
        for basket in later:
            if (size := len(set(basket))) >= 2:
                items = self._known(basket)
                scores = scorer(items) + tie_break
                own = scores[np.arange(len(items)), items]
                scores[:, items] = -np.inf
                shares.append(((scores > own[:, None]).sum(axis=1) < TOP).sum() / size)
        return float(np.mean(shares))

    def _known(self, basket: list[str]) -> list[int]:
        return sorted({self._codes[item] for item in basket if item in self._codes})
