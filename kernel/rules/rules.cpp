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

  void split(size_t begin, size_t end) {
    const Lists itemsets = index_.itemsets();
    index_.find_subsets(itemsets.slice(begin, end), true, subsets_);
    for (Offset subset : subsets_) fetch_ahead(counts_ + std::max<Offset>(subset, 0));
    for (row_ = begin; row_ < end; ++row_) {
      move_each(itemsets[row_], &subsets_[itemsets.offsets[row_] - itemsets.offsets[begin]], 0);
    }
  }

  RuleRows rules;

 private:
  // Moves each item of the antecedent from `first` on, in turn, over to the consequent. `subsets`
  // has the row of the antecedent without each of its items.
  void move_each(std::span<const Item> antecedent, const Offset* subsets, size_t first) {
    if (antecedent.size() < 2) return;
    for (size_t position = first; position < antecedent.size(); ++position) {
      const Offset smaller = required(subsets[position]);
      const double confidence =
          static_cast<double>(counts_[row_]) / static_cast<double>(counts_[smaller]);
      if (confidence < query_.min_confidence) continue;
      consequent_.push_back(antecedent[position]);
      rules.itemsets.push_back(static_cast<Offset>(row_));
      rules.antecedents.push_back(smaller);
      rules.consequents.push_back(consequent_row());
      if (std::ssize(consequent_) < query_.max_consequent) move_more(smaller, position);
      consequent_.pop_back();
    }
  }

  void move_more(Offset antecedent, size_t first) {
    if (deeper_subsets_.size() < consequent_.size()) deeper_subsets_.emplace_back();
    Buffer<Offset>& subsets = deeper_subsets_[consequent_.size() - 1];
    index_.find_subsets(index_.itemsets().slice(antecedent, antecedent + 1), true, subsets);
    move_each(index_.itemsets()[antecedent], subsets.data(), first);
  }

  // Most consequents are one of a few items, whose rows are remembered.
  Offset consequent_row() {
    if (consequent_.size() > 1) return required(index_.find(consequent_));
    auto& [item, row] = singles_[static_cast<size_t>(consequent_[0]) % kSingles];
    if (item != consequent_[0]) row = required(index_.find(consequent_));
    item = consequent_[0];
    return row;
  }

  static constexpr size_t kSingles = 4096;

  const ItemsetIndex& index_;
  const std::int64_t* counts_;
  const RuleQuery& query_;
  size_t row_ = 0;
  Buffer<Offset> subsets_;
  std::vector<Buffer<Offset>> deeper_subsets_;  // for each length of consequent
  std::vector<Item> consequent_;
  std::vector<std::pair<Item, Offset>> singles_{kSingles, {kNoItem, kNoRow}};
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

RuleRows make_rules(const ItemsetIndex& index, const std::int64_t* counts, size_t begin,
                    std::span<const bool> is_split, const RuleQuery& query) {
  RuleMaker maker(index, counts, query);
  for (size_t start = 0; start < is_split.size();) {
    const size_t limit = std::min(start + tuning::kItemsetsFetchedAhead, is_split.size());
    size_t stop = start;
    while (stop < limit && is_split[stop]) ++stop;
    if (stop > start) maker.split(begin + start, begin + stop);
    start = std::max(stop, start + 1);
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
