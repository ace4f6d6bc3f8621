#include "rules/index.hpp"

#include <bit>

namespace basketry {

ItemsetIndex::ItemsetIndex(Lists itemsets)
    : itemsets_(itemsets), bits_(std::bit_width(itemsets.size + itemsets.size / 2 + 1)) {
  if (itemsets.size >= kEmpty) throw LimitError("over 4 billion itemsets cannot be indexed");
  slots_ = Buffer<Slot>(size_t{1} << bits_, Slot{0, kEmpty});

  // In groups, so that the slots of a group are fetched from memory side by side.
  constexpr size_t kGroup = tuning::kItemsetsFetchedAhead;
  Word hashes[kGroup];
  for (size_t start = 0; start < itemsets.size; start += kGroup) {
    const size_t size = std::min(kGroup, itemsets.size - start);
    for (size_t member = 0; member < size; ++member) {
      prefetch(hashes[member] = hash_items(itemsets[start + member]));
    }
    for (size_t member = 0; member < size; ++member) {
      insert(hashes[member], static_cast<std::uint32_t>(start + member));
    }
  }
}

// A repeated itemset gets no slot, since many repeats would make a long run of slots to probe.
void ItemsetIndex::insert(Word hash, std::uint32_t row) {
  Slot& slot = slots_[probe(hash, [&](std::uint32_t other) {
    const bool is_repeat = std::ranges::equal(itemsets_[row], itemsets_[other]);
    has_collisions_ |= !is_repeat;
    return is_repeat;
  })];
  if (slot.row == kEmpty) slot = {static_cast<std::uint32_t>(hash), row};
}

void ItemsetIndex::find_subsets(Lists supersets, bool all_present, Buffer<Offset>& rows) const {
  rows.resize(supersets.total_length());
  Offset* row = rows.data();
  // Each row holds its subset's hash until it is looked up. Slots are prefetched in groups.
  for (size_t start = 0; start < supersets.size; start += tuning::kItemsetsFetchedAhead) {
    const size_t stop = std::min(start + tuning::kItemsetsFetchedAhead, supersets.size);
    Offset* key = row;
    for (size_t index = start; index < stop; ++index) {
      const Word hash = hash_items(supersets[index]);
      for (Item item : supersets[index]) prefetch(*key++ = hash - hash_item(item));
    }
    if (all_present && !has_collisions_) {
      for (; row < key; ++row) *row = row_at(probe(*row, [](std::uint32_t) { return true; }));
      continue;
    }
    for (size_t index = start; index < stop; ++index) {
      for (size_t position = 0; position < supersets[index].size(); ++position, ++row) {
        *row = find_without(supersets[index], position, *row);
      }
    }
  }
}

Offset ItemsetIndex::find_without(std::span<const Item> items, size_t position, Word hash) const {
  return row_at(probe(hash, [&](std::uint32_t row) {
    const std::span<const Item> other = itemsets_[row];
    if (other.size() + 1 != items.size()) return false;
    Item differences = 0;
    for (size_t index = 0; index < other.size(); ++index) {
      differences |= other[index] ^ items[index + (index >= position)];
    }
    return differences == 0;
  }));
}

}  // namespace basketry
