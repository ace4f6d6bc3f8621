// Fisher's exact test, one-sided. SciPy's takes minutes for a million rules.
#pragma once

#include <cstdint>

namespace basketry {

// Baskets by two properties: `a` have both, `b` only the left, `c` only the right, `d` neither.
struct Table {
  double a, b, c, d;

  static Table of(std::int64_t both, std::int64_t left, std::int64_t right, std::int64_t total) {
    return {static_cast<double>(both), static_cast<double>(left - both),
            static_cast<double>(right - both), static_cast<double>(total - left - right + both)};
  }
  double total() const { return a + b + c + d; }
  bool is_possible() const { return a >= 0 && b >= 0 && c >= 0 && d >= 0; }
};

// The logarithm of the chance of exactly this table, among those with its margins.
double log_probability(const Table& table);

// The chance that two independent sets of `left` and `right` baskets, out of `total`, have `both`
// or more in common.
double fisher_p(std::int64_t both, std::int64_t left, std::int64_t right, std::int64_t total);

}  // namespace basketry
