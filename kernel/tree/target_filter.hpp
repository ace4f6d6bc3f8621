// Applies the target (all, closed or maximal) at each node of a tree search: whether to report the
// itemset, and whether to search below it. FP-growth and N-lists then only have to count.
#pragma once

#include "tree/prefix_tree.hpp"
#include "tree/superset_check.hpp"

namespace basketry {

struct TreeInput {
  std::vector<WeightedLists> baskets;  // each holds ranks, in rising order
  std::vector<Item> own_items;         // only itemsets whose least frequent item is here are found
  CountCommon count_common;
};

class TargetFilter {
 public:
  TargetFilter() = default;  // for the target `all`, which needs no superset check
  explicit TargetFilter(const SupersetCheck& supersets)
      : supersets_(&supersets), baskets_(supersets.all_baskets()) {}

  // The filter for the itemset with one more item.
  TargetFilter with(Worker& worker, Item rank) const {
    TargetFilter narrowed = *this;
    if (supersets_) narrowed.baskets_ = supersets_->holding(worker.arena, baskets_, rank);
    return narrowed;
  }

  // If an excluded item is in all the itemset's baskets, nothing from here down is closed.
  bool rules_out(Worker& worker, Count count) const {
    return supersets_ && supersets_->has_excluded_item(worker, baskets_, count, count);
  }

  // Reports the itemset if it is wanted, and says whether to search below it. The caller has added
  // its perfect items, and `tail` is the other items that extend it.
  bool visit(Worker& worker, Count count, std::span<const Item> tail) const {
    if (worker.query.target == Target::kMaximal) return visit_maximal(worker, count, tail);
    worker.reporter.report(count);
    return worker.reporter.worth_extending(static_cast<int>(tail.size()));
  }

 private:
  bool visit_maximal(Worker& worker, Count count, std::span<const Item> tail) const;

  const SupersetCheck* supersets_ = nullptr;
  const Word* baskets_ = nullptr;  // a bitmap of the baskets that hold the itemset
};

// Calls `search`, on any worker, for each frequent item of `input.own_items`, with its filter.
void for_each_own_item(Worker& worker, const TreeInput& input, const PrefixTree& tree,
                       const std::function<void(Worker&, Item, Count, TargetFilter)>& search);

}  // namespace basketry
