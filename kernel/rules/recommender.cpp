#include "rules/recommender.hpp"

#include <limits>

namespace basketry {

// The best recommendations for one cart so far, with at most one for each item.
class Recommender::TopItems {
 public:
  TopItems(size_t item_count, size_t top) : top_(top), rule_of_(item_count, kUnseen) {}

  void start(std::span<const Item> cart) {
    for (Item item : cart) rule_of_[item] = kInCart;
  }

  bool may_take(Offset rule) const { return best_.size() < top_ || rule <= best_.back().rule; }

  void consider(Recommendation recommendation) {
    const Offset before = rule_of_[recommendation.item];
    if (before <= recommendation.rule) return;
    if (before != kUnseen)
      best_.erase(std::ranges::lower_bound(best_, Recommendation{before, recommendation.item}));
    best_.insert(std::ranges::lower_bound(best_, recommendation), recommendation);
    rule_of_[recommendation.item] = recommendation.rule;
    if (best_.size() > top_) {
      rule_of_[best_.back().item] = kUnseen;
      best_.pop_back();
    }
  }

  void finish(std::span<const Item> cart, Recommendations& into) {
    for (const auto [rule, item] : best_) {
      into.items.values.push_back(item);
      into.rules.push_back(rule);
      rule_of_[item] = kUnseen;
    }
    into.items.close_list();
    best_.clear();
    for (Item item : cart) rule_of_[item] = kUnseen;
  }

 private:
  static constexpr Offset kInCart = -1;
  static constexpr Offset kUnseen = std::numeric_limits<Offset>::max();

  size_t top_;
  std::vector<Offset> rule_of_;
  std::vector<Recommendation> best_;
};

Recommender::Recommender(Lists antecedents, Lists consequents, size_t item_count)
    : item_count_(item_count) {
  for (Offset rule = 0; rule < static_cast<Offset>(antecedents.size); ++rule) {
    const auto node = trie_.insert(
        0, antecedents[rule], [&](SubsetTrie::Node) { entries_.resize(trie_.size(), {rule, {}}); });
    for (Item item : consequents[rule]) entries_[node].recommendations.push_back({rule, item});
  }
}

Recommendations Recommender::recommend(Lists carts, size_t top) const {
  Recommendations found;
  TopItems top_items(item_count_, top);
  for (size_t cart = 0; cart < carts.size; ++cart) {
    top_items.start(carts[cart]);
    trie_.visit(0, carts[cart], [&](SubsetTrie::Node node) {
      if (!top_items.may_take(entries_[node].best_below)) return false;
      for (const Recommendation& recommendation : entries_[node].recommendations) {
        if (!top_items.may_take(recommendation.rule)) break;
        top_items.consider(recommendation);
      }
      return true;
    });
    top_items.finish(carts[cart], found);
  }
  return found;
}

}  // namespace basketry
