// Counts every pair of items, as cells of a triangular array.
//
// The array is filled one row at a time, from the baskets of that row's item, so the counters in
// use stay in the cache and the whole triangle never has to exist.
#pragma once

#include "counting/occurrences.hpp"

namespace basketry {

// Pairs are numbered in lexicographic order: (0, 1), (0, 2) and so on, then (1, 2).
struct PairCounts {
  Buffer<std::int64_t> cells;  // rising
  Buffer<Count> counts;
};

// The pairs whose first item is in [begin, end), and whose count is `least` or more, which is
// positive. The items of each basket rise.
PairCounts count_pairs(const Occurrences& baskets, Item begin, Item end, Count least);

}  // namespace basketry
