// Finds the rules whose antecedents a cart holds.
//
// An antecedent is a path from the root, with its rarest item first. So the few items that are in
// most carts end paths rather than start them, and a cart meets few nodes. The tree never changes,
// so a node's children lie side by side, and its subtree close by.
#pragma once

#include <vector>

#include "base/buffer.hpp"

namespace basketry {

class AntecedentTree {
 public:
  using Node = std::int32_t;
  using Rule = std::int32_t;

  // No antecedent is empty.
  AntecedentTree(Lists antecedents, size_t item_count);

  // A node's children have higher numbers than it has.
  Node size() const { return static_cast<Node>(nodes_.size()); }
  Node first_child(Node node) const { return nodes_[node].first_child; }
  Node end_of_children(Node node) const { return nodes_[node].end_of_children; }

  // The rules whose antecedent ends at a node.
  std::span<const Rule> rules_at(Node node) const {
    return {rules_.data() + own_rules_[node].first, rules_.data() + own_rules_[node].second};
  }

  // Adds the root's children whose items are in the cart.
  void add_top_nodes(std::span<const Item> cart, std::vector<Node>& found) const;

  // The same for another node's children. `is_in_cart` has a flag for every item.
  void add_children(Node node, std::span<const Item> cart, const std::uint8_t* is_in_cart,
                    std::vector<Node>& found) const;
  void prefetch_children(Node node) const { fetch_ahead(items_.data() + first_child(node)); }

 private:
  static constexpr Node kRoot = 0;

  struct Children {
    Node first_child = 0, end_of_children = 0;
  };

  std::vector<Children> nodes_;
  std::vector<Item> items_;  // of each node; they rise among the children of one
  std::vector<std::pair<Rule, Rule>> own_rules_;  // of each node, as a range of `rules_`
  Buffer<Rule> rules_;
  std::vector<Node> top_node_of_;
};

}  // namespace basketry
