#include "bindings/arrays.hpp"

namespace basketry::bindings {
namespace {

void check_offsets(std::span<const Offset> offsets, size_t value_count) {
  require(!offsets.empty() && offsets.front() >= 0 && std::ranges::is_sorted(offsets) &&
              static_cast<size_t>(offsets.back()) <= value_count,
          "offsets must rise, and stay within the values");
}

// Items may fail to rise only where one list ends and the next begins.
bool each_rises(Lists lists) {
  size_t falls = 0;
  for (Offset at = lists.offsets[0] + 1; at < lists.offsets[lists.size]; ++at) {
    falls += lists.values[at] <= lists.values[at - 1];
  }
  for (size_t index = 1; index < lists.size; ++index) {
    const Offset at = lists.offsets[index];
    if (at == lists.offsets[0] || at == lists.offsets[index + 1]) continue;
    falls -= lists.values[at] <= lists.values[at - 1];
  }
  return falls == 0;
}

}  // namespace

Lists as_lists(const ListsInput& input, size_t item_count) {
  const auto& [offsets, items] = input;
  check_offsets(as_span(offsets), items.size());
  const Lists lists{offsets.data(), items.data(), offsets.size() - 1};
  within(as_span(items).subspan(lists.offsets[0], lists.total_length()), 0, item_count);
  return lists;
}

Texts as_texts(const TextsInput& input) {
  const auto& [offsets, bytes] = input;
  check_offsets(as_span(offsets), bytes.size());
  return {offsets.data(), reinterpret_cast<const char*>(bytes.data()), offsets.size() - 1};
}

std::vector<WeightedLists> as_baskets(const std::vector<RowsInput>& input, size_t item_count) {
  constexpr size_t kMostBaskets = std::numeric_limits<Count>::max() - kWordBits;
  std::vector<WeightedLists> baskets;
  size_t total = 0;
  for (const auto& [lists, weights] : input) {
    WeightedLists& batch = baskets.emplace_back(WeightedLists{as_lists(lists, item_count)});
    require(each_rises(batch), "the items of a basket must rise");
    if (!weights) {
      total += batch.size;
      continue;
    }
    require(weights->size() == batch.size, "there must be one weight for each basket");
    batch.weights = weights->data();
    for (Count weight : within(as_span(*weights), 1, kMostBaskets)) total += weight;
  }
  if (total > kMostBaskets) throw LimitError("one search cannot hold over 2 billion baskets");
  return baskets;
}

}  // namespace basketry::bindings
