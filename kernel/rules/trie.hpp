// Finds, among many itemsets, those that are subsets of a given one.
//
// An itemset is a path of rising items from a root. Only paths within the given set are walked, so
// the work follows the number of answers, not the size of the trie or the number of subsets.
#pragma once

#include <vector>

#include "base/hash.hpp"

namespace basketry {

class SubsetTrie {
 public:
  using Node = std::int32_t;

  explicit SubsetTrie(size_t roots);

  size_t size() const { return has_children_.size(); }

  // Adds an itemset, calls `on_node` for each node of its path but the root, and returns the last.
  template <class Function>
  Node insert(Node root, std::span<const Item> itemset, const Function& on_node) {
    for (Item item : itemset) on_node(root = child_made(root, item));
    return root;
  }

  // Calls `enter` on each node whose path is a non-empty subset. It says whether to go deeper.
  template <class Function>
  void visit(Node node, std::span<const Item> items, const Function& enter) const {
    for (size_t at = 0; at < items.size() && has_children_[node]; ++at) {
      const Node child = edges_[slot_for(key_of(node, items[at]))].child;
      if (child != kNoNode && enter(child)) visit(child, items.subspan(at + 1), enter);
    }
  }

 private:
  static constexpr Node kNoNode = -1;

  struct Edge {
    Word key = 0;
    Node child = kNoNode;
  };

  static Word key_of(Node parent, Item item) { return Word(parent) << 32 | Word(item); }

  size_t slot_for(Word key) const {
    size_t slot = scramble(key) & (edges_.size() - 1);
    while (edges_[slot].child != kNoNode && edges_[slot].key != key) {
      slot = (slot + 1) & (edges_.size() - 1);
    }
    return slot;
  }

  Node child_made(Node parent, Item item);

  size_t roots_;
  std::vector<Edge> edges_;
  std::vector<bool> has_children_;
};

}  // namespace basketry
