"""mlxtend's functions for frequent patterns. docs/mlxtend.md lists the differences."""

import numbers
from collections.abc import Sequence

from basketry.model.thresholds import whole_number
from basketry.pipeline.run import Run
from basketry.system.extras import require

require("pandas")

import numpy as np
import pandas as pd

from basketry.compat.mlxtend.encoder import TransactionEncoder
from basketry.compat.mlxtend.errors import BadValueError, refuse_null_values
from basketry.compat.mlxtend.frames import baskets_of, check_frame, frozensets
from basketry.compat.mlxtend.metrics import METRICS, Known, bare_rules, measured_rules
from basketry.model.errors import OptionError, check_choice, quoted
from basketry.model.thresholds import Threshold
from basketry.pipeline import jobs

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax"]


def apriori(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """The frequent itemsets of a one-hot frame, in the columns `support` and `itemsets`.

    `verbose` shows a bar for long work. `low_memory` and `n_jobs` have no effect.
    """
    return _mine(df, min_support, use_colnames, max_len, verbose, "all")


def fpgrowth(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The same rows as `apriori`, by the same search. `null_values` is refused."""
    refuse_null_values(null_values)
    return _mine(df, min_support, use_colnames, max_len, verbose, "all")


def fpmax(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The maximal itemsets, of which `max_len` keeps the short ones. `null_values` is refused."""
    refuse_null_values(null_values)
    return _mine(df, min_support, use_colnames, max_len, verbose, "maximal")


def association_rules(
    df: pd.DataFrame,
    num_itemsets: int | None = 1,
    df_orig: pd.DataFrame | None = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = tuple(METRICS),
) -> pd.DataFrame:
    """The rules of some itemsets whose `metric` is at least `min_threshold`.

    With `support_only` the metric is the support, the subsets need not be there, and the other
    columns are NaN. `num_itemsets` and `df_orig` serve only `null_values`, which is refused.
    """
    refuse_null_values(null_values)
    if isinstance(num_itemsets, str):
        raise OptionError(f"The second argument is `num_itemsets`. Pass `metric={num_itemsets!r}`.")
    check_frame(df, "of itemsets")
    if not {"support", "itemsets"} <= set(df.columns):
        raise BadValueError("`df` needs the columns 'support' and 'itemsets', as apriori gives.")
    if not isinstance(min_threshold, numbers.Real) or np.isnan(min_threshold):
        raise OptionError(f"`min_threshold` is a number, not {quoted(min_threshold)}.")
    for name in return_metrics:
        check_choice("return_metrics", name, METRICS)
    if support_only:
        return bare_rules(Known.of(df), min_threshold, return_metrics)
    check_choice("metric", metric, METRICS)
    return measured_rules(Known.of(df), metric, min_threshold, return_metrics)


def _mine(
    df: pd.DataFrame,
    min_support: float,
    use_colnames: bool,
    max_len: int | None,
    verbose: int,
    target: str,
) -> pd.DataFrame:
    check_frame(df, "with a column for each item")
    Threshold.share("min_support", min_support, may_be_zero=False)
    longest = whole_number("max_len", max_len) if max_len else None
    if df.empty:
        return pd.DataFrame({"support": np.empty(0), "itemsets": np.empty(0, object)})
    given = {"min_support": min_support, "target": target, "max_length": longest}
    with Run(given | {"progress": bool(verbose)}) as run:
        result = jobs.mine(run, baskets_of(df))
    found = result.joined()
    found = found.take(np.argsort(found.itemsets.ranks()))
    labels = np.fromiter(df.columns if use_colnames else range(df.shape[1]), object)
    frequent = labels[np.array(result.origin.items.python_values, np.intp)]
    return pd.DataFrame(
        {"support": found.counts / len(df), "itemsets": frozensets(found.itemsets, frequent)}
    )
