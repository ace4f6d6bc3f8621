// Scores carts against rules. A rule is known by its rank: rule 0 is the best.
#pragma once

#include "base/buffer.hpp"
#include "rules/trie.hpp"

namespace basketry {

struct Recommendations {
  ListsBuilder items;    // for each cart, best first
  Buffer<Offset> rules;  // the best rule behind each of those items
};

class Recommender {
 public:
  Recommender(Lists antecedents, Lists consequents, size_t item_count);

  size_t item_count() const { return item_count_; }

  // Up to `top` items for each cart, which is in rising order. Safe from several threads.
  Recommendations recommend(Lists carts, size_t top) const;

 private:
  struct Recommendation {
    Offset rule;
    Item item;
    auto operator<=>(const Recommendation&) const = default;
  };

  struct Entry {
    Offset best_below;
    std::vector<Recommendation> recommendations;  // best first
  };

  class TopItems;

  size_t item_count_;
  SubsetTrie trie_{1};
  std::vector<Entry> entries_{1};
};

}  // namespace basketry
