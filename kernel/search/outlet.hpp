// Where a search's threads leave what they find, and where its reader waits for it.
//
// The queue of chunks is bounded, so a slow reader holds the search back instead of letting it
// fill the memory.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>

#include "search/query.hpp"

namespace basketry {

// Thrown inside a search to unwind it after a cancellation, or after another thread's error.
struct Stopped {};

class Outlet {
 public:
  explicit Outlet(size_t capacity) : capacity_(capacity) {}

  // For the search.
  void deliver(Chunk chunk);
  void add(const Census& census);
  void fail(std::exception_ptr error);  // only the first error is kept
  void close();
  void stop_if_asked() const {
    if (stopping_.load(std::memory_order_relaxed)) throw Stopped{};
  }

  // For the reader. `next` gives nothing on a timeout or at the end, and throws the search's error.
  std::optional<Chunk> next(std::chrono::milliseconds timeout);
  bool drained();
  Census census();
  void cancel();

 private:
  const size_t capacity_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Chunk> chunks_;
  Census census_;
  std::exception_ptr error_;
  bool closed_ = false;
};

}  // namespace basketry
