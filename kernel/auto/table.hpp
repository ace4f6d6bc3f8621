// Projections of a few items, for the target `all`. Each row's weight goes into the cell that its
// mask names, and summing over supersets then leaves every subset's count in its own cell: k·2^k
// additions, all in vectors, and no branches.
#pragma once

#include "auto/node.hpp"

namespace basketry::BASKETRY_VARIANT {

inline constexpr int kLaneItems = std::countr_zero(unsigned{kLanes});

inline bool fits_table(const Worker& worker, int items, size_t rows) {
  return !keeps_excluded(worker) && items <= tuning::kMostTableItems &&
         flag(items) <= tuning::kTableCellsPerRow * rows;
}

// Adds to each subset without item `kItem` the count of the same subset with it.
template <int kItem, int... kLane>
Counts sum_lanes(Counts cells, std::integer_sequence<int, kLane...>) {
  return cells +
         BASKETRY_SHUFFLE(cells, Counts{}, (kLane >> kItem & 1 ? kLanes : kLane | 1 << kItem)...);
}

template <int kItem = 0>
Counts sum_within_vector(Counts cells) {
  if constexpr (kItem == kLaneItems) {
    return cells;
  } else {
    return sum_within_vector<kItem + 1>(
        sum_lanes<kItem>(cells, std::make_integer_sequence<int, kLanes>()));
  }
}

inline void sum_supersets(Counts* vectors, size_t size) {
  if (size == 1) {
    vectors[0] = sum_within_vector(vectors[0]);
    return;
  }
  const size_t half = size / 2;
  if (size == 2) {
    vectors[1] = sum_within_vector(vectors[1]);
    vectors[0] = sum_within_vector(vectors[0]) + vectors[1];
    return;
  }
  sum_supersets(vectors, half);
  sum_supersets(vectors + half, half);
  for (size_t index = 0; index < half; ++index) vectors[index] += vectors[half + index];
}

inline void tally_table(Worker& worker, const Counts* vectors, size_t size, int items) {
  // By the number of items in a vector's index; a lane's own items are added at the end.
  Counts frequent[tuning::kMostTableItems + 1];
  const int lengths = count_flags(size - 1) + 1;
  std::fill_n(frequent, lengths, Counts{});
  for (size_t index = 0; index < size; ++index) {
    frequent[count_flags(index)] -= vectors[index] >= worker.query.min_count;
  }
  Count itemsets[tuning::kMostTableItems + 1] = {};
  for (int length = 0; length < lengths; ++length) {
    BASKETRY_UNROLL(16)
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      itemsets[length + std::popcount(lane)] += frequent[length][lane];
    }
  }
  for (int length = 1; length <= items; ++length) {
    worker.reporter.tally_extensions(length, itemsets[length]);
  }
}

inline void list_table(Worker& worker, const Count* cells, const Item* items, int tail) {
  for (int item = 0; item < tail; ++item) {
    const Count* with_item = cells + flag(item);
    if (*with_item < worker.query.min_count) continue;
    const Reporter::Branch extended(worker.reporter, items[item]);
    worker.reporter.report(*with_item);
    if (worker.reporter.worth_extending(item)) list_table(worker, with_item, items, item);
  }
}

// `kept` flags the table's items in the rows' masks, and `items` names them.
inline void explore_table(Worker& worker, const MaskRows& rows, Word kept, const Item* items) {
  const int tail = count_flags(kept);
  const size_t size = flag(std::max(tail - kLaneItems, 0));
  Count* cells = worker.arena.take_cleared<Count>(size * kLanes);
  const Packer packer(kept);
  for (size_t row = 0; row < rows.size; ++row) cells[packer(rows.masks[row])] += rows.weights[row];

  auto* vectors = reinterpret_cast<Counts*>(cells);
  sum_supersets(vectors, size);
  if (worker.query.listing) {
    list_table(worker, cells, items, tail);
  } else {
    tally_table(worker, vectors, size, tail);
  }
}

}  // namespace basketry::BASKETRY_VARIANT
