// The loops that count flags, without branches, for any processor.
#pragma once

#include "auto/loops_generic.hpp"

namespace basketry::BASKETRY_VARIANT {

// The number of flags that are set in both bitmaps.
inline Count count_common(const Word* left, const Word* right, size_t words) {
  Count count = 0;
  size_t word = 0;
#ifdef BASKETRY_NEON
  uint32x4_t sums = vdupq_n_u32(0);
  for (; word + 2 <= words; word += 2) {
    const uint64x2_t both = vandq_u64(vld1q_u64(left + word), vld1q_u64(right + word));
    sums = vpadalq_u16(sums, vpaddlq_u8(vcntq_u8(vreinterpretq_u8_u64(both))));
  }
  count = static_cast<Count>(vaddvq_u32(sums));
#endif
  BASKETRY_UNROLL(4)
  for (; word < words; ++word) count += count_flags(left[word] & right[word]);
  return count;
}

// Cuts each item's word down to `baskets`. Items that are in all of them are added to `perfect`,
// and the other frequent ones go to `out`; their number is returned.
inline int intersect_words(ItemWords in, int size, Word baskets, Count min_count, ItemWords out,
                           Item* perfect, int& perfect_size) {
  int kept = 0;
  int whole = perfect_size;
  for (int index = 0; index < size; ++index) {
    const Word both = in.words[index] & baskets;
    out.words[kept] = both;
    out.items[kept] = perfect[whole] = in.items[index];
    kept += (count_flags(both) >= min_count) & (both != baskets);
    whole += both == baskets;
  }
  perfect_size = whole;
  return kept;
}

}  // namespace basketry::BASKETRY_VARIANT
