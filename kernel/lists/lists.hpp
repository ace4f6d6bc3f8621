// Single passes over baskets and itemsets. None starts a thread: callers run batches side by side.
#pragma once

#include "base/buffer.hpp"

namespace basketry {

// How many of the baskets hold each item. A repeat within a basket counts once.
Buffer<std::int64_t> count_items(Lists baskets, size_t item_count);

// Replaces each item by `codes[item]`, and drops those that become kNoItem.
ListsBuilder recode(Lists baskets, std::span<const Item> codes);

// As `recode`, but each basket comes out in rising order and without repeats. Codes are below
// `code_count`.
ListsBuilder recode_as_sets(Lists baskets, std::span<const Item> codes, size_t code_count);

// Gathers order lines into baskets: line i puts `items[i]`, unless it is kNoItem, into basket
// `baskets[i]`, unless that is negative.
ListsBuilder group_lines(std::span<const Item> baskets, std::span<const Item> items,
                         size_t basket_count);

// For each row of a matrix of flags, which lie a row after another, the positions of those set.
ListsBuilder flagged_positions(const bool* flags, size_t rows, size_t width);

// The lists at the given positions.
template <class Value>
ListsBuilderOf<Value> take_lists(ListsOf<Value> lists, std::span<const Offset> positions) {
  // Most lists are short, and a copy of a fixed size costs no call and no mispredicted branch.
  constexpr Offset kShort = kCacheLine / sizeof(Value);
  ListsBuilderOf<Value> taken;
  taken.offsets.resize(positions.size() + 1);
  Offset* end = taken.offsets.data();
  for (Offset position : positions) end[1] = end[0] + lists[position].size(), ++end;
  taken.values.reserve(*end + kShort);
  taken.values.resize(*end);
  Value* out = taken.values.data();
  for (Offset position : positions) {
    const std::span<const Value> list = lists[position];
    if (std::ssize(list) <= kShort &&
        lists.offsets[position] + kShort <= lists.offsets[lists.size]) {
      std::memcpy(out, list.data(), kCacheLine);
    } else {
      std::ranges::copy(list, out);
    }
    out += list.size();
  }
  return taken;
}

// For each list, how many distinct lists come before it in order of length, then of items.
Buffer<std::int64_t> rank_lists(Lists lists);

}  // namespace basketry
