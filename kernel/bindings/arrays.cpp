#include "bindings/arrays.hpp"

namespace basketry::bindings {
namespace {

void check_offsets(std::span<const Offset> offsets, size_t value_count) {
  require(!offsets.empty() && offsets.front() >= 0 && std::ranges::is_sorted(offsets) &&
              static_cast<size_t>(offsets.back()) <= value_count,
          "offsets must rise, and stay within the values");
}

Lists with_any_items(const ListsInput& input) {
  const auto& [offsets, items] = input;
  check_offsets(as_span(offsets), items.size());
  return {offsets.data(), items.data(), offsets.size() - 1};
}

// Checks that each list's items rise, in one flat loop that allows a fall only between lists. Only
// the first and last item of a rising list need a range check.
Lists as_rising_lists(const ListsInput& input, size_t item_count) {
  const Lists lists = with_any_items(input);
  size_t falls = 0;
  for (Offset at = lists.offsets[0] + 1; at < lists.offsets[lists.size]; ++at) {
    falls += lists.values[at] <= lists.values[at - 1];
  }
  for (size_t index = 0; index < lists.size; ++index) {
    const std::span<const Item> list = lists[index];
    if (list.empty()) continue;
    require(list.front() >= 0 && static_cast<size_t>(list.back()) < item_count,
            "an item is out of range");
    if (lists.offsets[index] > lists.offsets[0]) falls -= list.front() <= list.data()[-1];
  }
  require(falls == 0, "the items of a basket must rise");
  return lists;
}

}  // namespace

Lists as_lists(const ListsInput& input, size_t item_count) {
  const Lists lists = with_any_items(input);
  within(as_span(input.second).subspan(lists.offsets[0], lists.total_length()), 0, item_count);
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
    WeightedLists& batch = baskets.emplace_back(WeightedLists{as_rising_lists(lists, item_count)});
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
