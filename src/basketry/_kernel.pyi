"""The compiled loops. Each releases the GIL unless it handles Python objects.

The headers in kernel/ give the details.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Int32s = NDArray[np.int32]
_Int64s = NDArray[np.int64]
_Lists = tuple[_Int64s, _Int32s]  # offsets and items
_Texts = tuple[_Int64s, NDArray[np.uint8]]  # offsets and UTF-8 bytes
_Rows = tuple[_Lists, _Int32s | None]  # baskets and their weights

_Record = TypeVar("_Record")

# kernel/bindings
def number_values(lists: list[Any], /) -> tuple[_Lists, _Texts, NDArray[np.bool_], list[Any]]:
    """Gives the lists as codes, each code's name and whether a string has it, and other values.

    Those are neither strings nor 64-bit integers. They come in order, and their code is -1.
    """

def fill_with_tuples(cells: NDArray[np.object_], lists: _Lists, values: list[Any], /) -> None: ...
def fill_with_frozensets(
    cells: NDArray[np.object_], lists: _Lists, values: list[Any], /
) -> None: ...
def records_of(
    type_: type[_Record], values_of_slots: dict[Any, object], size: int, /
) -> list[_Record]:
    """Fills each slot from a list, from 64-bit numbers or with None. NaN becomes None too."""

# kernel/base
def release_freed_memory() -> None: ...

# kernel/text
def parse_baskets(
    text: NDArray[np.uint8], separator: str, skipped_fields: int, /
) -> tuple[_Lists, _Texts]: ...
def parse_cells(text: NDArray[np.uint8], separator: str, /) -> tuple[_Lists, _Texts]: ...
def scan_records(
    text: NDArray[np.uint8], separator: str, quoting: bool, /
) -> tuple[int, bool, bool, int | None, int | None]:
    """The fields of kernel/text/records.hpp's RecordScan."""

def natural_order(names: _Texts, /) -> _Int32s: ...
def hash_names(names: _Texts, /) -> NDArray[np.uint64]: ...

class NameCounter:
    """Adds up counts by name. Several threads may add at once."""

    @property
    def nbytes(self) -> int: ...
    def add(self, names: _Texts, counts: _Int64s, /) -> None: ...
    def take(self) -> tuple[_Texts, _Int64s]:
        """Gives the names that occur and their counts, in no set order, and starts again."""

