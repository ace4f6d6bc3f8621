// Tells from whole baskets whether an itemset has a superset of some count.
//
// A tree search extends an itemset only by items ranked before its last one. The others are
// *passed*: the search no longer sees them, yet they decide what is closed or maximal. Asking the
// data, and not a store of results, keeps threads and groups independent.
//
// A witness covers the baskets of one top item, and a set of those baskets is a bitmap. The items
// that can be branched on have a bitmap each, and so have the passed items that are common there.
// Rare passed items are found by reading the baskets.
#pragma once

#include "counting/occurrences.hpp"
#include "search/team.hpp"

namespace basketry {

class Witness {
 public:
  // Lives in the worker's arena, and may be read by any thread.
  Witness(Worker& worker, const Occurrences& baskets, Item top, CountCommon count_common);

  const Word* all_baskets() const { return bitmap_of(top_); }

  // Those of the baskets that hold the item, which is frequent and ranked before the top item.
  const Word* holding(Arena& arena, const Word* baskets, Item item) const;

  // Narrows the baskets to those that hold all the items, and counts them. Stops early, with a
  // count below `least`, once that is sure.
  Count narrow(Arena& arena, const Word*& baskets, std::span<const Item> items, Count least) const;

  // Whether a passed item outside the reporter's itemset is in `least` of these `count` baskets.
  bool has_passed_item(Worker& worker, const Word* baskets, Count count, Count least) const;

 private:
  void choose_items(Worker& worker);
  void write_bitmaps(Worker& worker);
  const Word* bitmap_of(Item item) const;
  bool search_bitmaps(Worker& worker, const Word* baskets, Count count, Count least) const;
  bool search_baskets(Worker& worker, const Word* baskets, Count count, Count least) const;

  const Occurrences& baskets_;
  const Item top_;
  const CountCommon count_common_;
  Count count_ = 0;
  size_t words_ = 0;
  std::span<Item> items_;    // those with a bitmap, rising
  Count most_unmapped_ = 0;  // the greatest count of a frequent item without one
  Word* bitmaps_ = nullptr;
  std::uint32_t* rows_ = nullptr;  // for each flag, its basket's number in `baskets_`
};

}  // namespace basketry
