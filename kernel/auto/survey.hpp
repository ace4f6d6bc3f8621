// The first reading of a source: which items are frequent in it, and how dense they are.
#pragma once

#include "auto/sources.hpp"

namespace basketry::BASKETRY_VARIANT {

// The new projection's items, in their old order.
struct Survey {
  Item* old_numbers;
  Item* items;
  Count* counts;
  RowStart* row_counts;
  int tail = 0;
  int width = 0;
  size_t entries = 0;  // the sum of `row_counts`
  Count count = 0;     // of the current itemset
};

// Leaves a tally for each item, and lists the items that have one.
template <class Source, class Update>
int tally(Worker& worker, const Source& source, Item* seen, const Update& update_for_row) {
  Word* const tallies = worker.tallies.data();
  int size = 0;
  source.each_row([&](Count weight, const auto& each_item) {
    const Word addend = update_for_row(weight);
    each_item([&](Item item) {
      seen[size] = item;
      size += tallies[item] == 0;
      tallies[item] += addend;
    });
  });
  return size;
}

// Counts the source's items. A tally's low half is the count, and its high half the rows.
template <class Source>
Survey survey(Worker& worker, const Source& source, int width, const Item* items) {
  Arena& arena = worker.arena;
  Word* const tallies = worker.tallies.data();
  Survey found{arena.take<Item>(width + 1), nullptr, nullptr, nullptr};
  const int seen = tally(worker, source, found.old_numbers, [&](Count weight) {
    found.count += weight;
    return flag(32) | weight;
  });
  for (int index = 0; index < seen; ++index) {
    const Item item = found.old_numbers[index];
    const bool frequent = static_cast<Count>(tallies[item]) >= worker.query.min_count;
    found.old_numbers[found.width] = item;
    found.width += frequent;
    tallies[item] &= -Word{frequent};
  }
  if (width <= 32 * found.width) {  // then reading them off in order beats sorting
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
    found.row_counts[index] = static_cast<RowStart>(tallied >> 32);
  }
  return found;
}

// Sets the perfect items aside. Items numbered from `own` on are not in the tail. Returns false if
// a passed item is perfect, since then nothing from here down is closed.
inline bool set_perfect_aside(Worker& worker, Survey& found, int own) {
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

}  // namespace basketry::BASKETRY_VARIANT
