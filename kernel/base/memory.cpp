#include "base/memory.hpp"

#include <atomic>
#include <bit>

#include "base/tuning.hpp"

namespace basketry {
namespace {

// Keeps freed blocks, whose sizes are powers of two, for reuse. It has no lock, since a fork could
// leave one held.
class BlockCache {
 public:
  static bool is_cached_size([[maybe_unused]] size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
    return false;  // cached blocks would hide overruns and uses after a free
#else
    return bytes > tuning::kSmallestCachedBytes / 2 && bytes <= tuning::kLargestCachedBytes;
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
    if ((bytes_ += size) <= tuning::kMostCachedBytes) {
      for (std::atomic<void*>& place : places_of(size)) {
        void* empty = nullptr;
        if (place.compare_exchange_strong(empty, block)) return true;
      }
    }
    bytes_ -= size;
    return false;
  }

  void free_all() {
    for (size_t size = tuning::kSmallestCachedBytes; size <= tuning::kLargestCachedBytes;
         size *= 2) {
      while (void* block = take(size)) free_fresh(block);
    }
  }

 private:
  using Places = std::atomic<void*>[64];

  Places& places_of(size_t size) { return places_[std::countr_zero(size)]; }

  Places places_[std::bit_width(tuning::kLargestCachedBytes)];
  std::atomic<size_t> bytes_;
};

BlockCache block_cache;

}  // namespace

void* allocate(size_t bytes) {
  if (!BlockCache::is_cached_size(bytes)) return allocate_fresh(bytes, bytes);
  void* const cached = block_cache.take(std::bit_ceil(bytes));
  return cached ? cached : allocate_fresh(std::bit_ceil(bytes), bytes);
}

void deallocate(void* memory, size_t bytes) noexcept {
  if (!BlockCache::is_cached_size(bytes) || !block_cache.keep(memory, std::bit_ceil(bytes)))
    free_fresh(memory);
}

void release_freed_memory() {
  block_cache.free_all();
  trim_heap();
}

}  // namespace basketry
