// Decides, at each node of a tree search, what the target wants: whether to report the itemset,
// and whether anything below it can be wanted. FP-growth and N-lists only count.
#pragma once

#include "tree/prefix_tree.hpp"
#include "tree/witness.hpp"

namespace basketry {

struct TreeInput {
  std::vector<WeightedLists> baskets;  // each one ranks in rising order
  std::vector<Item> own_items;         // only itemsets whose least frequent item is here are found
  CountCommon count_common;
};

class Judge {
 public:
  Judge() = default;  // for the target `all`, which needs no witness
  explicit Judge(const Witness& witness) : witness_(&witness), baskets_(witness.all_baskets()) {}

  // The judge of the itemset with one more item.
  Judge with(Worker& worker, Item rank) const {
    Judge narrowed = *this;
    if (witness_) narrowed.baskets_ = witness_->holding(worker.arena, baskets_, rank);
    return narrowed;
  }

  // If a passed item is in all the itemset's baskets, nothing from here down is closed.
  bool rules_out(Worker& worker, Count count) const {
    return witness_ && witness_->has_passed_item(worker, baskets_, count, count);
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

  const Witness* witness_ = nullptr;
  const Word* baskets_ = nullptr;  // those that hold the itemset
};

// Calls `search` for each own item that is frequent, on any worker, with the item's judge.
void for_each_own_item(Worker& worker, const TreeInput& input, const PrefixTree& tree,
                       const std::function<void(Worker&, Item, Count, Judge)>& search);

}  // namespace basketry
