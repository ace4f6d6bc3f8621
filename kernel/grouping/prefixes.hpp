// PFP's map step. A group gets, from each basket that holds any of its items, the prefix up to the
// last of them: all that is needed to count the itemsets whose least frequent item is its own.
#pragma once

#include <vector>

#include "base/buffer.hpp"

namespace basketry {

struct MergedRows {
  ListsBuilder rows;  // distinct, in order of first appearance
  Buffer<Count> weights;
};

class Prefixes {
 public:
  // The baskets must outlive this. `groups_of` lists the groups of each item: a heavy one may have
  // several. With `whole`, baskets are not cut, as `closed` and `maximal` need.
  Prefixes(Lists baskets, Lists groups_of, size_t group_count, bool whole);
  Prefixes(Prefixes&&) = default;

  size_t group_count() const { return cuts_.size(); }

  // One group at a time, since all together can be many times the size of the baskets.
  MergedRows of(size_t group) const;

 private:
  struct Cut {
    std::uint32_t basket;
    std::uint32_t length;
    std::uint32_t hash;
  };

  Lists baskets_;
  std::vector<Buffer<Cut>> cuts_;
};

}  // namespace basketry
