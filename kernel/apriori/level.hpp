// Apriori's join and prune.
//
// A level is the frequent itemsets of one length, in lexicographic order. Each has a *link* for
// each of its items: the row, in the level before, of the itemset without that item. The itemsets
// that extend one row of that level lie together, so a link leads straight to the subsets that a
// candidate needs, and nothing is hashed or compared in full.
#pragma once

#include <vector>

#include "base/buffer.hpp"

namespace basketry {

using Link = std::int32_t;

// Itemsets of one length, and their links, both as rows laid end to end.
struct Candidates {
  Buffer<Item> items;
  Buffer<Link> links;
};

class Level {
 public:
  // The arrays must outlive the level. Links are below `rows_before`.
  Level(std::span<const Item> items, std::span<const Link> links, size_t length,
        size_t rows_before);

  size_t size() const { return last_items_.size(); }

  // The itemsets, one item longer, that begin with a row in [begin, end) and whose subsets are
  // all here; in lexicographic order. Stops soon after there are more than `most`.
  Candidates join(size_t begin, size_t end, size_t most) const;

 private:
  // The unread rows among those that extend one row of the level before.
  struct Siblings {
    Link next;
    Link end;
  };

  bool advance_to(std::span<Siblings> ranges, Item item) const;

  const Item* items_;
  const Link* links_;
  size_t length_;
  Buffer<Item> last_items_;
  std::vector<Link> sibling_starts_;
};

// The union of two runs of itemsets of one length, each in lexicographic order.
Buffer<Item> unite(std::span<const Item> left, std::span<const Item> right, size_t length);

}  // namespace basketry
