#include "grouping/prefixes.hpp"

#include <bit>

#include "base/hash.hpp"

namespace basketry {

Prefixes::Prefixes(Lists baskets, Lists groups_of, size_t group_count, bool whole)
    : baskets_(baskets), cuts_(group_count) {
  std::vector<size_t> last_basket(group_count, baskets.size);
  for (std::uint32_t basket = 0; basket < baskets.size; ++basket) {
    const std::span<const Item> items = baskets[basket];
    Cut cut{basket, static_cast<std::uint32_t>(items.size()),
            static_cast<std::uint32_t>(hash_items(items))};
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      for (Item group : groups_of[*item]) {
        if (std::exchange(last_basket[group], basket) != basket) cuts_[group].push_back(cut);
      }
      if (whole) continue;
      cut.length -= 1;
      cut.hash -= static_cast<std::uint32_t>(hash_item(*item));
    }
  }
}

MergedRows Prefixes::of(size_t group) const {
  struct Slot {
    std::uint32_t hash;
    std::int32_t row = -1;
  };
  const std::span<const Cut> cuts(cuts_[group].data(), cuts_[group].size());
  std::vector<Slot> slots(std::bit_ceil(2 * cuts.size() + 1));
  size_t entries = 0;
  for (const Cut& cut : cuts) entries += cut.length;
  MergedRows merged;
  merged.rows.values.reserve(entries);

  for (const Cut& cut : cuts) {
    const std::span<const Item> prefix = baskets_[cut.basket].first(cut.length);
    const auto holds_another = [&](const Slot& slot) {
      return slot.row >= 0 &&
             (slot.hash != cut.hash || !std::ranges::equal(merged.rows.view()[slot.row], prefix));
    };
    size_t index = cut.hash & (slots.size() - 1);
    while (holds_another(slots[index])) index = (index + 1) & (slots.size() - 1);
    if (slots[index].row < 0) {
      slots[index] = {cut.hash, static_cast<std::int32_t>(merged.rows.size())};
      merged.rows.add_list(prefix);
      merged.weights.push_back(0);
    }
    ++merged.weights[slots[index].row];
  }
  return merged;
}

}  // namespace basketry
