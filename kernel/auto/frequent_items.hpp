// The first pass over a source, which finds its frequent items and how dense they are.
#pragma once

#include "auto/sources.hpp"

namespace basketry::BASKETRY_VARIANT {

// The new projection's items, in their old order until they are ranked.
struct FrequentItems {
  Item* old_numbers;
  Item* items;
  Count* counts;
  RowStart* row_counts;
  int tail = 0;
  int width = 0;
  size_t entries = 0;  // the sum of `row_counts`
  Count count = 0;     // of the current itemset
};

// Adds `update_for_row(weight)` to the worker's tally of each item of each row. Lists the distinct
// items in `seen`, and returns their number.
template <class Update>
size_t tally(Worker& worker, const RowsWithItem& source, Item* seen, Update update_for_row) {
  Word* const tallies = worker.tallies.data();
  size_t size = 0;
  source.each_row([&](Count weight, const auto& each_item) {
    const Word addend = update_for_row(weight);
    each_item([&](Item item) {
      const Word before = tallies[item];
      tallies[item] = before + addend;
      seen[size] = item;
      size += before == 0;
    });
  });
  return size;
}

// In this pass, a tally's low half is the count, and its high half the number of rows.
inline Word tally_of_row(Count weight) {
  return flag(32) | weight;
}

inline RowStart rows_in(Word tallied) {
  return static_cast<RowStart>(tallied >> 32);
}

// Tallies the items without listing them, and returns the total weight. With many rows, scanning
// all the tallies afterwards costs less than keeping a list.
template <class Source>
Count tally_all(const Source& source, Word* tallies) {
  Count count = 0;
  source.each_row([&](Count weight, const auto& each_item) {
    count += weight;
    each_item([&, addend = tally_of_row(weight)](Item item) { tallies[item] += addend; });
  });
  return count;
}

// Returns the frequent items among those `seen`, and clears their tallies. Items are below `width`.
inline FrequentItems keep_frequent(Worker& worker, std::span<Item> seen, int width,
                                   const Item* items, Count count) {
  Arena& arena = worker.arena;
  Word* const tallies = worker.tallies.data();
  FrequentItems found{seen.data(), nullptr, nullptr, nullptr};
  found.count = count;
  for (size_t index = 0; index < seen.size(); ++index) {
    const Item item = found.old_numbers[index];
    const bool frequent = static_cast<Count>(tallies[item]) >= worker.query.min_count;
    found.old_numbers[found.width] = item;
    found.width += frequent;
    tallies[item] &= -Word{frequent};
  }
  if (width <= 32 * found.width) {  // scanning the tallies is then faster than sorting
    for (int item = 0, size = 0; size < found.width; ++item) {
      found.old_numbers[size] = item;
      size += tallies[item] != 0;
    }
  } else {
    std::sort(found.old_numbers, found.old_numbers + found.width);
  }

  found.items = arena.take<Item>(found.width);
  found.counts = arena.take<Count>(found.width);
  found.row_counts = arena.take<RowStart>(found.width);
  for (int index = 0; index < found.width; ++index) {
    const Word tallied = std::exchange(tallies[found.old_numbers[index]], 0);
    found.items[index] = items[found.old_numbers[index]];
    found.counts[index] = static_cast<Count>(tallied);
    found.row_counts[index] = rows_in(tallied);
  }
  return found;
}

inline FrequentItems find_frequent_items(Worker& worker, const RowsWithItem& source) {
  Item* const seen = worker.arena.take<Item>(source.stop + 1);
  size_t size = source.stop;
  if (size <= tuning::kItemsScannedPerRow * source.size()) {
    std::iota(seen, seen + size, 0);
    tally_all(source, worker.tallies.data());
  } else {
    size = tally(worker, source, seen, tally_of_row);
  }
  return keep_frequent(worker, {seen, size}, source.stop, source.rows.items,
                       source.rows.counts[source.item]);
}

// Moves the perfect items to the reporter. Items numbered from `own` on are not in the tail.
// Returns false if an excluded item is perfect, since then nothing from here down is closed.
inline bool set_perfect_aside(Worker& worker, FrequentItems& found, int own) {
  const int frequent = std::exchange(found.width, 0);
  for (int index = 0; index < frequent; ++index) {
    const Item old_number = found.old_numbers[index];
    if (found.counts[index] == found.count) {
      if (old_number > own) return false;
      if (old_number < own) worker.reporter.add_perfect(found.items[index]);
      continue;
    }
    found.old_numbers[found.width] = old_number;
    found.items[found.width] = found.items[index];
    found.counts[found.width] = found.counts[index];
    found.entries += found.row_counts[found.width] = found.row_counts[index];
    found.tail += old_number < own;
    ++found.width;
  }
  return true;
}

// Puts the tail roughly in order of falling count, so that the branches with many rows have few
// items left. It is a bucket sort on the leading bits of the counts as floats, which keeps ties in
// their old order and is much faster than comparing them.
inline void rank_tail(Arena& arena, FrequentItems& found) {
  const auto bucket_of = [](Count count) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(count)) >> tuning::kIgnoredCountBits;
  };
  const Arena::Scope scope(arena);
  const size_t top = bucket_of(found.count), buckets = top - bucket_of(1) + 1;
  int* const next = arena.take_cleared<int>(buckets + 1);
  for (int item = 0; item < found.tail; ++item) ++next[top - bucket_of(found.counts[item]) + 1];
  std::partial_sum(next, next + buckets, next);
  int* const places = arena.take<int>(found.tail);
  for (int item = 0; item < found.tail; ++item) {
    places[item] = next[top - bucket_of(found.counts[item])]++;
  }
  const auto reorder = [&]<class Value>(Value* values) {
    Value* const before = arena.take<Value>(found.tail);
    std::copy_n(values, found.tail, before);
    for (int item = 0; item < found.tail; ++item) values[places[item]] = before[item];
  };
  reorder(found.old_numbers);
  reorder(found.items);
  reorder(found.counts);
  reorder(found.row_counts);
}

}  // namespace basketry::BASKETRY_VARIANT
