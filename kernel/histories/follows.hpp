// What follows a basket: the customer's next one, or all those within a `window` of time. A window
// of 0 stands for the next basket.
#pragma once

#include "histories/histories.hpp"

namespace basketry {

// For each basket that something follows: its items, and then `item_count` plus each that follows.
// It takes the baskets from `begin` on, and stops at `next` once it has about `most_items`.
struct Transitions {
  ListsBuilder lists;
  Offset next;
};
Transitions transitions_of(const Histories& histories, Time window, Offset begin,
                           size_t most_items);

// Expected counts are whole multiples of one over this, so that their sums are exact.
inline constexpr double kPartsOfOne = 1 << 20;

// The sums over the customers for some pairs x -> y.
struct Sequels {
  Buffer<std::int64_t> customers;
  Buffer<std::int64_t> expected;  // the count if each customer's baskets were shuffled
  Buffer<std::int64_t> seasonal;  // if y's baskets were drawn by its rate of sale at their times
  Buffer<std::int64_t> squares;   // of each customer's count less that one
  // For each basket with x that y follows: the pair, and the time to the first such y.
  Buffer<std::int64_t> pairs;
  Buffer<Time> gaps;
};

// Time is cut into periods, each up to its end. The last has none.
struct Seasons {
  std::span<const Time> ends;
  const double* rates;  // a row has the share of each period's baskets that hold one item
  const Item* rows;     // for each item that follows in some pair
};

// `pairs` has the y's of each x, and a pair's number is its place among all of those.
Sequels sequels_of(const Histories& histories, Time window, Lists pairs, Seasons seasons);

}  // namespace basketry
