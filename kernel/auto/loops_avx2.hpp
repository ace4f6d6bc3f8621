// The loops that count flags, in AVX2. loops_portable.hpp says what each one does.
#pragma once

#include "auto/loops_generic.hpp"

namespace basketry::BASKETRY_VARIANT {

inline constexpr int kWordLanes = 4;

inline __m256i load(const void* address) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(address));
}

// Looks up each half of each byte in a table, and adds up the bytes of each word.
inline __m256i count_flags_of_each(__m256i words) {
  const __m256i table =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i half = _mm256_set1_epi8(0xF);
  const __m256i low = _mm256_shuffle_epi8(table, words & half);
  const __m256i high = _mm256_shuffle_epi8(table, _mm256_srli_epi16(words, 4) & half);
  return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

inline unsigned true_lanes(__m256i compared) {
  return _mm256_movemask_pd(_mm256_castsi256_pd(compared));
}

// For each set of lanes, the permutations that move them to the front.
struct Permutations {
  alignas(kCacheLine) std::int32_t of_words[1 << kWordLanes][2 * kWordLanes];
  alignas(kCacheLine) std::int32_t of_items[1 << kWordLanes][kWordLanes];
};
inline constexpr Permutations kToFront = [] {
  Permutations all{};
  for (int lanes = 0; lanes < 1 << kWordLanes; ++lanes) {
    for (int lane = 0, place = 0; lane < kWordLanes; ++lane) {
      if (!(lanes >> lane & 1)) continue;
      all.of_words[lanes][2 * place] = 2 * lane;
      all.of_words[lanes][2 * place + 1] = 2 * lane + 1;
      all.of_items[lanes][place++] = lane;
    }
  }
  return all;
}();

// Both return the number of lanes that they store.
inline int store_lanes(Word* out, __m256i words, unsigned lanes) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                      _mm256_permutevar8x32_epi32(words, load(kToFront.of_words[lanes])));
  return count_flags(lanes);
}

inline int store_lanes(Item* out, __m128i items, unsigned lanes) {
  const __m128i order = _mm_load_si128(reinterpret_cast<const __m128i*>(kToFront.of_items[lanes]));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out),
                   _mm_castps_si128(_mm_permutevar_ps(_mm_castsi128_ps(items), order)));
  return count_flags(lanes);
}

inline Count count_common(const Word* left, const Word* right, size_t words) {
  __m256i sum = _mm256_setzero_si256();
  size_t start = 0;
  for (; start + kWordLanes <= words; start += kWordLanes) {
    sum += count_flags_of_each(load(left + start) & load(right + start));
  }
  const __m256i last = _mm256_cmpgt_epi64(_mm256_set1_epi64x(static_cast<long long>(words - start)),
                                          _mm256_setr_epi64x(0, 1, 2, 3));
  sum += count_flags_of_each(load(left + start) & load(right + start) & last);
  return static_cast<Count>(sum[0] + sum[1] + sum[2] + sum[3]);
}

inline int intersect_words(ItemWords in, int size, Word baskets, Count min_count, ItemWords out,
                           Item* perfect, int& perfect_size) {
  const __m256i all = _mm256_set1_epi64x(static_cast<long long>(baskets));
  const __m256i too_few = _mm256_set1_epi64x(min_count - 1);
  int kept = 0, perfect_so_far = perfect_size, start = 0;
  do {  // a first turn for no items costs less than a mispredicted branch
    const __m256i both = load(in.words + start) & all;
    const __m128i items = _mm_loadu_si128(reinterpret_cast<const __m128i*>(in.items + start));
    const unsigned frequent =
        _bzhi_u32(true_lanes(_mm256_cmpgt_epi64(count_flags_of_each(both), too_few)),
                  std::min(size - start, kWordLanes));
    const unsigned whole = frequent & true_lanes(_mm256_cmpeq_epi64(both, all));
    store_lanes(out.words + kept, both, frequent ^ whole);
    kept += store_lanes(out.items + kept, items, frequent ^ whole);
    perfect_so_far += store_lanes(perfect + perfect_so_far, items, whole);
  } while ((start += kWordLanes) < size);
  perfect_size = perfect_so_far;
  return kept;
}

}  // namespace basketry::BASKETRY_VARIANT
