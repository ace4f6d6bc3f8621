#include "tree/judge.hpp"

#include "tree/pattern_base.hpp"

namespace basketry {

// Looks ahead: if the itemset is frequent with its whole tail, only that union can be maximal.
bool Judge::visit_maximal(Worker& worker, Count count, std::span<const Item> tail) const {
  Reporter& reporter = worker.reporter;
  const Count least = worker.query.min_count;
  const Word* baskets = baskets_;
  if (!tail.empty()) {
    if (!reporter.worth_extending(static_cast<int>(tail.size()))) return false;
    count = witness_->narrow(worker.arena, baskets, tail, least);
    if (count < least) return true;
    for (Item item : tail) reporter.add_perfect(item);
  }
  if (!witness_->has_passed_item(worker, baskets, count, least)) reporter.report(count);
  return false;
}

void for_each_own_item(Worker& worker, const TreeInput& input, const PrefixTree& tree,
                       const std::function<void(Worker&, Item, Count, Judge)>& search) {
  std::optional<Occurrences> whole_baskets;
  if (worker.query.target != Target::kAll) {
    whole_baskets.emplace(input.baskets, worker.query.item_count());
  }
  const int turns = static_cast<int>(input.own_items.size());
  worker.for_each(turns, turns, [&](Worker& helper, int turn) {
    const Item item = input.own_items[turn];
    const Count count = count_of(tree, item);
    if (count < helper.query.min_count) return;
    if (!whole_baskets) return search(helper, item, count, Judge());
    const Arena::Scope scope(helper.arena);
    const Witness witness(helper, *whole_baskets, item, input.count_common);
    search(helper, item, count, Judge(witness));
  });
}

}  // namespace basketry
