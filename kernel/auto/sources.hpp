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
      // Past the end, these are the rows of the next branch.
      const Item* later = cells + start[tuning::kBasketsFetchedAhead];
      fetch_ahead(later);
      fetch_ahead(later + kCacheLine / sizeof(Item));
      const Item* row = cells + *start;
      visit(row[0], [&](const auto& visit_item) {
        for (const Item* cell = row + 1; *cell < limit; ++cell) visit_item(*cell);
      });
    }
  }
};

// One of several equal parts of the input: a slice of each of its batches.
struct InputPart {
  const Worker& worker;
  const AutoInput& input;
  size_t part = 0;
  size_t parts = 1;

  size_t size() const {
    size_t rows = 0;
    for (const WeightedLists& baskets : input.baskets) rows += end(baskets) - begin(baskets);
    return rows;
  }

  template <class Visit>
  void each_row(const Visit& visit) const {
    for (const WeightedLists& baskets : input.baskets) {
      for (size_t row = begin(baskets), stop = end(baskets); row < stop; ++row) {
        worker.stop_if_asked();
        visit(baskets.weight(row), [&](const auto& visit_item) {
          for (Item item : baskets[row]) visit_item(item);
        });
      }
    }
  }

 private:
  size_t begin(Lists baskets) const { return baskets.size * part / parts; }
  size_t end(Lists baskets) const { return baskets.size * (part + 1) / parts; }
};

}  // namespace basketry::BASKETRY_VARIANT
