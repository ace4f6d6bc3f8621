// A stack allocator for depth-first searches, which frees memory a scope at a time. Blocks are kept
// until the arena is destroyed, so a search soon stops calling the system's allocator.
#pragma once

#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "base/buffer.hpp"

namespace basketry {

class Arena {
 public:
  // Frees everything that was taken from the arena during the scope's lifetime.
  class Scope {
   public:
    explicit Scope(Arena& arena)
        : arena_(arena), used_blocks_(arena.used_blocks_), top_(arena.top_), end_(arena.end_) {}
    Scope(const Scope&) = delete;
    ~Scope() {
      arena_.used_blocks_ = used_blocks_;
      arena_.top_ = top_;
      arena_.end_ = end_;
    }

   private:
    Arena& arena_;
    size_t used_blocks_;
    char* top_;
    char* end_;
  };

  // Returns uninitialised memory, padded by a cache line so that SIMD code may run over the end.
  template <class Value>
  Value* take(size_t size) {
    const size_t bytes = round_up(size * sizeof(Value), kCacheLine) + kCacheLine + kGuardBytes;
    if (bytes > static_cast<size_t>(end_ - top_)) open_block(bytes);
    guard(size * sizeof(Value) + kCacheLine, bytes);
    return reinterpret_cast<Value*>(std::exchange(top_, top_ + bytes));
  }

  template <class Value>
  Value* take_cleared(size_t size) {
    Value* values = take<Value>(size);
    std::fill_n(values, size, Value{});
    return values;
  }

 private:
  // The address sanitizer cannot see the bounds within a block unless it is told.
#ifdef __SANITIZE_ADDRESS__
  static constexpr size_t kGuardBytes = kCacheLine;
  void guard(size_t usable, size_t bytes) const {
    ASAN_POISON_MEMORY_REGION(top_, bytes);
    ASAN_UNPOISON_MEMORY_REGION(top_, usable);
  }
#else
  static constexpr size_t kGuardBytes = 0;
  void guard(size_t, size_t) const {}
#endif

  BASKETRY_NOINLINE void open_block(size_t bytes) {
    if (used_blocks_ == blocks_.size()) blocks_.emplace_back();
    Buffer<char>& block = blocks_[used_blocks_];
    if (block.size() < bytes) {
      const size_t usual = tuning::kArenaBlockBytes << std::min<size_t>(used_blocks_, 6);
      block = Buffer<char>();
      block.resize(std::max(bytes, usual));
    }
    ++used_blocks_;
    top_ = block.begin();
    end_ = block.end();
  }

  std::vector<Buffer<char>> blocks_;
  size_t used_blocks_ = 0;
  char* top_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace basketry
