// Splits itemsets into rules.
//
// Moving an item from the antecedent to the consequent never raises the confidence, so consequents
// are grown depth first and a branch ends at the first rule that is not confident enough.
#pragma once

#include "rules/index.hpp"

namespace basketry {

struct RuleQuery {
  double min_confidence;
  int max_consequent;
};

// Each rule as three rows of the index.
struct RuleRows {
  Buffer<Offset> itemsets;
  Buffer<Offset> antecedents;
  Buffer<Offset> consequents;
};

// The rules of the itemsets in the flagged rows from `begin` on. `counts` has an entry for each row
// of the index. Both sides of every rule must be in the index; it throws on finding that one is
// not.
RuleRows make_rules(const ItemsetIndex& index, const std::int64_t* counts, size_t begin,
                    std::span<const bool> is_split, const RuleQuery& query);

// Both sides of every possible rule of these itemsets. A side may come up more than once.
ListsBuilder rule_sides(Lists itemsets, int max_consequent);

}  // namespace basketry
