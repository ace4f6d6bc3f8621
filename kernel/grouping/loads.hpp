// Estimates, from the pairs in a sample, the work of finding the itemsets that end in each item.
//
// There are two parts. The item's prefixes are read, which is most of the work in sparse data.
// Then its itemsets are searched, which is most of it in dense data. Their number is reckoned as
// if the other items were independent among the baskets that hold this one.
#pragma once

#include "counting/occurrences.hpp"

namespace basketry {

// Returns each item's load, in units of one entry read. Items are ranks, and `counts` are their
// counts in all the baskets, not in the sample.
Buffer<double> estimate_loads(const Occurrences& sample, std::span<const std::int64_t> counts,
                              std::int64_t min_count);

}  // namespace basketry
