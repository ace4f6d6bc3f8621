// Where buffers get their memory.
// The system takes longer to provide a fresh page than a search takes to fill it. So a few large
// blocks are cached when they are freed, for the next batch, chunk or job.
#pragma once

#include "base/platform.hpp"

namespace basketry {

inline constexpr size_t kCacheLine = 64;

constexpr size_t round_up(size_t value, size_t step) {
  return (value + step - 1) / step * step;
}

// Returns uninitialised memory that is aligned to a cache line.
void* allocate(size_t bytes);

// Frees the result of `allocate(bytes)`. Null is allowed.
void deallocate(void* memory, size_t bytes) noexcept;

// Returns the cached blocks to the system, and also glibc's free memory between live blocks, which
// can double a process's size.
void release_freed_memory();

}  // namespace basketry