class Dictionary:
    def __len__(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    def add(self, names: _Texts, /) -> _Int32s: ...
    def find(self, names: _Texts, /) -> _Int32s: ...
    def take_names(self) -> _Texts:
        """Gives the names in order of their codes, and leaves the dictionary empty."""

# kernel/lists
def count_items(baskets: _Lists, item_count: int, /) -> _Int64s: ...
def recode(baskets: _Lists, codes: _Int32s, /) -> _Lists: ...
def recode_as_sets(baskets: _Lists, codes: _Int32s, code_count: int, /) -> _Lists: ...
def group_lines(baskets: _Int32s, items: _Int32s, basket_count: int, /) -> _Lists: ...
def flagged_positions(matrix: NDArray[np.bool_], /) -> _Lists: ...
def take_lists(lists: _Lists, positions: _Int64s, /) -> _Lists: ...
def take_texts(texts: _Texts, positions: _Int64s, /) -> _Texts: ...
def rank_lists(lists: _Lists, /) -> _Int64s: ...

# kernel/search and the algorithms
def instruction_sets() -> list[str]: ...

class Query:
    def __init__(
        self,
        *,
        labels: _Int32s,
        min_count: int,
        target: str,
        min_length: int,
        max_length: int,
        longest_only: bool,
        listing: bool,
    ) -> None: ...

class Search:
    """A search that runs on its own threads until it ends, is cancelled or is dropped."""

    def next(self, milliseconds: int, /) -> tuple[_Lists, _Int64s] | None:
        """Waits that long for itemsets and their counts. Raises the search's error."""
    def drained(self) -> bool: ...
    def families(self) -> list[tuple[int, int, int]]:
        """What has been counted so far, as (fixed items, optional items, number of families)."""
    def task_seconds(self) -> tuple[float, float]:
        """The processor time of the longest piece of work that was not split, and of all."""
    def cancel(self) -> None: ...

def search_auto(
    baskets: Sequence[_Rows],
    query: Query,
    threads: int,
    shares: Sequence[tuple[int, int, int]] | None,
    instruction_set: str,
) -> Search: ...
def search_fpgrowth(
    baskets: Sequence[_Rows],
    query: Query,
    threads: int,
    shares: Sequence[tuple[int, int, int]] | None,
    instruction_set: str,
) -> Search: ...
def search_nlist(
    baskets: Sequence[_Rows],
    query: Query,
    threads: int,
    shares: Sequence[tuple[int, int, int]] | None,
    instruction_set: str,
    early_abandon: bool = True,
    superset_equivalence: bool = True,
) -> Search: ...
def n_lists(baskets: Sequence[_Rows], item_count: int, /) -> list[list[tuple[int, int, int]]]:
    """For each item, its nodes in the baskets' PPC-tree as (pre, post, count)."""

# kernel/apriori
class Level:
    def __init__(
        self, items: _Int32s, links: _Int32s, length: int, rows_before: int, /
    ) -> None: ...
    def join(self, begin: int, end: int, most: int, /) -> tuple[_Int32s, _Int32s]:
        """The items and the links of the candidates."""

def unite(left: _Int32s, right: _Int32s, length: int, /) -> _Int32s: ...

# kernel/grouping
class Prefixes:
    def __init__(
        self,
        baskets: _Lists,
        item_count: int,
        items_of_groups: _Lists,
        target: str,
        partners: _Lists | None,
        /,
    ) -> None: ...
    def of(self, group: int, /) -> tuple[_Lists, _Int32s]:
        """The group's distinct rows, and their weights."""

def estimate_loads(sample: _Lists, counts: _Int64s, min_count: int, /) -> NDArray[np.float64]: ...

# kernel/counting
class Counter:
    def __init__(
        self, baskets: Sequence[_Lists], item_count: int, instruction_set: str, /
    ) -> None: ...
    def __len__(self) -> int:
        """The number of baskets."""
    def count(self, candidates: _Lists, /) -> _Int64s: ...
    def count_pairs(self, begin: int, end: int, least: int, /) -> tuple[_Int64s, _Int32s]:
        """Cells of the triangle of pairs, and their counts."""
    def count_partners(
        self, items: _Int32s, is_wanted: NDArray[np.uint8], least: int, in_order: bool, /
    ) -> tuple[_Int64s, _Int32s]:
        """Count each of the items with every wanted item. Returns cells and their counts."""
    def weigh_partners(self, items: _Int32s, cells: _Int64s, weights: _Int32s, /) -> _Int64s:
        """For each such cell, sum the weights of the baskets that hold both items."""
    def count_by_stratum(
        self, stratum_of_basket: _Int32s, strata: int, candidates: _Lists, /
    ) -> _Int64s:
        """Count each candidate in each stratum. Returns one candidate's counts after another's."""

# kernel/best
_Floats = NDArray[np.float64]
_CountedRules = tuple[_Int32s, _Int64s, _Int64s, _Int64s, _Floats]  # as in search.hpp
_Needs = tuple[_Floats, int, float, float, bool, bool]  # as in search.hpp
_Joins = tuple[_Int64s, _Int64s]  # lefts and ends: joins.hpp
_Survivors = tuple[_Int32s, _Int64s, _Int64s, _Int64s, _Floats, _Floats, _Int64s]  # search.hpp
_SubsetCounts = tuple[_Int64s, _Int64s, _Int64s, bool]  # counts, rows, sizes, apart: scores.hpp

class ParentRules:
    def __init__(self, rules: _CountedRules, needs: _Needs, /) -> None: ...
    def can_grow(self) -> NDArray[np.uint8]: ...
    def consider_added(
        self, rows: _Int32s, items: _Int32s, counts: _Int64s, antecedent_counts: _Int64s, /
    ) -> _Survivors:
        """Bound the candidates that each add an item to a row."""
    def count_joins(self, joins: _Joins, counter: Counter, /) -> _Int32s: ...
    def consider_joins(self, joins: _Joins, counts: _Int64s, /) -> _Survivors: ...
    def search_joins(
        self, joins: _Joins, counter: Counter, stratum_of: _Int32s, strata: int, sizes: _Int64s, /
    ) -> _Survivors: ...

def count_customers(
    counter: Counter, customer_of: _Int32s, is_one_buyer: NDArray[np.uint8], rules: _Int32s, /
) -> tuple[_Int64s, _Int64s]:
    """Give the fields of customers.hpp's CustomerCounts."""

def sum_consequents(
    baskets: _Lists, holders: _Lists, values: _Floats, rules: _Int32s, /
) -> _Floats:
    """For each rule, sum its consequent's values in its baskets."""

def distinct_subsets(
    rules: _Int32s, masks: _Int64s, part: int, parts: int, /
) -> tuple[_Lists, _Int64s, _Int64s]:
    """List the subsets that the masks take of the rules. Returns the fields of Subsets."""

def gains(subsets: _SubsetCounts, /) -> tuple[_Floats, _Floats, _Floats]:
    """Give the fields of scores.hpp's Gains."""

def gain_log_p_values(subsets: _SubsetCounts, design_effects: _Floats, limit: float, /) -> _Floats:
    """Give the logarithm of each rule's p-value, or any value above `limit` if it is above that."""

def choose_companions(
    catalogue: tuple[_Int64s, _Int32s, int],  # as in companions.hpp
    items: _Int32s,
    cells: _Int64s,
    counts: _Int64s,
    top: int,
    /,
) -> _Int64s:
    """Give the positions of each item's first pairs by gain."""

# kernel/rules
class ItemsetIndex:
    def __init__(self, itemsets: _Lists, /) -> None: ...
    def find(self, itemsets: _Lists, /) -> _Int64s:
        """The row of each itemset, or -1."""
    def find_subsets(self, supersets: _Lists, /) -> _Int64s:
        """For each item of each superset, the row of the superset without it, or -1."""
    def rules(
        self,
        counts: _Int64s,
        begin: int,
        is_split: NDArray[np.bool_],
        min_confidence: float,
        max_consequent: int,
        /,
    ) -> tuple[_Int64s, _Int64s, _Int64s]:
        """Split the flagged rows from `begin` on. Gives the rows of each rule and its two sides."""

def rule_sides(itemsets: _Lists, max_consequent: int, /) -> _Lists: ...
def fisher_p(
    both: _Int64s, left: _Int64s, right: _Int64s, total: int, /
) -> NDArray[np.float64]: ...
def find_redundant(
    antecedents: _Lists, consequents: _Int32s, counts: _Int64s, antecedent_counts: _Int64s, /
) -> NDArray[np.uint8]: ...

class Recommender:
    def __init__(
        self,
        rules: tuple[_Lists, _Lists, _Int64s, _Floats],  # these two are as in recommender.hpp
        best_sellers: tuple[tuple[_Int32s, _Floats], tuple[_Int32s, _Floats], _Lists],
        adds_up: bool,
        /,
    ) -> None: ...
    def recommend(
        self, carts: _Lists, top: int, best_sellers: bool, is_offered: NDArray[np.uint8] | None, /
    ) -> tuple[_Lists, _Int64s, _Floats]:
        """The items for each cart, best first, with the rule behind each (or -1) and its score."""
    def hide_each(self, baskets: _Lists, top: int, /) -> NDArray[np.uint8]:
        """For each item of each basket, 1 if the rest would get it offered, plus 2 if a rule is
        behind any of their offers."""

# kernel/histories
_Histories = tuple[_Int64s, _Int64s, _Lists, int]  # starts, times, baskets, the number of items

def sum_items(histories: _Histories, clock: tuple[int, float, float], /) -> _Int64s: ...
def examples(
    histories: _Histories, shop: tuple[Any, ...], until: int, /
) -> tuple[_Floats, _Floats, _Int32s]: ...
def next_items(
    histories: _Histories, shop: tuple[Any, ...], weights: _Floats, top: int, /
) -> tuple[_Lists, _Floats, _Int32s, _Int64s, _Int32s]: ...
def transitions(
    histories: _Histories, window: int, begin: int, most_items: int, /
) -> tuple[_Lists, int]: ...
def sequels(
    histories: _Histories,
    window: int,
    pairs: _Lists,
    ends: _Int64s,
    rates: _Floats,
    rows: _Int32s,
    /,
) -> tuple[_Int64s, ...]: ...

# kernel/sequences
_Gaps = tuple[int, int, int]  # the least gap, the greatest, and the greatest span

def search_sequences(
    histories: _Histories,
    gaps: _Gaps,
    prefixes: _Lists,
    required: _Int32s,
    query: Query,
    threads: int,
    instruction_set: str,
    /,
) -> Search: ...
def holders(
    histories: _Histories, gaps: _Gaps, prefixes: _Lists, extends: bool, instruction_set: str, /
) -> tuple[_Int64s, _Int32s, _Lists]: ...
