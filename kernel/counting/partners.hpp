// Counts how often each of some items shares a basket with every other item.
#pragma once

#include "counting/occurrences.hpp"

namespace basketry {

struct PartnerCounts {
  Buffer<std::int64_t>
      cells;             // the item's position * the number of all items + its partner; rising
  Buffer<Count> counts;  // none is 0
};

// Only items that `is_wanted` flags count as partners. The items of each basket must rise. It is
// fastest when the wanted items have the highest numbers.
PartnerCounts count_partners(const Occurrences& baskets, std::span<const Item> items,
                             std::span<const std::uint8_t> is_wanted);

}  // namespace basketry
