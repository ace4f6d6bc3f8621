#include "best/companions.hpp"

#include <vector>

namespace basketry {
namespace {

struct Companion {
  Word gain;  // times the number of baskets, so that it is exact
  Item label;
  Offset position;

  bool operator<(const Companion& other) const {
    return gain != other.gain ? gain > other.gain : label < other.label;
  }
};

}  // namespace

Buffer<Offset> choose_companions(const Catalogue& catalogue, std::span<const Item> items,
                                 std::span<const std::int64_t> cells,
                                 std::span<const std::int64_t> counts, size_t top) {
  const auto width = static_cast<std::int64_t>(catalogue.counts.size());
  Buffer<Offset> chosen;
  std::vector<Companion> companions;
  for (size_t at = 0; at < cells.size();) {
    const std::int64_t row = cells[at] / width, origin = row * width;
    const Word own_count = catalogue.counts[items[row]];
    companions.clear();
    for (; at < cells.size() && cells[at] >= origin && cells[at] < origin + width; ++at) {
      const size_t partner = cells[at] - origin;
      const Word found = Word(counts[at]) * catalogue.total;
      const Word expected = own_count * catalogue.counts[partner];
      if (found > expected)
        companions.push_back({found - expected, catalogue.labels[partner], Offset(at)});
    }
    const auto last = companions.begin() + std::min(top, companions.size());
    std::nth_element(companions.begin(), last, companions.end());
    std::sort(companions.begin(), last);
    for (const Companion& first : std::span(companions.begin(), last))
      chosen.push_back(first.position);
  }
  return chosen;
}

}  // namespace basketry
