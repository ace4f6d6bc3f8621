// The second reading of a source: its frequent items, written in one of the representations.
#pragma once

#include "auto/columns.hpp"
#include "auto/survey.hpp"

namespace basketry::BASKETRY_VARIANT {

// For its lifetime, the worker's tallies map old item numbers to `value(new number)`, and to zero
// for items that were dropped.
class Renumbering {
 public:
  template <class Value>
  Renumbering(Worker& worker, const Survey& found, const Value& value)
      : tallies_(worker.tallies.data()), found_(found) {
    for (int item = 0; item < found.width; ++item) tallies_[found.old_numbers[item]] = value(item);
  }
  Renumbering(const Renumbering&) = delete;
  ~Renumbering() {
    for (int item = 0; item < found_.width; ++item) tallies_[found_.old_numbers[item]] = 0;
  }

  Word operator[](Item old_number) const { return tallies_[old_number]; }

 private:
  Word* const tallies_;
  const Survey& found_;
};

template <class Source>
MaskRows write_masks(Worker& worker, const Source& source, const Survey& found) {
  const Renumbering flag_of(worker, found, flag);
  const MaskRows rows = MaskRows::take(worker.arena, source.size());
  const Word tail_flags = first_flags(found.tail);
  size_t size = 0;
  source.each_row([&](Count weight, const auto& each_item) {
    Word mask = 0;
    each_item([&](Item item) { mask |= flag_of[item]; });
    rows.masks[size] = mask;
    rows.weights[size] = weight;
    size += (mask & tail_flags) != 0;
  });
  return {rows.masks, rows.weights, size};
}

template <class Source>
Columns write_columns(Worker& worker, const Source& source, const Survey& found) {
  Arena& arena = worker.arena;
  const size_t words = words_for(found.count);
  // Dropped items all write to a first bitmap that nobody reads.
  Word* const bitmaps = arena.take_cleared<Word>(words * (found.width + 1));
  const Renumbering start_of(worker, found, [&](int item) { return (item + 1) * words; });
  Count basket = 0;
  source.each_row([&](Count weight, const auto& each_item) {
    while (weight > 0) {
      const int run = std::min(weight, kWordBits - basket % kWordBits);
      const Word flags = first_flags(run) << basket % kWordBits;
      Word* const word = bitmaps + basket / kWordBits;
      each_item([&](Item item) { word[start_of[item]] |= flags; });
      basket += run;
      weight -= run;
    }
  });
  Column* columns = arena.take<Column>(found.width);
  for (int item = 0; item < found.width; ++item) {
    columns[item] = {bitmaps + (item + 1) * words, found.items[item], found.counts[item]};
  }
  return {columns, all_in_play(arena, found.count), words, found.tail, found.width};
}

template <class Source>
Rows write_rows(Worker& worker, const Source& source, const Survey& found) {
  Arena& arena = worker.arena;
  const size_t most_cells = found.entries + 2 * source.size();
  if (most_cells > std::numeric_limits<RowStart>::max()) {
    throw LimitError("one search cannot hold over 4 billion frequent entries; use more partitions");
  }
  Rows rows{arena.take<Item>(most_cells),
            0,
            nullptr,
            arena.take<RowStart>(found.tail + 2),
            found.items,
            found.counts,
            found.tail,
            found.width};
  // first[item + 1] runs through the item's occurrences, and so ends as the next item's start.
  RowStart* const next = rows.first + 1;
  rows.first[0] = next[0] = 0;
  std::partial_sum(found.row_counts, found.row_counts + found.tail, next + 1);
  RowStart* const occurrences = rows.occurrences = arena.take<RowStart>(next[found.tail]);

  const Renumbering number_from_one(worker, found, [](int item) { return item + 1; });
  Item* const cells = rows.cells;
  const int tail = found.tail;
  Item* row = cells;
  source.each_row([&](Count weight, const auto& each_item) {
    Item* cell = row + 1;
    each_item([&](Item item) {
      *cell = static_cast<Item>(number_from_one[item]) - 1;
      cell += number_from_one[item] != 0;
    });
    row[0] = weight;
    *cell = kEndOfRow;
    if (row[1] >= tail) return;
    const auto start = static_cast<RowStart>(row - cells);
    for (++row; *row < tail; ++row) occurrences[next[*row]++] = start;
    row = cell + 1;
  });
  rows.cell_count = row - cells;
  return rows;
}

}  // namespace basketry::BASKETRY_VARIANT
