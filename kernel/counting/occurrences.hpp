// The vertical layout of baskets: for each item, the list of the baskets that hold it.
#pragma once

#include <vector>

#include "base/buffer.hpp"

namespace basketry {

class Occurrences {
 public:
  struct Basket {
    const Item* first_item;
    std::int32_t length;
    Count weight;

    std::span<const Item> items() const { return {first_item, first_item + length}; }
  };

  // The baskets must outlive this object, and hold no item twice.
  Occurrences(const std::vector<WeightedLists>& baskets, int item_count);

  int item_count() const { return static_cast<int>(starts_.size()) - 2; }
  size_t size() const { return baskets_.size(); }
  const Basket& basket(std::uint32_t number) const { return baskets_[number]; }
  std::span<const std::uint32_t> of(Item item) const {
    return {numbers_.data() + starts_[item], numbers_.data() + starts_[item + 1]};
  }

  // Calls visit(basket) for some of an item's baskets, fetching those that follow from memory
  // meanwhile: first a basket's record, and once that is there, its items.
  template <class Visit>
  void visit_each(std::span<const std::uint32_t> numbers, const Visit& visit) const {
    constexpr size_t kAhead = tuning::kBasketsFetchedAhead;
    for (size_t index = 0; index < numbers.size(); ++index) {
      if (index + 2 * kAhead < numbers.size()) {
        fetch_ahead(&baskets_[numbers[index + 2 * kAhead]]);
        const Basket& later = baskets_[numbers[index + kAhead]];
        fetch_ahead(later.first_item);
        fetch_ahead(later.first_item + later.length / 2);
        fetch_ahead(later.first_item + later.length - 1);
      }
      visit(baskets_[numbers[index]]);
    }
  }

 private:
  Buffer<Basket> baskets_;
  std::vector<size_t> starts_;
  Buffer<std::uint32_t> numbers_;
};

}  // namespace basketry
