#include "tree/pattern_base.hpp"

namespace basketry {
namespace {

constexpr int kHalf = kWordBits / 2;

// Walks up from each of the item's nodes, the last first, and stops where the path joins that of
// the node before: an ancestor that is not after that node is above it too. The count carried so
// far waits in the low half of that ancestor's tally, since no path holds an item twice. The high
// halves sum up each item's count.
std::span<const Ancestor> climb(Worker& worker, const PrefixTree& tree, Item item, Item*& seen) {
  const std::span<const NodeNumber> own = tree.nodes_of(item);
  const Node* const nodes = tree.nodes.data();
  Word* const tallies = worker.tallies.data();
  const size_t most = std::min<size_t>(own.back(), own.size() * item);
  Ancestor* const end = worker.arena.take<Ancestor>(most) + most;
  Ancestor* first = end;
  for (size_t index = own.size(); index-- > 0;) {
    const NodeNumber before = index > 0 ? own[index - 1] : kRoot;
    Count carried = nodes[own[index]].count;
    NodeNumber node = nodes[own[index]].parent;
    for (; node > before; node = nodes[node].parent) {
      Word& tally = tallies[nodes[node].item];
      const Word total = tally >> kHalf;
      carried += static_cast<Count>(tally);
      tally = (total + carried) << kHalf;
      *seen = nodes[node].item;
      seen += total == 0;
      *--first = {node, carried};
    }
    if (node != kRoot) tallies[nodes[node].item] += carried;
  }
  return {first, end};
}

}  // namespace

Count count_of(const PrefixTree& tree, Item item) {
  Count count = 0;
  for (NodeNumber node : tree.nodes_of(item)) count += tree.nodes[node].count;
  return count;
}

PatternBase pattern_base(Worker& worker, const PrefixTree& tree, Item item, Count perfect) {
  Item* const items = worker.arena.take<Item>(item + 1);
  Item* seen_end = items;
  const std::span<const Ancestor> ancestors = climb(worker, tree, item, seen_end);

  Word* const tallies = worker.tallies.data();
  size_t size = 0;
  for (Item other : std::span(items, seen_end)) {
    const auto count = static_cast<Count>(tallies[other] >>= kHalf);
    if (count == perfect) worker.reporter.add_perfect(tree.ranks[other]);
    const bool kept = count >= worker.query.min_count && count != perfect;
    items[size] = other;
    size += kept;
    tallies[other] &= -Word{kept};
  }
  std::sort(items, items + size);

  const PatternBase base{ancestors, items, worker.arena.take<Item>(size),
                         worker.arena.take<Count>(size), size};
  for (size_t place = 0; place < size; ++place) {
    base.ranks[place] = tree.ranks[items[place]];
    base.counts[place] = static_cast<Count>(std::exchange(tallies[items[place]], 0));
  }
  return base;
}

const Item* places_in(Arena& arena, const PrefixTree& tree, const PatternBase& base, Item end) {
  Item* const places = arena.take<Item>(end);
  if (static_cast<size_t>(end) <= base.ancestors.size()) {
    std::fill_n(places, end, kNoItem);
  } else {
    for (const Ancestor& ancestor : base.ancestors)
      places[tree.nodes[ancestor.node].item] = kNoItem;
  }
  for (size_t place = 0; place < base.size; ++place) {
    places[base.items[place]] = static_cast<Item>(place);
  }
  return places;
}

}  // namespace basketry
