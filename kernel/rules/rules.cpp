#include "rules/rules.hpp"

#include <vector>

namespace basketry {
namespace {

Offset required(Offset row) {
  if (row == kNoRow) throw std::invalid_argument("a subset of an itemset has no count");
  return row;
}

class RuleMaker {
 public:
  RuleMaker(const ItemsetIndex& index, const std::int64_t* counts, const RuleQuery& query)
      : index_(index), counts_(counts), query_(query) {}

  void split(Offset row) {
    row_ = row;
    grow(row, hash_items(index_.itemsets()[row]), 0);
  }

  RuleRows rules;

 private:
  // Moves each item of the antecedent from `first` on, in turn, over to the consequent.
  void grow(Offset antecedent, Word hash, size_t first) {
    const std::span<const Item> items = index_.itemsets()[antecedent];
    if (items.size() < 2) return;
    for (size_t position = first; position < items.size(); ++position) {
      const Offset smaller = required(index_.find_without(items, hash, position));
      const double confidence =
          static_cast<double>(counts_[row_]) / static_cast<double>(counts_[smaller]);
      if (confidence < query_.min_confidence) continue;
      consequent_.push_back(items[position]);
      rules.itemsets.push_back(row_);
      rules.antecedents.push_back(smaller);
      rules.consequents.push_back(consequent_row());
      if (std::ssize(consequent_) < query_.max_consequent) {
        grow(smaller, hash - hash_item(items[position]), position);
      }
      consequent_.pop_back();
    }
  }

  // Most consequents are one of a few items, whose rows are remembered.
  Offset consequent_row() {
    if (consequent_.size() > 1) return required(index_.find(consequent_));
    auto& [item, row] = singles_[consequent_[0] % singles_.size()];
    if (item != consequent_[0]) row = required(index_.find(consequent_));
    item = consequent_[0];
    return row;
  }

  const ItemsetIndex& index_;
  const std::int64_t* counts_;
  const RuleQuery& query_;
  Offset row_ = 0;
  std::vector<Item> consequent_;
  std::vector<std::pair<Item, Offset>> singles_{4096, {kNoItem, kNoRow}};
};

void add_sides(std::vector<Item>& antecedent, std::vector<Item>& consequent, size_t first,
               int max_consequent, ListsBuilder& sides) {
  if (antecedent.size() < 2 || std::ssize(consequent) >= max_consequent) return;
  for (size_t position = first; position < antecedent.size(); ++position) {
    consequent.push_back(antecedent[position]);
    antecedent.erase(antecedent.begin() + position);
    sides.add_list(antecedent);
    sides.add_list(consequent);
    add_sides(antecedent, consequent, position, max_consequent, sides);
    antecedent.insert(antecedent.begin() + position, consequent.back());
    consequent.pop_back();
  }
}

}  // namespace

RuleRows make_rules(const ItemsetIndex& index, const std::int64_t* counts, size_t begin, size_t end,
                    const RuleQuery& query) {
  RuleMaker maker(index, counts, query);
  for (size_t start = begin; start < end; start += tuning::kItemsetsFetchedAhead) {
    const size_t stop = std::min(start + tuning::kItemsetsFetchedAhead, end);
    index.prefetch_subsets(start, stop, counts);
    for (size_t row = start; row < stop; ++row) maker.split(static_cast<Offset>(row));
  }
  return std::move(maker.rules);
}

ListsBuilder rule_sides(Lists itemsets, int max_consequent) {
  ListsBuilder sides;
  std::vector<Item> antecedent, consequent;
  for (size_t row = 0; row < itemsets.size; ++row) {
    antecedent.assign(itemsets[row].begin(), itemsets[row].end());
    add_sides(antecedent, consequent, 0, max_consequent, sides);
  }
  return sides;
}

}  // namespace basketry
