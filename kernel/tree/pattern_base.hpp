// An item's conditional pattern base: the nodes above its own, each counting only the baskets that
// go on to hold the item.
//
// Paths share their upper parts, and those are walked once: the cost is the number of distinct
// ancestors, not the sum of the paths' lengths.
#pragma once

#include "search/scheduler.hpp"
#include "tree/prefix_tree.hpp"

namespace basketry {

struct Ancestor {
  NodeNumber node;
  Count count;
};

struct PatternBase {
  std::span<const Ancestor> ancestors;  // in pre-order
  // The items that may extend the itemset, rising, and for each its rank and count.
  Item* items;
  Item* ranks;
  Count* counts;
  size_t size;

  std::span<const Item> tail() const { return {ranks, size}; }
};

Count count_of(const PrefixTree& tree, Item item);

// Builds the item's pattern base, with only its frequent items. Those whose count equals `perfect`
// go to the reporter as perfect items instead.
PatternBase pattern_base(Worker& worker, const PrefixTree& tree, Item item, Count perfect);

// For each item below `end`, its place among the base's items, or kNoItem. Only the entries of
// the ancestors' items are set.
const Item* places_in(Arena& arena, const PrefixTree& tree, const PatternBase& base, Item end);

}  // namespace basketry
