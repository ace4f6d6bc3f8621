#include "nlist/nlist.hpp"

#include "nlist/codes.hpp"
#include "tree/pattern_base.hpp"

namespace basketry {
namespace {

// The items that extend an itemset, rising, each with the N-list of that extension.
struct Extensions {
  Item* ranks;
  NList* lists;
  size_t size;
};

class Miner {
 public:
  Miner(Worker& worker, const PrefixTree& tree, Shortcuts shortcuts)
      : tree_(tree),
        post_(post_order(worker.arena, tree)),
        abandon_below_(shortcuts.early_abandon ? worker.query.min_count : 0),
        sets_aside_(shortcuts.superset_equivalence || worker.query.target != Target::kAll) {}

  void mine_item(Worker& worker, Item item, Count count, TargetFilter filter) const {
    const Reporter::Branch extended(worker.reporter, item);
    if (filter.rules_out(worker, count)) return;
    const Arena::Scope scope(worker.arena);
    const PatternBase base = pattern_base(worker, tree_, item, sets_aside_ ? count : 0);
    if (filter.visit(worker, count, base.tail())) {
      mine_each(worker, pairs(worker.arena, item, base), filter);
    }
  }

 private:
  Extensions pairs(Arena& arena, Item item, const PatternBase& base) const {
    const Item* const places = places_in(arena, tree_, base, item);
    // Items that do not extend the itemset all go to a list that nobody reads.
    NList* const lists = arena.take_cleared<NList>(base.size + 1) + 1;
    const auto list_of = [&](NodeNumber node) { return &lists[places[tree_.nodes[node].item]]; };
    for (const Ancestor& ancestor : base.ancestors) ++list_of(ancestor.node)->size;
    Code* codes = arena.take<Code>(base.ancestors.size());
    for (NList& list : std::span(lists + kNoItem, base.size + 1)) {
      list.codes = std::exchange(codes, codes + list.size);
      list.size = 0;
    }
    for (const auto& [node, count] : base.ancestors) {
      NList& list = *list_of(node);
      list.codes[list.size++] = {node, post_[node], count};
      list.count += count;
    }
    return {base.ranks, lists, base.size};
  }

  void mine_each(Worker& worker, const Extensions& siblings, TargetFilter filter) const {
    const int tail = static_cast<int>(siblings.size);
    worker.for_each(tail, tail, [&](Worker& helper, int place) {
      const Arena::Scope scope(helper.arena);
      mine(helper, siblings, place, filter.with(helper, siblings.ranks[place]));
    });
  }

  void mine(Worker& worker, const Extensions& siblings, int place, TargetFilter filter) const {
    const Reporter::Branch extended(worker.reporter, siblings.ranks[place]);
    const Count count = siblings.lists[place].count;
    if (worker.query.target == Target::kAll && worker.reporter.room() == 0) {
      return worker.reporter.report(count);
    }
    if (filter.rules_out(worker, count)) return;
    const Extensions children = extend(worker, siblings, place);
    if (filter.visit(worker, count, {children.ranks, children.size})) {
      mine_each(worker, children, filter);
    }
  }

  // Merges one sibling's N-list with that of each sibling before it.
  Extensions extend(Worker& worker, const Extensions& siblings, int place) const {
    Arena& arena = worker.arena;
    const NList& own = siblings.lists[place];
    size_t most_codes = 0;
    for (const NList& other : std::span(siblings.lists, place)) {
      most_codes += std::min(other.size, own.size);
    }
    Code* codes = arena.take<Code>(most_codes);
    Extensions children{arena.take<Item>(place), arena.take<NList>(place), 0};
    for (int other = 0; other < place; ++other) {
      const NList merged = merge(siblings.lists[other], own, abandon_below_, codes);
      if (merged.count < worker.query.min_count) continue;
      if (merged.count == own.count && sets_aside_) {
        worker.reporter.add_perfect(siblings.ranks[other]);
        continue;
      }
      children.ranks[children.size] = siblings.ranks[other];
      children.lists[children.size++] = merged;
      codes += merged.size;
    }
    return children;
  }

  const PrefixTree& tree_;
  const NodeNumber* const post_;
  const Count abandon_below_;
  const bool sets_aside_;
};

}  // namespace

void search_nlist(Worker& worker, const TreeInput& input, Shortcuts shortcuts) {
  const PrefixTree tree = tree_of(worker.arena, input.baskets, worker.query.item_count(),
                                  [&] { worker.stop_if_asked(); });
  const Miner miner(worker, tree, shortcuts);
  for_each_own_item(worker, input, tree, std::bind_front(&Miner::mine_item, &miner));
}

}  // namespace basketry
