#include "counting/occurrences.hpp"

#include <numeric>

namespace basketry {

Occurrences::Occurrences(const std::vector<WeightedLists>& baskets, int item_count)
    : starts_(item_count + 2) {
  // starts_[item + 2] holds the item's size, then starts_[item + 1] its start, and at last its end.
  for (const WeightedLists& batch : baskets) {
    for (size_t row = 0; row < batch.size; ++row) {
      const std::span<const Item> items = batch[row];
      baskets_.push_back(
          {items.data(), static_cast<std::int32_t>(items.size()), batch.weight(row)});
      for (Item item : items) ++starts_[item + 2];
    }
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  numbers_.resize(starts_.back());
  for (std::uint32_t number = 0; number < baskets_.size(); ++number) {
    for (Item item : baskets_[number].items()) numbers_[starts_[item + 1]++] = number;
  }
}

}  // namespace basketry
