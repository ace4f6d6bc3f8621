// Tells from whole baskets whether an itemset has a superset with at least a given count.
//
// A tree search extends an itemset only by items ranked before its last one. The others are
// *excluded*: the search no longer sees them, yet they decide what is closed or maximal. Checking
// the baskets, and not earlier results, keeps threads and groups independent.
//
// One check covers the baskets that hold the *top* item, the first that was branched on, and a set
// of those baskets is a bitmap. The items that can be branched on have a bitmap each, and so have
// the excluded items that are common there. Rare excluded items are found by reading the baskets.
#pragma once

#include "counting/occurrences.hpp"
#include "search/scheduler.hpp"

namespace basketry {

class SupersetCheck {
 public:
  // The check's arrays are in the worker's arena, and any thread may read them.
  SupersetCheck(Worker& worker, const Occurrences& baskets, Item top, CountCommon count_common);

  const Word* all_baskets() const { return bitmap_of(top_); }

  // Returns those of `baskets` that hold the item. It must be frequent, and ranked before the top
  // item.
  const Word* holding(Arena& arena, const Word* baskets, Item item) const;

  // Narrows the baskets to those that hold all the items, and counts them. Stops early, with a
  // count below `least`, once that is sure.
  Count narrow(Arena& arena, const Word*& baskets, std::span<const Item> items, Count least) const;

  // Whether an excluded item outside the reporter's itemset is in `least` of these `count` baskets.
  bool has_excluded_item(Worker& worker, const Word* baskets, Count count, Count least) const;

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
  std::span<Item> items_;          // the items with a bitmap, rising
  Count most_without_bitmap_ = 0;  // the greatest count of a frequent item with no bitmap
  Word* bitmaps_ = nullptr;
  std::uint32_t* rows_ = nullptr;  // for each flag, its basket's number in `baskets_`
};

}  // namespace basketry
