#include "search/scheduler.hpp"

#include <string>
#include <system_error>
#include <thread>

namespace basketry {

Scheduler::Scheduler(Query query, int threads, Root root)
    : query_(std::move(query)),
      root_(std::move(root)),
      size_(threads),
      results_(tuning::kQueuedChunks * threads),
      idle_(0),
      working_(threads) {
  if (threads < 1) throw std::invalid_argument("there must be a thread");
  try {
    for (int index = 0; index < threads; ++index) {
      threads_.emplace_back([this, index] { work(index == 0 ? &root_ : nullptr); });
    }
  } catch (const std::system_error& error) {
    stop_and_join();
    throw LimitError(std::string("No further thread can be started (") + error.what() +
                     "); use fewer `threads`.");
  } catch (...) {
    stop_and_join();
    throw;
  }
}

Scheduler::~Scheduler() {
  stop_and_join();
}

void Scheduler::stop_and_join() {
  results_.cancel();
  threads_.clear();
}

Scheduler::TaskSeconds Scheduler::task_seconds() {
  const std::lock_guard lock(mutex_);
  return task_seconds_;
}

std::unique_lock<std::mutex> Scheduler::end_task(Worker& worker) {
  const double now = thread_seconds();
  const double seconds = now - std::exchange(worker.task_start_, now);
  std::unique_lock lock(mutex_);
  task_seconds_ = {std::max(task_seconds_.longest, seconds), task_seconds_.total + seconds};
  return lock;
}

void Scheduler::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const Stopped&) {
    // The result queue already holds the reason.
  } catch (...) {
    results_.fail(std::current_exception());
  }
}

void Scheduler::work(const Root* root) {
  guarded([&] {
    const auto worker = std::make_unique<Worker>(*this);
    if (root) {
      (*root)(*worker);
    } else {
      help_until(*worker, [&] { return root_done_; });
    }
    worker->reporter.flush();
    end_task(*worker);
  });
  if (root) {
    const std::lock_guard lock(mutex_);
    root_done_ = true;
    announce();
  }
  if (--working_ == 0) results_.close();
}

void Scheduler::share(Worker& owner, int begin, int end, Body body) {
  SharedLoop loop{std::move(body), owner.reporter.path(), begin, end};
  {
    const std::lock_guard lock(mutex_);
    open_loops_.push_back(&loop);
    announce();
  }
  help_until(owner, [&] { return loop.next == loop.end && loop.running == 0; });
  owner.stop_if_asked();
  owner.reporter.resume(loop.path);
}

void Scheduler::announce() {
  ++changes_;
  changed_.notify_all();
}

// Work usually arrives sooner than a sleeping thread could be woken, so a thread polls first.
void Scheduler::wait(std::unique_lock<std::mutex>& lock) {
  const auto has_changed = [this, before = changes_.load()] { return changes_ != before; };
  ++idle_;
  lock.unlock();
  const auto deadline = std::chrono::steady_clock::now() + tuning::kIdlePolling;
  while (!has_changed() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  lock.lock();
  changed_.wait(lock, has_changed);
  --idle_;
}

// Never throws, since other threads may be reading what the caller's stack and arena hold.
void Scheduler::help_until(Worker& worker, const std::function<bool()>& done) {
  std::unique_lock lock = end_task(worker);
  while (!done()) {
    if (open_loops_.empty()) {
      wait(lock);
      worker.task_start_ = thread_seconds();
      continue;
    }
    // The newest loop first, so that its owner can soon go on.
    SharedLoop& loop = *open_loops_.back();
    const int index = loop.next++;
    if (loop.next == loop.end) open_loops_.pop_back();
    ++loop.running;
    lock.unlock();
    guarded([&] {
      worker.stop_if_asked();
      worker.reporter.resume(loop.path);
      loop.body(worker, index);
    });
    lock = end_task(worker);
    if (--loop.running == 0 && loop.next == loop.end) announce();
  }
}

}  // namespace basketry
