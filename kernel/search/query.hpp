// What a search is asked for, and the two forms in which it answers.
#pragma once

#include <limits>
#include <map>
#include <vector>

#include "base/buffer.hpp"

namespace basketry {

enum class Target { kAll, kClosed, kMaximal };

struct Query {
  Count min_count = 1;
  Target target = Target::kAll;
  int min_length = 1;
  int max_length = std::numeric_limits<int>::max();
  // Each find raises `min_length` to its own length, so the greatest length is found quickly and
  // shorter itemsets are missed.
  bool longest_only = false;
  bool listing = false;  // or else counting
  // Searches work on ranks, 0 being the most frequent item. Listed itemsets hold labels[rank], in
  // rising order.
  std::vector<Item> labels;

  int item_count() const { return static_cast<int>(labels.size()); }
};

// Listed itemsets.
struct Chunk {
  ListsBuilder itemsets;
  Buffer<std::int64_t> counts;
};

// Counted itemsets. The entry at (h, p) is the number of families whose members are h fixed items
// with any subset of p optional ones. Turning that into itemsets needs integers of any size, and
// is left to Python.
using Census = std::map<std::pair<int, int>, std::uint64_t>;

}  // namespace basketry
