#include "base/memory.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/tuning.hpp"

namespace basketry {
namespace {

// Blocks whose size is a power of two. There is no lock, which a fork could leave held.
class Spares {
 public:
  static bool are_kept([[maybe_unused]] size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
    return false;  // they would hide overruns, and uses after a free
#else
    return bytes > tuning::kSmallestSpareBytes / 2 && bytes <= tuning::kLargestSpareBytes;
#endif
  }

  void* take(size_t size) {
    for (std::atomic<void*>& place : places_of(size)) {
      if (void* block = place ? place.exchange(nullptr) : nullptr) {
        bytes_ -= size;
        return block;
      }
    }
    return nullptr;
  }

  bool keep(void* block, size_t size) {
    if ((bytes_ += size) <= tuning::kMostSpareBytes) {
      for (std::atomic<void*>& place : places_of(size)) {
        void* empty = nullptr;
        if (place.compare_exchange_strong(empty, block)) return true;
      }
    }
    bytes_ -= size;
    return false;
  }

  void free_all() {
    for (size_t size = tuning::kSmallestSpareBytes; size <= tuning::kLargestSpareBytes; size *= 2) {
      while (void* block = take(size)) std::free(block);
    }
  }

 private:
  using Places = std::atomic<void*>[64];

  Places& places_of(size_t size) { return places_[std::countr_zero(size)]; }

  Places places_[std::bit_width(tuning::kLargestSpareBytes)];
  std::atomic<size_t> bytes_;
};

Spares spares;

// A huge page is resident as a whole, so only those that will be filled are asked for.
void* allocate_fresh(size_t bytes, size_t used) {
  const size_t huge_bytes = used - used % tuning::kHugePageBytes;
  const size_t alignment = huge_bytes ? tuning::kHugePageBytes : kCacheLine;
  void* memory = std::aligned_alloc(alignment, round_up(std::max<size_t>(bytes, 1), alignment));
  if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (huge_bytes) madvise(memory, huge_bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace

void* allocate(size_t bytes) {
  if (!Spares::are_kept(bytes)) return allocate_fresh(bytes, bytes);
  void* const spare = spares.take(std::bit_ceil(bytes));
  return spare ? spare : allocate_fresh(std::bit_ceil(bytes), bytes);
}

void give_back(void* memory, size_t bytes) noexcept {
  if (!Spares::are_kept(bytes) || !spares.keep(memory, std::bit_ceil(bytes))) std::free(memory);
}

void release_freed_memory() {
  spares.free_all();
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace basketry
