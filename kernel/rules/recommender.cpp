#include "rules/recommender.hpp"

#include <limits>

namespace basketry {

// Scores one cart after another.
class Recommender::Cart {
 public:
  Cart(const Recommender& recommender, size_t top) : of_(recommender), top_(top) {
    if (slots_.size() < of_.item_count()) slots_.resize(of_.item_count());
  }

  // The result lasts until the next call.
  std::span<const Offer> offers_for(std::span<const Item> cart) {
    ++number_;
    best_.clear();
    for (Item item : cart) slots_[item] = {number_, {kInCart, 0, -1, item}, 0};
    of_.adds_up_ ? add_up(cart) : take_greatest(cart);
    return best_;
  }

 private:
  static constexpr double kInCart = std::numeric_limits<double>::infinity();

  // What is known of an item. It counts only for the cart with its number.
  struct Slot {
    Word cart;
    Offer best;
    double sum;
  };

  // Kept by each thread, so that one cart takes no time in proportion to the catalogue.
  struct Scratch {
    std::vector<Slot> slots;
    Word number = 0;
  };
  static Scratch& scratch() {
    thread_local Scratch own;
    return own;
  }

  auto order() const {
    return [this](const Offer& one, const Offer& other) { return of_.is_better(one, other); };
  }

  bool may_take(double score) const { return best_.size() < top_ || score >= best_.back().score; }

  void take_greatest(std::span<const Item> cart) {
    add_best_sellers();
    of_.trie_.visit(0, cart, [&](SubsetTrie::Node node) {
      if (!may_take(of_.nodes_[node].best_below)) return false;
      for (const Offer& offer : of_.offers_at(node)) {
        if (best_.size() == top_ && !of_.is_better(offer, best_.back())) break;
        take(offer);
      }
      return true;
    });
  }

  void take(const Offer& offer) {
    Slot& slot = slots_[offer.item];
    if (slot.cart == number_) {
      if (!of_.is_better(offer, slot.best)) return;
      const auto before = std::ranges::lower_bound(best_, slot.best, order());
      if (before != best_.end()) best_.erase(before);
    }
    slot = {number_, offer, 0};
    best_.insert(std::ranges::lower_bound(best_, offer, order()), offer);
    if (best_.size() > top_) best_.pop_back();
  }

  void add_up(std::span<const Item> cart) {
    found_.clear();
    of_.trie_.visit(0, cart, [&](SubsetTrie::Node node) {
      for (const Offer& offer : of_.offers_at(node)) {
        Slot& slot = slots_[offer.item];
        if (slot.cart != number_) {
          slot = {number_, offer, of_.best_sellers_.scores[offer.item]};
          found_.push_back(offer.item);
        } else if (of_.is_better(offer, slot.best)) {
          slot.best = offer;
        }
        slot.sum += offer.score;
      }
      return true;
    });
    add_best_sellers();
    for (Item item : found_) {
      Offer offer = slots_[item].best;
      offer.score = slots_[item].sum;
      slots_[item].cart = 0;
      if (may_take(offer.score)) take(offer);
    }
  }

  // Starts the list with the first of them that have no slot yet.
  void add_best_sellers() {
    const auto& [items, scores] = of_.best_sellers_;
    for (size_t place = 0; place < items.size() && best_.size() < top_; ++place) {
      const Item item = items[place];
      if (slots_[item].cart == number_) continue;
      best_.push_back({scores[item], -1 - static_cast<std::int64_t>(place), -1, item});
      slots_[item] = {number_, best_.back(), 0};
    }
  }

