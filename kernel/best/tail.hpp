// Fisher's one-sided exact test for several tables at once, one for each stratum.
#pragma once

#include <span>

#include "rules/fisher.hpp"

namespace basketry {

// The logarithm of the chance that tables with these margins have as great a sum of `a`, or more.
//
// The sum's distribution is the convolution of the tables' own. Its far tail would underflow, so
// each is first tilted: the chance of each a is multiplied by odds^a, with odds that move the
// observed sum to the middle. The tilt is divided out afterwards, so the odds need not be precise.
double log_upper_tail(std::span<const Table> tables);

}  // namespace basketry
