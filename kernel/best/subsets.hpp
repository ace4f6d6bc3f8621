// Lists the itemsets whose counts some rules need, each once and in the order that counts fastest.
#pragma once

#include "base/buffer.hpp"

namespace basketry {

struct Subsets {
  ListsBuilder itemsets;       // distinct, with rising items, in lexicographic order
  Buffer<std::int64_t> slots;  // for each use: the rule's row * the number of masks + the mask's
  Buffer<std::int64_t> rows;   // for each use: its row in `itemsets`
};

// `rules` has `length` items for each rule, and a mask has a flag for each of them that it takes.
// No mask is 0. Only the subsets whose least item is `part` modulo `parts` are listed, so that
// threads can share the work.
Subsets distinct_subsets(std::span<const Item> rules, size_t length,
                         std::span<const std::int64_t> masks, int part, int parts);

}  // namespace basketry
