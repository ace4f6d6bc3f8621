// PFP's shard step. A group gets, from each basket that holds any of its items, the prefix up to
// the last of them: all that is needed to count the itemsets whose least frequent item is its own.
#pragma once

#include <optional>
#include <vector>

#include "base/buffer.hpp"

namespace basketry {

// What a group needs of the rest of a basket, which decides whether an itemset is closed or
// maximal.
enum class Suffix {
  kNothing,
  kCommonItems,  // for `closed`: the items that all the baskets with this prefix have
  kWhole,
};

// Says which prefixes go to which group.
struct ShardPlan {
  Lists items_of_groups;  // a heavy item may be in several groups
  Suffix suffix;
  // Each item's *partners*: the items that can be in a frequent itemset with it. Where these are
  // known, a prefix may lose any item that is no partner of one of the group's items in it.
  std::optional<Lists> partners;
};

struct MergedRows {
  ListsBuilder rows;  // distinct, in order of first appearance
  Buffer<Count> weights;
};

class Prefixes {
 public:
  // The baskets and the plan's lists must outlive this object.
  Prefixes(Lists baskets, size_t item_count, const ShardPlan& plan);
  Prefixes(Prefixes&&) = default;

  size_t group_count() const { return cuts_.size(); }

  // Returns one group's prefixes, with equal ones merged. Those of all groups together can be many
  // times the size of the baskets.
  MergedRows of(size_t group) const;

 private:
  struct Cut {
    std::uint32_t basket;
    std::uint32_t length;
  };

  Lists baskets_;
  ShardPlan plan_;
  std::vector<Buffer<Cut>> cuts_;
};

}  // namespace basketry
