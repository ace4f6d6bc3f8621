// A growable array that does not clear its memory and can hand it over, so that NumPy and Arrow
// wrap a result without a copy.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/tuning.hpp"
#include "base/types.hpp"

namespace basketry {

inline constexpr size_t kCacheLine = 64;

constexpr size_t round_up(size_t value, size_t step) {
  return (value + step - 1) / step * step;
}

// Aligned memory, to be given back with std::free.
inline void* allocate(size_t bytes) {
  const bool huge = bytes >= tuning::kHugePageBytes;
  const size_t alignment = huge ? tuning::kHugePageBytes : kCacheLine;
  bytes = round_up(std::max<size_t>(bytes, 1), alignment);
  void* memory = std::aligned_alloc(alignment, bytes);
  if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

// glibc keeps freed memory that lies between live blocks, which can double a process's size.
inline void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

template <class Value>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) { resize(size); }
  Buffer(size_t size, Value fill) : Buffer(size) { std::fill_n(data(), size, fill); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  Value* data() { return data_; }
  const Value* data() const { return data_; }
  Value* begin() { return data_; }
  Value* end() { return data_ + size_; }
  Value& operator[](size_t index) { return data_[index]; }
  const Value& operator[](size_t index) const { return data_[index]; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }

  void reserve(size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  void push_back(Value value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }
  void append(std::span<const Value> values) {
    reserve(size_ + values.size());
    std::copy(values.begin(), values.end(), end());
    size_ += values.size();
  }

  // For a buffer that will be kept: unused room may be resident, and nobody counts it.
  void trim() {
    if (size_ >= capacity_ / 2) return;
    Buffer exact;
    exact.append({data_, size_});
    swap(exact);
  }

  // The caller now owns the memory, and gives it back with std::free.
  Value* release() {
    reserve(1);
    size_ = capacity_ = 0;
    return std::exchange(data_, nullptr);
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[gnu::noinline]] void grow(size_t capacity) {
    capacity = std::max(capacity, 2 * capacity_);
    auto* larger = static_cast<Value*>(allocate(capacity * sizeof(Value)));
    std::copy_n(data_, size_, larger);
    std::free(std::exchange(data_, larger));
    capacity_ = capacity;
  }

  Value* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Lists under construction: add values, then close the list.
template <class Value>
struct ListsBuilderOf {
  Buffer<Offset> offsets{1, 0};
  Buffer<Value> values;

  size_t size() const { return offsets.size() - 1; }
  void close_list() { offsets.push_back(static_cast<Offset>(values.size())); }
  void add_list(std::span<const Value> list) {
    values.append(list);
    close_list();
  }
  ListsOf<Value> view() const { return {offsets.data(), values.data(), size()}; }
};

using ListsBuilder = ListsBuilderOf<Item>;
using TextsBuilder = ListsBuilderOf<char>;

}  // namespace basketry
