#include "rules/recommender.hpp"

#include <limits>

namespace basketry {

// The best offers for one cart so far, with at most one for each item.
class Recommender::Shortlist {
 public:
  Shortlist(size_t item_count, size_t top) : top_(top), rule_of_(item_count, kUnseen) {}

  void start(std::span<const Item> cart) {
    for (Item item : cart) rule_of_[item] = kInCart;
  }

  bool may_take(Offset rule) const { return offers_.size() < top_ || rule <= offers_.back().rule; }

  void consider(Offer offer) {
    const Offset before = rule_of_[offer.item];
    if (before <= offer.rule) return;
    if (before != kUnseen)
      offers_.erase(std::ranges::lower_bound(offers_, Offer{before, offer.item}));
    offers_.insert(std::ranges::lower_bound(offers_, offer), offer);
    rule_of_[offer.item] = offer.rule;
    if (offers_.size() > top_) {
      rule_of_[offers_.back().item] = kUnseen;
      offers_.pop_back();
    }
  }

  void finish(std::span<const Item> cart, Offers& into) {
    for (const auto [rule, item] : offers_) {
      into.items.values.push_back(item);
      into.rules.push_back(rule);
      rule_of_[item] = kUnseen;
    }
    into.items.close_list();
    offers_.clear();
    for (Item item : cart) rule_of_[item] = kUnseen;
  }

 private:
  static constexpr Offset kInCart = -1;
  static constexpr Offset kUnseen = std::numeric_limits<Offset>::max();

  size_t top_;
  std::vector<Offset> rule_of_;
  std::vector<Offer> offers_;
};

Recommender::Recommender(Lists antecedents, Lists consequents, size_t item_count)
    : item_count_(item_count) {
  for (Offset rule = 0; rule < static_cast<Offset>(antecedents.size); ++rule) {
    const auto node = trie_.insert(
        0, antecedents[rule], [&](SubsetTrie::Node) { entries_.resize(trie_.size(), {rule, {}}); });
    for (Item item : consequents[rule]) entries_[node].offers.push_back({rule, item});
  }
}

Offers Recommender::recommend(Lists carts, size_t top) const {
  Offers found;
  Shortlist shortlist(item_count_, top);
  for (size_t cart = 0; cart < carts.size; ++cart) {
    shortlist.start(carts[cart]);
    trie_.visit(0, carts[cart], [&](SubsetTrie::Node node) {
      if (!shortlist.may_take(entries_[node].best_below)) return false;
      for (const Offer& offer : entries_[node].offers) {
        if (!shortlist.may_take(offer.rule)) break;
        shortlist.consider(offer);
      }
      return true;
    });
    shortlist.finish(carts[cart], found);
  }
  return found;
}

}  // namespace basketry
