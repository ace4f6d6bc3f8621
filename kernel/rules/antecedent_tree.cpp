#include "rules/antecedent_tree.hpp"

#include <limits>
#include <numeric>

#include "lists/lists.hpp"

namespace basketry {
namespace {

ListsBuilder with_rarest_first(Lists antecedents, size_t item_count) {
  const Buffer<std::int64_t> uses = count_items(antecedents, item_count);
  std::vector<Item> item_of_rank(item_count), rank_of(item_count);
  std::iota(item_of_rank.begin(), item_of_rank.end(), 0);
  std::ranges::stable_sort(item_of_rank, {}, [&](Item item) { return uses[item]; });
  for (size_t rank = 0; rank < item_count; ++rank) rank_of[item_of_rank[rank]] = Item(rank);
  ListsBuilder paths = recode_as_sets(antecedents, rank_of, item_count);
  for (Item& rank : paths.values) rank = item_of_rank[rank];
  return paths;
}

}  // namespace

AntecedentTree::AntecedentTree(Lists antecedents, size_t item_count)
    : nodes_(1), items_(1), rules_(antecedents.size), top_node_of_(item_count, kRoot) {
  if (antecedents.size + antecedents.total_length() >= size_t{std::numeric_limits<Node>::max()})
    throw LimitError("there are too many rules");
  const ListsBuilder owned_paths = with_rarest_first(antecedents, item_count);
  const Lists paths = owned_paths.view();
  std::iota(rules_.begin(), rules_.end(), 0);

  // Until a node is split, its own rules are all those below it too.
  own_rules_.emplace_back(0, static_cast<Rule>(rules_.size()));
  std::vector<std::pair<Node, size_t>> unsplit{{kRoot, 0}};
  Buffer<Word> keys(rules_.size());  // a rule's next item, counted from 1, and the rule
  while (!unsplit.empty()) {
    const auto [node, depth] = unsplit.back();
    unsplit.pop_back();
    auto [at, end] = own_rules_[node];
    for (Rule place = at; place < end; ++place) {
      const std::span<const Item> path = paths[rules_[place]];
      keys[place] = Word(depth < path.size() ? path[depth] + 1 : 0) << 32 | Word(rules_[place]);
    }
    std::sort(keys.data() + at, keys.data() + end);
    const auto take_those_with = [&, end = end](Rule place, Word next) {
      for (; place < end && keys[place] >> 32 == next; ++place) rules_[place] = Rule(keys[place]);
      return place;
    };
    own_rules_[node].second = at = take_those_with(at, 0);
    nodes_[node].first_child = size();
    for (; at < end; at = own_rules_.back().second) {
      unsplit.emplace_back(size(), depth + 1);
      nodes_.emplace_back();
      items_.push_back(Item(keys[at] >> 32) - 1);
      own_rules_.emplace_back(at, take_those_with(at, keys[at] >> 32));
    }
    nodes_[node].end_of_children = size();
  }
  for (Node node = first_child(kRoot); node < end_of_children(kRoot); ++node) {
    top_node_of_[items_[node]] = node;
  }
}

void AntecedentTree::add_top_nodes(std::span<const Item> cart, std::vector<Node>& found) const {
  for (Item item : cart) {
    if (top_node_of_[item] != kRoot) found.push_back(top_node_of_[item]);
  }
}

void AntecedentTree::add_children(Node node, std::span<const Item> cart,
                                  const std::uint8_t* is_in_cart, std::vector<Node>& found) const {
  const Item* const items = items_.data();
  const Item *child = items + first_child(node), *const end = items + end_of_children(node);
  if (end - child <= tuning::kStepsInABinarySearch * std::ssize(cart)) {
    for (; child < end; ++child) {
      if (is_in_cart[*child]) found.push_back(static_cast<Node>(child - items));
    }
    return;
  }
  for (Item item : cart) {
    child = std::lower_bound(child, end, item);
    if (child < end && *child == item) found.push_back(static_cast<Node>(child - items));
  }
}

}  // namespace basketry
