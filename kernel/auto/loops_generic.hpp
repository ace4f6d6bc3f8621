// The loops over masks, without branches and in the compiler's own vector types, so that they serve
// AVX2, SSE2 and NEON alike. Arrays come from an arena, and may be overrun by one cache line.
#pragma once

#include "auto/bits.hpp"

namespace basketry::BASKETRY_VARIANT {

// Copies the rows that hold the item.
inline Selection select_rows(const MaskRows& rows, int item, MaskRows& out) {
  const MaskRows from = rows, to = out;  // copies, which no store can alias
  size_t size = 0;
  for (size_t row = 0; row < from.size; ++row) {
    to.masks[size] = from.masks[row];
    to.weights[size] = from.weights[row];
    size += from.masks[row] >> item & 1;
  }
  Selection selection{0, ~Word{0}};
  for (size_t row = 0; row < size; ++row) {
    selection.count += to.weights[row];
    selection.common &= to.masks[row];
  }
  out.size = size;
  return selection;
}

// For each value of kLanes flags, a vector with all ones in the flagged lanes.
struct LaneMasks {
  alignas(kCacheLine) Count lanes[1 << kLanes][kLanes];
};
inline constexpr LaneMasks kLaneMasks = [] {
  LaneMasks masks{};
  for (int flags = 0; flags < 1 << kLanes; ++flags) {
    for (int lane = 0; lane < kLanes; ++lane) masks.lanes[flags][lane] = -(flags >> lane & 1);
  }
  return masks;
}();

// Counts the first `width` items, and flags those that are frequent. `counts` has room for 64.
inline Word count_items(const MaskRows& rows, int width, Count min_count, Count* counts) {
  constexpr int kAtOnce = 16;
  for (int first = 0; first < width; first += kAtOnce) {
    Counts sums[kAtOnce / kLanes] = {};
    for (size_t row = 0; row < rows.size; ++row) {
      Word flags = rows.masks[row] >> first;
      for (Counts& sum : sums) {
        const Count* lanes = kLaneMasks.lanes[flags & first_flags(kLanes)];
        sum += *reinterpret_cast<const Counts*>(lanes) & rows.weights[row];
        flags >>= kLanes;
      }
    }
    std::memcpy(counts + first, sums, sizeof sums);
  }
  Word frequent = 0;
  for (int item = 0; item < width; ++item) frequent |= Word{counts[item] >= min_count} << item;
  return frequent;
}

}  // namespace basketry::BASKETRY_VARIANT
