#include "rules/redundancy.hpp"

#include "rules/trie.hpp"

namespace basketry {

// Only the rules that stay enter the trie: whatever a dropped rule would beat, so does the rule
// that beat it.
Buffer<std::uint8_t> find_redundant(Lists antecedents, std::span<const Item> consequents,
                                    Confidences confidences) {
  __extension__ using Wide = __int128;
  constexpr Offset kNoRule = -1;
  const auto is_as_confident = [&](Offset rule, Offset than) {
    return rule != kNoRule &&
           Wide{confidences.counts[rule]} * confidences.antecedent_counts[than] >=
               Wide{confidences.counts[than]} * confidences.antecedent_counts[rule];
  };
  struct Rules {
    Offset own = kNoRule;
    Offset best_below = kNoRule;  // includes the node's own rule
  };

  SubsetTrie trie(antecedents.size);
  std::vector<Rules> rules_at(trie.size());
  Buffer<std::uint8_t> redundant(antecedents.size);
  for (Offset rule = 0; rule < static_cast<Offset>(antecedents.size); ++rule) {
    bool is_beaten = false;
    trie.visit(consequents[rule], antecedents[rule], [&](SubsetTrie::Node node) {
      is_beaten |= is_as_confident(rules_at[node].own, rule);
      return !is_beaten && is_as_confident(rules_at[node].best_below, rule);
    });
    redundant[rule] = is_beaten;
    if (is_beaten) continue;
    const auto last = trie.insert(consequents[rule], antecedents[rule], [&](SubsetTrie::Node node) {
      rules_at.resize(trie.size());
      if (!is_as_confident(rules_at[node].best_below, rule)) rules_at[node].best_below = rule;
    });
    rules_at[last].own = rule;
  }
  return redundant;
}

}  // namespace basketry
