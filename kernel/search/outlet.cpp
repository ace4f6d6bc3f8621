#include "search/outlet.hpp"

namespace basketry {

void Outlet::deliver(Chunk chunk) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return chunks_.size() < capacity_ || stopping_; });
  stop_if_asked();
  chunks_.push_back(std::move(chunk));
  changed_.notify_all();
}

void Outlet::add(const Census& census) {
  const std::lock_guard lock(mutex_);
  for (const auto& [shape, families] : census) census_[shape] += families;
}

void Outlet::fail(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = std::move(error);
  stopping_ = true;
  changed_.notify_all();
}

void Outlet::cancel() {
  fail(std::make_exception_ptr(std::runtime_error("the search was cancelled")));
}

void Outlet::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

std::optional<Chunk> Outlet::next(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return !chunks_.empty() || closed_ || error_; });
  if (error_) std::rethrow_exception(error_);
  if (chunks_.empty()) return std::nullopt;
  Chunk chunk = std::move(chunks_.front());
  chunks_.pop_front();
  changed_.notify_all();
  return chunk;
}

bool Outlet::drained() {
  const std::lock_guard lock(mutex_);
  return closed_ && chunks_.empty() && !error_;
}

Census Outlet::census() {
  const std::lock_guard lock(mutex_);
  return census_;
}

}  // namespace basketry
