#include "counting/partners.hpp"

namespace basketry {

PartnerCounts count_partners(const Occurrences& baskets, std::span<const Item> items,
                             std::span<const std::uint8_t> is_wanted) {
  constexpr Item kStride = 16;  // a run of counters that one test can pass over
  const Item width = baskets.item_count();
  const auto lowest = static_cast<Item>(
      std::ranges::find_if(is_wanted, [](std::uint8_t flag) { return flag; }) - is_wanted.begin());
  std::vector<Count> counters(static_cast<size_t>(width) + kStride);
  PartnerCounts partners;
  std::int64_t origin = 0;
  for (Item item : items) {
    baskets.visit_each(baskets.of(item), [&, lowest](Occurrences::Basket basket) {
      for (std::int32_t at = basket.length - 1; at >= 0 && basket.first_item[at] >= lowest; --at) {
        counters[basket.first_item[at]] += basket.weight;
      }
    });
    counters[item] = 0;
    for (Item start = lowest; start < width; start += kStride) {
      Count any = 0;
      for (Item step = 0; step < kStride; ++step) any |= counters[start + step];
      if (any == 0) continue;
      for (Item partner = start; partner < start + kStride; ++partner) {
        const Count count = std::exchange(counters[partner], 0);
        if (count == 0 || !is_wanted[partner]) continue;
        partners.cells.push_back(origin + partner);
        partners.counts.push_back(count);
      }
    }
    origin += width;
  }
  return partners;
}

}  // namespace basketry
