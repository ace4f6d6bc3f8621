// A prefix tree of baskets: the FP-tree of FP-growth, and the PPC-tree behind N-lists.
//
// Items rise along every path. Nodes lie in pre-order, with children in order of insertion, so a
// node's number is its pre-order code and a walk to the root mostly reads neighbouring memory.
#pragma once

#include <functional>
#include <vector>

#include "base/arena.hpp"
#include "base/hash.hpp"

namespace basketry {

using NodeNumber = std::uint32_t;
inline constexpr NodeNumber kRoot = 0;

struct Node {
  Item item;  // kNoItem at the root
  NodeNumber parent;
  Count count;
};

struct PrefixTree {
  std::span<const Node> nodes;
  std::span<const Item> ranks;  // the rank of each of the tree's items, rising
  const NodeNumber* links;      // the header table: the nodes of each item in turn
  const NodeNumber* first_link;

  // The item's nodes, in pre-order.
  std::span<const NodeNumber> nodes_of(Item item) const {
    return {links + first_link[item], links + first_link[item + 1]};
  }
};

// A path's new nodes are appended one after another, so most children directly follow their
// parent. Only the others, at most one for each path, need a place in the hash table.
class TreeBuilder {
 public:
  TreeBuilder(Arena& scratch, size_t most_nodes, size_t most_paths);

  // Adds to the count of the parent's child for that item, which is made if need be.
  NodeNumber add(NodeNumber parent, Item item, Count count) {
    const NodeNumber child = child_of(parent, item);
    if (child == size_) nodes_[size_++] = {item, parent, 0};
    nodes_[child].count += count;
    return child;
  }

  PrefixTree finish(Arena& arena, std::span<const Item> ranks);

 private:
  bool is_child(NodeNumber node, NodeNumber parent, Item item) const {
    return nodes_[node].parent == parent && nodes_[node].item == item;
  }

  // Returns the child's number, or `size_`, the next new node, if there is no such child yet.
  NodeNumber child_of(NodeNumber parent, Item item) {
    if (parent + 1 == size_ || is_child(parent + 1, parent, item)) return parent + 1;
    const size_t last_slot = (size_t{1} << bits_) - 1;
    size_t slot = slot_of(Word{parent} << 32 | static_cast<Word>(item), bits_);
    for (; slots_[slot] != kRoot; slot = (slot + 1) & last_slot) {
      if (is_child(slots_[slot], parent, item)) return slots_[slot];
    }
    return slots_[slot] = size_;
  }

  Arena& scratch_;
  int bits_;
  Node* nodes_;
  NodeNumber* slots_;
  NodeNumber size_ = 1;
};

// For each node, the number of nodes in its subtree. Parents must come before their children.
NodeNumber* subtree_sizes(Arena& arena, std::span<const Node> nodes);

// The tree of some baskets, whose items are ranks. `checkpoint` is called often, and may throw.
PrefixTree tree_of(Arena& arena, const std::vector<WeightedLists>& baskets, int item_count,
                   const std::function<void()>& checkpoint);

}  // namespace basketry
