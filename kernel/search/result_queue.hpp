// Carries itemsets, counts and errors from a search's threads to its reader.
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

class ResultQueue {
 public:
  explicit ResultQueue(size_t capacity) : capacity_(capacity) {}

  // The search's threads call these.
  void deliver(Chunk chunk);
  void add(const CountsByLength& counts_by_length);
  void fail(std::exception_ptr error);  // only the first error is kept
  void close();
  void stop_if_asked() const {
    if (stopping_.load(std::memory_order_relaxed)) throw Stopped{};
  }

  // The reader calls these. `next` returns nothing on a timeout or at the end, and throws the
  // search's error.
  std::optional<Chunk> next(std::chrono::milliseconds timeout);
  bool drained();
  CountsByLength counts_by_length();
  void cancel();

 private:
  const size_t capacity_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Chunk> chunks_;
  CountsByLength counts_by_length_;
  std::exception_ptr error_;
  bool closed_ = false;
};

}  // namespace basketry
