// What every representation does once it has counted a node of the search.
#pragma once

#if BASKETRY_VECTOR_BITS == 512
#include "auto/loops_avx512.hpp"
#elif BASKETRY_VECTOR_BITS == 256
#include "auto/loops_avx2.hpp"
#else
#include "auto/loops_portable.hpp"
#endif

namespace basketry::BASKETRY_VARIANT {

inline bool keeps_excluded(const Worker& worker) {
  return worker.query.target != Target::kAll;
}

inline bool wants_maximal(const Worker& worker) {
  return worker.query.target == Target::kMaximal;
}

// Reports the current itemset if the target wants it, and says whether to search below it. The
// caller has added its perfect items, and has seen that no excluded item is perfect.
inline bool visit(Worker& worker, Count count, int tail, int width) {
  if (width == 0 || !wants_maximal(worker)) worker.reporter.report(count);
  return worker.reporter.worth_extending(tail);
}

// Whether the counts of the tail items are all that is needed below the current itemset.
inline bool only_leaves_below(const Worker& worker, int tail) {
  return !keeps_excluded(worker) && (tail == 1 || worker.reporter.room() == 1);
}

}  // namespace basketry::BASKETRY_VARIANT
