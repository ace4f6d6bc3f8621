#include "rules/index.hpp"

#include <bit>

namespace basketry {

ItemsetIndex::ItemsetIndex(Lists itemsets)
    : itemsets_(itemsets), bits_(std::bit_width(itemsets.size + itemsets.size / 2 + 1)) {
  if (itemsets.size >= kEmpty) throw LimitError("over 4 billion itemsets cannot be indexed");
  slots_ = Buffer<Slot>(size_t{1} << bits_, Slot{0, kEmpty});

  // In groups, so that the slots of a group are fetched from memory side by side.
  constexpr size_t kGroup = 32;
  Word hashes[kGroup];
  for (size_t start = 0; start < itemsets.size; start += kGroup) {
    const size_t size = std::min(kGroup, itemsets.size - start);
    for (size_t member = 0; member < size; ++member) {
      prefetch(hashes[member] = hash_items(itemsets[start + member]));
    }
    for (size_t member = 0; member < size; ++member) {
      size_t index = first_slot(hashes[member]);
      while (slots_[index].row != kEmpty) index = (index + 1) & (slots_.size() - 1);
      slots_[index] = {static_cast<std::uint32_t>(hashes[member]),
                       static_cast<std::uint32_t>(start + member)};
    }
  }
}

void ItemsetIndex::prefetch_subsets(size_t begin, size_t end, const std::int64_t* counts) const {
  constexpr size_t kMost = 512;
  Word keys[kMost];  // hashes, and then rows
  size_t size = 0, found = 0;
  for (size_t row = begin; row < end && size + itemsets_[row].size() <= kMost; ++row) {
    const Word hash = hash_items(itemsets_[row]);
    for (Item item : itemsets_[row]) prefetch(keys[size++] = hash - hash_item(item));
  }
  for (size_t at = 0; at < size; ++at) {
    // Most are in their first slot or the next.
    const size_t index = first_slot(keys[at]);
    const bool is_later = slots_[index].check != static_cast<std::uint32_t>(keys[at]);
    keys[found] = slots_[(index + is_later) & (slots_.size() - 1)].row;
    found += keys[found] != kEmpty;
  }
  for (size_t at = 0; at < found; ++at) {
    __builtin_prefetch(counts + keys[at]);
    __builtin_prefetch(itemsets_.values + itemsets_.offsets[keys[at]]);
  }
}

Buffer<Offset> ItemsetIndex::find_subsets(Lists supersets) const {
  Buffer<Offset> rows;
  rows.reserve(supersets.total_length());
  for (size_t index = 0; index < supersets.size; ++index) {
    const std::span<const Item> items = supersets[index];
    const Word hash = hash_items(items);
    for (Item item : items) prefetch(hash - hash_item(item));
    for (size_t position = 0; position < items.size(); ++position) {
      rows.push_back(find_without(items, hash, position));
    }
  }
  return rows;
}

}  // namespace basketry
