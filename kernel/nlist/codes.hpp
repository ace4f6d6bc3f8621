// PP-codes and N-lists. A node's code is its place in pre-order and in post-order, so one node is
// above another exactly if it comes earlier in the first and later in the second.
//
// An itemset's N-list is the nodes of its most frequent item, in pre-order, each with the number
// of baskets below it that hold the whole itemset. None of them is above another.
#pragma once

#include "tree/prefix_tree.hpp"

namespace basketry {

struct Code {
  NodeNumber pre;
  NodeNumber post;
  Count count;
};

struct NList {
  Code* codes;
  NodeNumber size;
  Count count;  // the sum over its codes
};

// Each node's place in post-order.
const NodeNumber* post_order(Arena& arena, const PrefixTree& tree);

// The N-list of the union of two itemsets that differ only in their most frequent item, `upper`
// having the more frequent one. `out` has room for the shorter list. Gives up, with a count of 0,
// as soon as the count cannot reach `least`.
inline NList merge(const NList& upper, const NList& lower, Count least, Code* out) {
  const Code* above = upper.codes;
  const Code* const last_above = above + upper.size - 1;
  Count reachable = lower.count;  // the count matched, plus the count unread
  NList merged{out, 0, 0};
  NodeNumber previous = kRoot;
  for (const Code& below : std::span(lower.codes, lower.size)) {
    if (below.post > last_above->post) break;
    while (above->post < below.post) ++above;
    if (above->pre > below.pre) {
      reachable -= below.count;
      if (reachable < least) return {out, 0, 0};
      continue;
    }
    if (above->pre == previous) {
      out[merged.size - 1].count += below.count;
    } else {
      out[merged.size++] = {previous = above->pre, above->post, below.count};
    }
    merged.count += below.count;
  }
  return merged;
}

}  // namespace basketry
