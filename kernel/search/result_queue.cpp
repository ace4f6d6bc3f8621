#include "search/result_queue.hpp"

namespace basketry {

void ResultQueue::deliver(Chunk chunk) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return chunks_.size() < capacity_ || stopping_; });
  stop_if_asked();
  chunks_.push_back(std::move(chunk));
  changed_.notify_all();
}

void ResultQueue::add(const CountsByLength& counts_by_length) {
  const std::lock_guard lock(mutex_);
  for (const auto& [shape, families] : counts_by_length) counts_by_length_[shape] += families;
}

void ResultQueue::fail(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = std::move(error);
  stopping_ = true;
  changed_.notify_all();
}

void ResultQueue::cancel() {
  fail(std::make_exception_ptr(std::runtime_error("the search was cancelled")));
}

void ResultQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

std::optional<Chunk> ResultQueue::next(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return !chunks_.empty() || closed_ || error_; });
  if (error_) std::rethrow_exception(error_);
  if (chunks_.empty()) return std::nullopt;
  Chunk chunk = std::move(chunks_.front());
  chunks_.pop_front();
  changed_.notify_all();
  return chunk;
}

bool ResultQueue::drained() {
  const std::lock_guard lock(mutex_);
  return closed_ && chunks_.empty() && !error_;
}

CountsByLength ResultQueue::counts_by_length() {
  const std::lock_guard lock(mutex_);
  return counts_by_length_;
}

}  // namespace basketry
