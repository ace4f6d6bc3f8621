#include "rules/redundancy.hpp"

#include "rules/trie.hpp"

namespace basketry {
namespace {

// The exact product of two counts, as its high and its low word.
std::pair<Word, Word> product(Word left, Word right) {
  constexpr Word kLow = 0xFFFFFFFF;
  if ((left | right) <= kLow) return {0, left * right};
  const Word first = (left >> 32) * (right & kLow) + ((left & kLow) * (right & kLow) >> 32);
  const Word second = (left & kLow) * (right >> 32) + (first & kLow);
  return {(left >> 32) * (right >> 32) + (first >> 32) + (second >> 32), left * right};
}

}  // namespace

// Only the rules that stay enter the trie: whatever a dropped rule would beat, so does the rule
// that beat it.
Buffer<std::uint8_t> find_redundant(Lists antecedents, std::span<const Item> consequents,
                                    Confidences confidences) {
  constexpr Offset kNoRule = -1;
  const auto is_as_confident = [&](Offset rule, Offset than) {
    return rule != kNoRule &&
           product(confidences.counts[rule], confidences.antecedent_counts[than]) >=
               product(confidences.counts[than], confidences.antecedent_counts[rule]);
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
