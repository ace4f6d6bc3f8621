// Finds an itemset's row by its items, which are in rising order everywhere.
#pragma once

#include "base/buffer.hpp"
#include "base/hash.hpp"

namespace basketry {

inline constexpr Offset kNoRow = -1;

class ItemsetIndex {
 public:
  // The itemsets must outlive the index. Of two equal ones, the first is found.
  explicit ItemsetIndex(Lists itemsets);

  Lists itemsets() const { return itemsets_; }

  // `is_it(items)` says whether those items are the ones looked for.
  template <class IsIt>
  Offset find(Word hash, const IsIt& is_it) const {
    for (size_t index = first_slot(hash);; index = (index + 1) & (slots_.size() - 1)) {
      const Slot slot = slots_[index];
      if (slot.row == kEmpty) return kNoRow;
      if (slot.check == static_cast<std::uint32_t>(hash) && is_it(itemsets_[slot.row])) {
        return slot.row;
      }
    }
  }

  Offset find(std::span<const Item> items) const {
    return find(hash_items(items), [&](auto other) { return std::ranges::equal(items, other); });
  }

  // The row of `items`, whose hash is given, without the one at `position`.
  Offset find_without(std::span<const Item> items, Word hash, size_t position) const {
    return find(hash - hash_item(items[position]), [&](std::span<const Item> other) {
      if (other.size() + 1 != items.size()) return false;
      Item differences = 0;
      for (size_t index = 0; index < other.size(); ++index) {
        differences |= other[index] ^ items[index + (index >= position)];
      }
      return differences == 0;
    });
  }

  // For each item of each superset in turn, the row of that superset without the item.
  Buffer<Offset> find_subsets(Lists supersets) const;

  // Fetches from memory, side by side, what `find_without` will read for the itemsets in rows
  // [begin, end), and the entries of `counts` for the subsets.
  void prefetch_subsets(size_t begin, size_t end, const std::int64_t* counts) const;

  void prefetch(Word hash) const { __builtin_prefetch(&slots_[first_slot(hash)]); }

 private:
  struct Slot {
    std::uint32_t check;  // the low half of the hash
    std::uint32_t row;
  };
  static constexpr std::uint32_t kEmpty = ~std::uint32_t{0};

  size_t first_slot(Word hash) const { return hash >> (kWordBits - bits_); }

  Lists itemsets_;
  int bits_;
  Buffer<Slot> slots_;
};

}  // namespace basketry
