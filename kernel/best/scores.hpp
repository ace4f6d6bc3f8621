// A rule's gain and p-value, from the counts of all its subsets in each stratum.
#pragma once

#include "base/buffer.hpp"

namespace basketry {

// Products of two counts must fit 64 bits.
inline constexpr std::int64_t kMostScoredBaskets = (std::int64_t{1} << 32) - 1;

struct SubsetCounts {
  const std::int64_t* counts;  // a row for each itemset, with a column for each stratum
  size_t strata;
  // 2^length rows of `counts` for each rule. The k-th is the subset with the items that k flags:
  // its lowest bit is the consequent, and the others are the antecedent.
  std::span<const std::int64_t> rows;
  size_t length;
  // If the strata are sizes of baskets, those sizes, rising. Else it is empty. Baskets are then
  // compared by their size without the antecedent's items, so that those with and those without
  // the antecedent have the same number of places for the consequent.
  std::span<const std::int64_t> sizes;
  bool apart;  // looks for the consequent's absence, so that a shortfall is a positive gain

  size_t rules() const { return rows.size() >> length; }
};

// With one stratum the fractions are exact. With more they are rounded to a multiple of 2^-30,
// which lets equal sums tie whatever their terms.
struct Gains {
  Buffer<std::int64_t> numerators;
  Buffer<std::int64_t> denominators;
  Buffer<double> baselines;  // NaN if no basket holds the antecedent
};

// Throws if the counts contradict each other.
Gains gains_of(const SubsetCounts& subsets);

// The logarithms of the p-values. One that is above `limit` may be given too low, but still above.
Buffer<double> log_p_values_of(const SubsetCounts& subsets, double limit);

}  // namespace basketry
