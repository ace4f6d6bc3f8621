// The sparse representation, and the two things that can be projected from: the input, and the
// rows that hold one item.
#pragma once

#include "auto/node.hpp"

namespace basketry::BASKETRY_VARIANT {

using RowStart = std::uint32_t;
inline constexpr Item kEndOfRow = std::numeric_limits<Item>::max();

struct Rows {
  Item* cells;  // for each row: its weight, its items, and kEndOfRow
  size_t cell_count;
  RowStart* occurrences;  // for each tail item in turn, where its rows start in `cells`
  RowStart* first;        // where each item's occurrences start, and then where the last one's end
  const Item* items;
  const Count* counts;
  int tail;
  int width;
};

// A source calls visit(weight, each_item) for each of its rows.

struct RowsWithItem {
  const Rows& rows;
  int item;
  Item stop;  // items from here on are not read

  size_t size() const { return rows.first[item + 1] - rows.first[item]; }

  template <class Visit>
  void each_row(const Visit& visit) const {
    const RowStart* const end = rows.occurrences + rows.first[item + 1];
    const Item* const cells = rows.cells;
    const Item limit = stop;
    for (const RowStart* start = rows.occurrences + rows.first[item]; start < end; ++start) {
      if (end - start > 8) __builtin_prefetch(cells + start[8]);
      const Item* row = cells + *start;
      visit(row[0], [&](const auto& visit_item) {
        for (const Item* cell = row + 1; *cell < limit; ++cell) visit_item(*cell);
      });
    }
  }
};

struct InputRows {
  const Worker& worker;
  const AutoInput& input;

  size_t size() const {
    size_t rows = 0;
    for (const WeightedLists& baskets : input.baskets) rows += baskets.size;
    return rows;
  }

  template <class Visit>
  void each_row(const Visit& visit) const {
    for (const WeightedLists& baskets : input.baskets) {
      for (size_t row = 0; row < baskets.size; ++row) {
        worker.stop_if_asked();
        visit(baskets.weight(row), [&](const auto& visit_item) {
          for (Item item : baskets[row]) visit_item(item);
        });
      }
    }
  }
};

}  // namespace basketry::BASKETRY_VARIANT
