#include "tree/prefix_tree.hpp"

#include <bit>
#include <limits>
#include <numeric>

namespace basketry {
namespace {

PrefixTree with_links(Arena& arena, std::span<const Node> nodes, std::span<const Item> ranks) {
  // first[item + 2] holds the item's size, then first[item + 1] its start, and at last its end.
  NodeNumber* const first = arena.take_cleared<NodeNumber>(ranks.size() + 2);
  NodeNumber* const links = arena.take<NodeNumber>(nodes.size());
  for (const Node& node : nodes.subspan(1)) ++first[node.item + 2];
  std::partial_sum(first, first + ranks.size() + 2, first);
  for (NodeNumber node = 1; node < nodes.size(); ++node) {
    links[first[nodes[node].item + 1]++] = node;
  }
  return {nodes, ranks, links, first};
}

}  // namespace

TreeBuilder::TreeBuilder(Arena& scratch, size_t most_nodes, size_t most_paths)
    : scratch_(scratch), bits_(std::bit_width(most_paths + most_paths / 2 + 1)) {
  if (most_nodes >= std::numeric_limits<NodeNumber>::max()) {
    throw LimitError("one tree cannot hold over 4 billion entries; use more `partitions`");
  }
  nodes_ = scratch.take<Node>(most_nodes + 1);
  slots_ = scratch.take_cleared<NodeNumber>(size_t{1} << bits_);
  nodes_[kRoot] = {kNoItem, kRoot, 0};
}

PrefixTree TreeBuilder::finish(Arena& arena, std::span<const Item> ranks) {
  Node* const ordered = arena.take<Node>(size_);
  // Two fields are reused once a node is placed: `next` turns from its subtree's size into the
  // place of its next child, and `parent` in its old record into its own place.
  NodeNumber* const next = subtree_sizes(scratch_, {nodes_, size_});
  ordered[kRoot] = nodes_[kRoot];
  next[kRoot] = 1;
  for (NodeNumber number = 1; number < size_; ++number) {
    Node& node = nodes_[number];
    const NodeNumber place = next[node.parent];
    next[node.parent] += std::exchange(next[number], place + 1);
    ordered[place] = {node.item, nodes_[node.parent].parent, node.count};
    node.parent = place;
  }
  return with_links(arena, {ordered, size_}, ranks);
}

NodeNumber* subtree_sizes(Arena& arena, std::span<const Node> nodes) {
  NodeNumber* const sizes = arena.take<NodeNumber>(nodes.size());
  std::fill_n(sizes, nodes.size(), 1);
  for (size_t node = nodes.size() - 1; node != kRoot; --node) {
    sizes[nodes[node].parent] += sizes[node];
  }
  return sizes;
}

PrefixTree tree_of(Arena& arena, const std::vector<WeightedLists>& baskets, int item_count,
                   const std::function<void()>& checkpoint) {
  size_t entries = 0, rows = 0;
  for (const WeightedLists& batch : baskets) {
    entries += batch.total_length();
    rows += batch.size;
  }
  Arena scratch;
  TreeBuilder builder(scratch, entries, rows);
  for (const WeightedLists& batch : baskets) {
    for (size_t row = 0; row < batch.size; ++row) {
      checkpoint();
      NodeNumber node = kRoot;
      for (Item item : batch[row]) node = builder.add(node, item, batch.weight(row));
    }
  }
  Item* const ranks = arena.take<Item>(item_count);
  std::iota(ranks, ranks + item_count, 0);
  return builder.finish(arena, {ranks, ranks + item_count});
}

}  // namespace basketry
