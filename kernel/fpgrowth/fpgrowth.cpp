#include "fpgrowth/fpgrowth.hpp"

#include "tree/pattern_base.hpp"

namespace basketry {
namespace {

PrefixTree conditional_tree(Arena& arena, const PrefixTree& tree, Item item,
                            const PatternBase& base) {
  const Item* const places = places_in(arena, tree, base, item);
  // For each old item, where the path through its latest node has got to in the new tree.
  NodeNumber* const reached = arena.take<NodeNumber>(item + 1) + 1;
  reached[kNoItem] = kRoot;
  TreeBuilder builder(arena, base.ancestors.size(), tree.nodes_of(item).size());
  for (const Ancestor& ancestor : base.ancestors) {
    const Node& node = tree.nodes[ancestor.node];
    const NodeNumber parent = reached[tree.nodes[node.parent].item];
    const Item place = places[node.item];
    reached[node.item] = place == kNoItem ? parent : builder.add(parent, place, ancestor.count);
  }
  return builder.finish(arena, base.tail());
}

void grow(Worker& worker, const PrefixTree& tree, Item item, Count count, TargetFilter filter) {
  const Reporter::Branch extended(worker.reporter, tree.ranks[item]);
  if (filter.rules_out(worker, count)) return;
  const Arena::Scope scope(worker.arena);
  const PatternBase base = pattern_base(worker, tree, item, count);
  if (!filter.visit(worker, count, base.tail())) return;

  const int tail = static_cast<int>(base.size);
  if (worker.query.target == Target::kAll && (tail == 1 || worker.reporter.room() == 1)) {
    for (int place = 0; place < tail; ++place) {
      worker.reporter.report_with(base.ranks[place], base.counts[place]);
    }
    return;
  }
  const PrefixTree conditional = conditional_tree(worker.arena, tree, item, base);
  worker.for_each(tail, tail, [&](Worker& helper, Item next) {
    const Arena::Scope iteration(helper.arena);
    grow(helper, conditional, next, base.counts[next], filter.with(helper, base.ranks[next]));
  });
}

}  // namespace

void search_fpgrowth(Worker& worker, const TreeInput& input) {
  const PrefixTree tree = tree_of(worker.arena, input.baskets, worker.query.item_count(),
                                  [&] { worker.stop_if_asked(); });
  for_each_own_item(worker, input, tree,
                    [&](Worker& helper, Item item, Count count, TargetFilter filter) {
                      grow(helper, tree, item, count, filter);
                    });
}

}  // namespace basketry
