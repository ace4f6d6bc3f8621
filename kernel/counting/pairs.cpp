#include "counting/pairs.hpp"

namespace basketry {

PairCounts count_pairs(const Occurrences& baskets, Item begin, Item end, Count least) {
  constexpr Item kStride = 16;  // a run of counters that one test can pass over
  const std::int64_t width = baskets.item_count();
  std::vector<Count> counters(width + kStride);
  PairCounts pairs;
  for (Item first = begin; first < end; ++first) {
    baskets.visit_each(baskets.of(first), [&, first](Occurrences::Basket basket) {
      for (const Item* item = basket.first_item + basket.length - 1; *item != first; --item) {
        counters[*item] += basket.weight;
      }
    });
    const std::int64_t origin = first * (2 * width - first - 1) / 2 - first - 1;
    for (Item start = first + 1; start < width; start += kStride) {
      Count any = 0;
      for (Item step = 0; step < kStride; ++step) any |= counters[start + step];
      if (any == 0) continue;
      size_t size = pairs.cells.size();
      pairs.cells.reserve(size + kStride);
      pairs.counts.reserve(size + kStride);
      for (Item second = start; second < start + kStride; ++second) {
        pairs.cells[size] = origin + second;
        pairs.counts[size] = counters[second];
        size += std::exchange(counters[second], 0) >= least;
      }
      pairs.cells.resize(size);
      pairs.counts.resize(size);
    }
  }
  return pairs;
}

}  // namespace basketry
