// Projections of up to 64 baskets. Each item is one word of the baskets that hold it, so a node of
// the search is one AND and one population count for each item.
#pragma once

#include "auto/twins.hpp"

namespace basketry::BASKETRY_VARIANT {

struct Words : ItemWords {
  int tail = 0;
  int width = 0;

  static Words take(Arena& arena, int width) {
    return {{arena.take<Word>(width), arena.take<Item>(width)}};
  }
  ItemWords from(int item) const { return {words + item, items + item}; }
};

inline void explore(Worker& worker, const Words& projection);

// Cuts the tail and excluded items down to the current itemset's baskets, visits that itemset, and
// searches below it.
inline void project(Worker& worker, ItemWords tail, int tail_size, ItemWords excluded,
                    int excluded_size, Word baskets) {
  const Arena::Scope scope(worker.arena);
  const Count min_count = worker.query.min_count;
  Reporter& reporter = worker.reporter;
  Words child = Words::take(worker.arena, tail_size + excluded_size);

  int perfect = 0;
  child.width = child.tail =
      intersect_words(tail, tail_size, baskets, min_count, child, reporter.perfect_end(), perfect);
  reporter.added_perfect(perfect);
  if (keeps_excluded(worker)) {
    int perfect_excluded = 0;
    child.width +=
        intersect_words(excluded, excluded_size, baskets, min_count, child.from(child.tail),
                        reporter.perfect_end(), perfect_excluded);
    if (perfect_excluded > 0) return;
  }
  if (visit(worker, count_flags(baskets), child.tail, child.width)) explore(worker, child);
}

// While the first items are frequent together, no branch but the last of them can be maximal.
// Returns the first branch to take; if the whole tail is frequent, none is left.
inline int look_ahead(Worker& worker, const Words& projection) {
  const auto frequent = [&](Word baskets) {
    return count_flags(baskets) >= worker.query.min_count;
  };
  Word baskets = projection.words[0];
  for (int item = 1; item < projection.tail; ++item) {
    baskets &= projection.words[item];
    if (!frequent(baskets)) return item - 1;
  }
  for (int item = projection.tail; item < projection.width; ++item) {
    if (frequent(baskets & projection.words[item])) return projection.tail;
  }
  const Reporter::Branch extended(worker.reporter, projection.items[0]);
  for (int item = 1; item < projection.tail; ++item) {
    worker.reporter.add_perfect(projection.items[item]);
  }
  worker.reporter.report(count_flags(baskets));
  return projection.tail;
}

inline void explore(Worker& worker, const Words& projection) {
  if (only_leaves_below(worker, projection.tail)) {
    for (int item = 0; item < projection.tail; ++item) {
      worker.reporter.report_with(projection.items[item], count_flags(projection.words[item]));
    }
    return;
  }
  const int first = wants_maximal(worker) ? look_ahead(worker, projection) : 0;
  const auto word_of = [&](int item) { return projection.words[item]; };
  const Twins twins(worker, projection.tail, word_of,
                    [&](int item, int other) { return word_of(item) == word_of(other); });
  worker.for_each(projection.tail - first, projection.tail, [&](Worker& helper, int iteration) {
    const int item = first + iteration;
    if (twins.has_later(item)) return;
    const Reporter::Branch extended(helper.reporter, projection.items[item]);
    project(helper, projection, item, projection.from(item + 1), projection.width - item - 1,
            projection.words[item]);
  });
}

}  // namespace basketry::BASKETRY_VARIANT
