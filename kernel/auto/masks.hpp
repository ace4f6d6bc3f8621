// Projections of up to 64 items, for the targets `all` and `closed`. Each row is one word, and rows
// with the same tail items are merged, so the work follows the variety of the baskets rather than
// their number.
//
// A merged row keeps the excluded items that all its baskets share. That loses their counts, but
// still shows whether one of them is in every basket of an itemset, which is all `closed` asks.
#pragma once

#include "auto/table.hpp"

namespace basketry::BASKETRY_VARIANT {

struct Masks {
  MaskRows rows;
  const Item* items;
  int tail;
  int width;
  int stride;  // how many items to branch on before the rows are merged again
};

inline void explore(Worker& worker, const Masks& projection);

// Packs the `kept` items of each row, and merges rows that agree in the first `tail` of those. The
// hash table remembers only the latest row of each slot: a missed merge costs a little time, and
// the loop needs no branch.
inline MaskRows merge(Arena& arena, const MaskRows rows, Word kept, int tail) {
  const MaskRows merged = MaskRows::take(arena, rows.size);
  const Arena::Scope scope(arena);
  const int bits = std::min<int>(std::bit_width(rows.size) + 1, tuning::kMostMergeBits);
  auto* latest = arena.take_cleared<std::uint32_t>(flag(bits));
  const Packer packer(kept);
  const Word tail_flags = first_flags(tail);
  std::uint32_t size = 0;
  for (size_t row = 0; row < rows.size; ++row) {
    const Word mask = packer(rows.masks[row]);
    merged.masks[size] = mask;
    merged.weights[size] = 0;
    std::uint32_t& slot = latest[slot_of(mask & tail_flags, bits)];
    const std::uint32_t differs = ((merged.masks[slot] ^ mask) & tail_flags) != 0;
    slot ^= (slot ^ size) & -differs;
    const std::uint32_t place = slot;
    merged.masks[place] &= mask;
    merged.weights[place] += rows.weights[row];
    size += place == size;
  }
  return {merged.masks, merged.weights, size};
}

// Searches the rows cut down to their `kept` items, and branches on the first `tail` of those.
inline void explore_masks(Worker& worker, const MaskRows& rows, const Item* items, Word kept,
                          int tail) {
  const Arena::Scope scope(worker.arena);
  Item* kept_items = worker.arena.take<Item>(kWordBits);
  int width = 0;
  for (Word left = kept; left; left &= left - 1) kept_items[width++] = items[lowest_flag(left)];

  if (fits_table(worker, tail, rows.size)) return explore_table(worker, rows, kept, kept_items);
  const MaskRows merged = merge(worker.arena, rows, kept, tail);
  const bool saved_little = merged.size > rows.size - rows.size / tuning::kMergedOneIn;
  const int stride = std::max(tuning::kItemsPerMerge, saved_little ? tail / 2 : 0);
  explore(worker, Masks{merged, kept_items, tail, width, stride});
}

inline void branch(Worker& worker, const Masks& parent, int item) {
  const Arena::Scope scope(worker.arena);
  MaskRows rows = MaskRows::take(worker.arena, parent.rows.size);
  const auto [count, common] = select_rows(parent.rows, item, rows);
  if (keeps_excluded(worker) && common >> item > 1) return;

  const Reporter::Branch extended(worker.reporter, parent.items[item]);
  const Word before = first_flags(item);
  for (Word perfect = common & before; perfect; perfect &= perfect - 1) {
    worker.reporter.add_perfect(parent.items[lowest_flag(perfect)]);
  }
  worker.reporter.report(count);
  if (!(before & ~common)) return;

  const int width = keeps_excluded(worker) ? parent.width : item;
  Count* counts = worker.arena.take<Count>(kWordBits);
  const Word kept =
      count_items(rows, width, worker.query.min_count, counts) & first_flags(width) & ~common;
  const int tail = count_flags(kept & before);
  if (!worker.reporter.worth_extending(tail)) return;
  if (!only_leaves_below(worker, tail))
    return explore_masks(worker, rows, parent.items, kept, tail);
  for (Word left = kept; left; left &= left - 1) {
    worker.reporter.report_with(parent.items[lowest_flag(left)], counts[lowest_flag(left)]);
  }
}

// Branches on the last `stride` items. The first iteration searches all the other items, on rows
// that are merged again without the last ones.
inline void explore(Worker& worker, const Masks& projection) {
  const bool merges_again = projection.rows.size > tuning::kFewRows;
  const int rest = merges_again ? std::max(projection.tail - projection.stride, 0) : 0;
  const int branches = projection.tail - rest;
  worker.for_each(branches + (rest > 0), projection.tail, [&](Worker& helper, int iteration) {
    if (iteration > 0 || rest == 0)
      return branch(helper, projection, rest + iteration - (rest > 0));
    const Word kept = first_flags(keeps_excluded(helper) ? projection.width : rest);
    explore_masks(helper, projection.rows, projection.items, kept, rest);
  });
}

}  // namespace basketry::BASKETRY_VARIANT
