// Counts given itemsets in baskets.
//
// Itemsets that begin with the same item are counted together, on bitmaps of only the baskets that
// hold that item, and each reuses the intersections of the prefix that it shares with the one
// before. So it is fastest when rare items have the lowest numbers and itemsets come in
// lexicographic order. Any order gives the same counts.
#pragma once

#include "counting/occurrences.hpp"

namespace basketry {

// Returns the count of each candidate. The baskets must be unweighted, and no candidate empty.
Buffer<std::int64_t> count_candidates(const Occurrences& baskets, Lists candidates,
                                      CountCommon count_common);

// Returns a row for each candidate, with its count in each stratum. `stratum_of` is by basket.
Buffer<std::int64_t> count_candidates_by_stratum(const Occurrences& baskets, Lists candidates,
                                                 const std::int32_t* stratum_of, size_t strata);

}  // namespace basketry
