"""`TransactionEncoder`: lists of items to a one-hot array, and back."""

from collections.abc import Collection, Iterable
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basketry.compat.mlxtend.errors import BadValueError, MissingKeyError, NotFittedError
from basketry.model.arrays import Array, offsets_of
from basketry.model.errors import BasketryError, check_choice, quoted

Transactions = Iterable[Iterable[Any]]


class TransactionEncoder:
    """Gives each item a column, in sorted order. None and NaN are not items."""

    columns_: list[Any]
    columns_mapping_: dict[Any, int]
    _output = "default"

    def fit(self, X: Transactions) -> Self:
        items = set(chain.from_iterable(_baskets(X)))
        try:
            self.columns_ = sorted(item for item in items if not _is_missing(item))
        except TypeError:
            kinds = ", ".join(sorted({type(item).__name__ for item in items}))
            raise BadValueError(f"Items of mixed types ({kinds}) cannot be sorted.") from None
        self.columns_mapping_ = {item: column for column, item in enumerate(self.columns_)}
        return self

    def transform(self, X: Transactions, sparse: bool = False) -> Any:
        """An array of flags with a row for each basket, or else a SciPy CSR matrix."""
        column_of, baskets = _Columns(self._fitted()), _baskets(X)
        columns = np.fromiter(map(column_of.__getitem__, chain.from_iterable(baskets)), np.intp)
        rows = np.repeat(np.arange(len(baskets)), np.fromiter(map(len, baskets), np.intp))
        cells, shape = (rows[columns >= 0], columns[columns >= 0]), (len(baskets), len(column_of))
        if sparse:
            return self._sparse(cells, shape)
        array = np.zeros(shape, bool)
        array[cells] = True
        if self._output == "default":
            return array
        index = X.index if isinstance(X, pd.Series) else None
        return pd.DataFrame(array, index, self.get_feature_names_out(), copy=False)

    def fit_transform(self, X: Transactions, sparse: bool = False) -> Any:
        baskets = X if isinstance(X, pd.Series) else _baskets(X)
        return self.fit(baskets).transform(baskets, sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        names = self.get_feature_names_out()
        cells = array.tocsr().sorted_indices() if hasattr(array, "tocsr") else np.asarray(array)
        if cells.ndim != 2 or cells.shape[1] != len(names):
            raise BadValueError(f"This takes rows of {len(names):,} cells, one for each item.")
        rows, columns = cells.nonzero()
        items = names[columns].tolist()
        offsets = offsets_of(np.bincount(rows, minlength=cells.shape[0])).tolist()
        return [items[start:stop] for start, stop in pairwise(offsets)]

    def get_feature_names_out(self) -> NDArray[np.object_]:
        return np.fromiter(self._fitted(), object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """With `pandas`, `transform` gives a DataFrame."""
        if transform is not None:
            check_choice("transform", transform, ("default", "pandas"))
            self._output = transform
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """It has no parameters, but scikit-learn asks."""
        return {}

    def set_params(self) -> Self:
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)().set_output(transform=self._output)

    def __repr__(self) -> str:
        return "TransactionEncoder()"

    def _fitted(self) -> dict[Any, int]:
        if not hasattr(self, "columns_mapping_"):
            raise NotFittedError(
                "A new 'TransactionEncoder' object has no attribute 'columns_'. Call fit first."
            )
        return self.columns_mapping_

    def _sparse(self, cells: tuple[Array, Array], shape: tuple[int, int]) -> Any:
        if self._output != "default":
            raise BadValueError("`sparse=True` does not go with set_output(transform='pandas').")
        try:
            from scipy.sparse import csr_matrix
        except ImportError:
            raise BasketryError("`sparse=True` needs SciPy: pip install scipy") from None
        return csr_matrix((np.ones(len(cells[0]), bool), cells), shape)


class _Columns(dict[Any, int]):
    def __missing__(self, item: object) -> int:
        if not _is_missing(item):
            raise MissingKeyError(f"{quoted(item)} was not among the items that fit was given.")
        return -1


def _is_missing(item: object) -> bool:
    return pd.isna(item) is True


def _baskets(transactions: Transactions) -> list[Any]:
    if isinstance(transactions, pd.DataFrame):
        raise BadValueError("This takes a list of baskets. For a frame's rows, pass df.values.")
    baskets = list(transactions)
    kinds = set(map(type, baskets))
    if any(issubclass(kind, str | bytes) or not issubclass(kind, Iterable) for kind in kinds):
        raise BadValueError(
            "Each basket must be a list of items. Split text first, as in "
            "[line.split(',') for line in lines]."
        )
    is_sized = all(issubclass(kind, Collection) for kind in kinds)
    return baskets if is_sized else list(map(list, baskets))
