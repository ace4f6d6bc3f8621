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

  Offset find(std::span<const Item> items) const {
    return row_at(probe(hash_items(items), [&](std::uint32_t row) {
      return std::ranges::equal(items, itemsets_[row]);
    }));
  }

  // For each item of each superset in turn, the row of that superset without the item. With
  // `all_present`, the caller promises that every such subset is indexed, so most are found by hash
  // alone.
  void find_subsets(Lists supersets, bool all_present, Buffer<Offset>& rows) const;

 private:
  struct Slot {
    std::uint32_t check;  // the low half of the hash
    std::uint32_t row;
  };
  static constexpr std::uint32_t kEmpty = ~std::uint32_t{0};

  size_t first_slot(Word hash) const { return hash >> (kWordBits - bits_); }
  void prefetch(Word hash) const { fetch_ahead(&slots_[first_slot(hash)]); }
  Offset row_at(size_t slot) const {
    return slots_[slot].row == kEmpty ? kNoRow : slots_[slot].row;
  }

  // The slot of the row that `matches` accepts, or the empty one where that belongs.
  template <class Matches>
  size_t probe(Word hash, const Matches& matches) const {
    for (size_t index = first_slot(hash);; index = (index + 1) & (slots_.size() - 1)) {
      const Slot slot = slots_[index];
      if (slot.row == kEmpty) return index;
      if (slot.check == static_cast<std::uint32_t>(hash) && matches(slot.row)) return index;
    }
  }

  void insert(Word hash, std::uint32_t row);
  Offset find_without(std::span<const Item> items, size_t position, Word hash) const;

  Lists itemsets_;
  int bits_;
  Buffer<Slot> slots_;
  // Whether inserting an itemset ever probed a different one with the same `check`. If not, the
  // first slot with a matching `check` is the right one for every indexed itemset.
  bool has_collisions_ = false;
};

}  // namespace basketry
