// Chooses each item's companions: the partners with which it gains the most baskets.
#pragma once

#include "base/buffer.hpp"

namespace basketry {

struct Catalogue {
  std::span<const std::int64_t> counts;  // of each item
  std::span<const Item> labels;          // of each item; the lower wins a tie
  std::int64_t total;                    // below 2^32, so that a product of counts fits 64 bits
};

// Takes pairs as `count_partners` gives them for `items`. Gives the positions of each item's first
// `top` pairs of positive gain, from the greatest.
Buffer<Offset> choose_companions(const Catalogue& catalogue, std::span<const Item> items,
                                 std::span<const std::int64_t> cells,
                                 std::span<const std::int64_t> counts, size_t top);

}  // namespace basketry
