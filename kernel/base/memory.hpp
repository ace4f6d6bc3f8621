// Where buffers get their memory.
//
// The system takes longer to hand out a fresh page than a search takes to fill it. So a few large
// blocks are kept when they are given back, for the next batch, chunk or job.
#pragma once

#include "base/types.hpp"

namespace basketry {

inline constexpr size_t kCacheLine = 64;

constexpr size_t round_up(size_t value, size_t step) {
  return (value + step - 1) / step * step;
}

// Aligned to a cache line, and not cleared.
void* allocate(size_t bytes);

// Takes what `allocate` gave for that many bytes, or null.
void give_back(void* memory, size_t bytes) noexcept;

// Returns to the system the blocks that were kept, and what glibc keeps between live blocks, which
// can double a process's size.
void release_freed_memory();

}  // namespace basketry
