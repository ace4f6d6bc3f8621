#include "nlist/codes.hpp"

namespace basketry {

// A subtree takes up a run of post-order that ends with its top node. The run of a first child
// starts where its parent's does, and that of a later child just after the child before.
const NodeNumber* post_order(Arena& arena, const PrefixTree& tree) {
  NodeNumber* const post = subtree_sizes(arena, tree.nodes);
  const Arena::Scope scope(arena);
  NodeNumber* const next_start = arena.take<NodeNumber>(tree.nodes.size());
  next_start[kRoot] = 0;
  post[kRoot] -= 1;
  for (NodeNumber node = 1; node < tree.nodes.size(); ++node) {
    NodeNumber& start = next_start[tree.nodes[node].parent];
    next_start[node] = start;
    start += post[node];
    post[node] = start - 1;
  }
  return post;
}

}  // namespace basketry
