// Fisher's exact test, one-sided. SciPy's takes minutes for a million rules.
#pragma once

#include <cstdint>

namespace basketry {

// The chance that two independent sets of `left` and `right` baskets, out of `total`, have `both`
// or more in common.
double fisher_p(std::int64_t both, std::int64_t left, std::int64_t right, std::int64_t total);

}  // namespace basketry