  const Recommender& of_;
  size_t top_;
  std::vector<Slot>& slots_ = scratch().slots;
  Word& number_ = scratch().number;
  std::vector<Offer> best_;  // best first, with at most one for each item
  std::vector<Item> found_;
};

Recommender::Recommender(ScoredRules rules, BestSellers best_sellers, bool adds_up)
    : rules_(rules), best_sellers_(best_sellers), adds_up_(adds_up), nodes_(2) {
  const size_t size = rules.antecedents.size;
  if (size > size_t{std::numeric_limits<std::int32_t>::max()})
    throw LimitError("there are too many rules");
  // `first_offer` holds a node's number of offers, then their end, and at last their start.
  Buffer<SubsetTrie::Node> node_of(size);
  for (size_t rule = 0; rule < size; ++rule) {
    node_of[rule] = trie_.insert(0, rules.antecedents[rule], [&](SubsetTrie::Node node) {
      if (nodes_.size() <= trie_.size()) nodes_.emplace_back();
      nodes_[node].best_below = std::max(nodes_[node].best_below, rules.scores[rule]);
    });
    nodes_[node_of[rule]].first_offer += rules.consequents[rule].size();
  }
  size_t end = 0;
  for (Node& node : nodes_) node.first_offer = end += node.first_offer;
  offers_.resize(end);
  for (size_t rule = size; rule-- > 0;) {
    for (Item item : rules.consequents[rule]) {
      offers_[--nodes_[node_of[rule]].first_offer] = {rules.scores[rule], rules.counts[rule],
                                                      static_cast<std::int32_t>(rule), item};
    }
  }
  for (size_t node = 0; node < trie_.size(); ++node) {
    std::sort(offers_.data() + nodes_[node].first_offer,
              offers_.data() + nodes_[node + 1].first_offer,
              [this](const Offer& one, const Offer& other) { return is_better(one, other); });
  }
}

bool Recommender::is_better(const Offer& one, const Offer& other) const {
  if (one.score != other.score) return one.score > other.score;
  return one.count != other.count ? one.count > other.count : wins_tie(one, other);
}

bool Recommender::wins_tie(const Offer& one, const Offer& other) const {
  if (one.rule == other.rule) return one.item < other.item;
  const auto left = rules_.antecedents[one.rule], right = rules_.consequents[one.rule];
  const auto other_left = rules_.antecedents[other.rule];
  const auto other_right = rules_.consequents[other.rule];
  const std::pair lengths(left.size() + right.size(), right.size());
  const std::pair other_lengths(other_left.size() + other_right.size(), other_right.size());
  if (lengths != other_lengths) return lengths < other_lengths;
  if (!std::ranges::equal(right, other_right))
    return std::ranges::lexicographical_compare(right, other_right);
  if (!std::ranges::equal(left, other_left))
    return std::ranges::lexicographical_compare(left, other_left);
  return one.item < other.item;
}

Offers Recommender::recommend(Lists carts, size_t top) const {
  Offers offers;
  Cart cart(*this, top);
  for (size_t at = 0; at < carts.size; ++at) {
    for (const Offer& offer : cart.offers_for(carts[at])) {
      offers.items.values.push_back(offer.item);
      offers.rules.push_back(offer.rule);
      offers.scores.push_back(offer.score);
    }
    offers.items.close_list();
  }
  return offers;
}

Buffer<std::uint8_t> Recommender::hide_each(Lists baskets, size_t top) const {
  Buffer<std::uint8_t> outcomes;
  Cart cart(*this, top);
  std::vector<Item> rest;
  for (size_t at = 0; at < baskets.size; ++at) {
    const std::span<const Item> basket = baskets[at];
    if (basket.empty()) continue;
    rest.assign(basket.begin() + 1, basket.end());
    for (size_t hidden = 0; hidden < basket.size(); ++hidden) {
      if (hidden > 0) rest[hidden - 1] = basket[hidden - 1];
      std::uint8_t outcome = 0;
      for (const Offer& offer : cart.offers_for(rest))
        outcome |= (offer.item == basket[hidden] ? kHit : 0) | (offer.rule >= 0 ? kByRule : 0);
      outcomes.push_back(outcome);
    }
  }
  return outcomes;
}

}  // namespace basketry
