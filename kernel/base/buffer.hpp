// A growable array that does not clear its memory. NumPy and Arrow wrap one without a copy.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "base/memory.hpp"
#include "base/tuning.hpp"

namespace basketry {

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
  ~Buffer() { deallocate(data_, capacity_ * sizeof(Value)); }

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

  // Frees unused capacity. A long-lived buffer needs this, since memory budgets count only sizes.
  void trim() {
    if (size_ >= capacity_ / 2) return;
    Buffer exact;
    exact.append({data_, size_});
    swap(exact);
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  BASKETRY_NOINLINE void grow(size_t capacity) {
    capacity = std::max(capacity, 2 * capacity_);
    auto* larger = static_cast<Value*>(allocate(capacity * sizeof(Value)));
    std::copy_n(data_, size_, larger);
    deallocate(std::exchange(data_, larger), capacity_ * sizeof(Value));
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
