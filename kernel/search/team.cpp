#include "search/team.hpp"

#include <ctime>

namespace basketry {

Team::Team(Query query, int threads, Root root)
    : query_(std::move(query)),
      root_(std::move(root)),
      size_(threads),
      outlet_(tuning::kQueuedChunks * threads),
      idle_(0),
      working_(threads) {
  if (threads < 1) throw std::invalid_argument("there must be a thread");
  try {
    threads_.reserve(threads);
    for (int index = 0; index < threads; ++index) {
      threads_.emplace_back(&Team::work, this, index == 0 ? &root_ : nullptr);
    }
  } catch (...) {
    stop_and_join();
    throw;
  }
}

Team::~Team() {
  stop_and_join();
}

void Team::stop_and_join() {
  outlet_.cancel();
  for (std::thread& thread : threads_) thread.join();
}

Team::TaskSeconds Team::task_seconds() {
  const std::lock_guard lock(mutex_);
  return task_seconds_;
}

std::unique_lock<std::mutex> Team::end_task(Worker& worker) {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  const double now = static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
  const double seconds = now - std::exchange(worker.seconds_used_, now);
  std::unique_lock lock(mutex_);
  task_seconds_ = {std::max(task_seconds_.longest, seconds), task_seconds_.total + seconds};
  return lock;
}

void Team::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const Stopped&) {
    // The outlet already holds the reason.
  } catch (...) {
    outlet_.fail(std::current_exception());
  }
}

void Team::work(const Root* root) {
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
    changed_.notify_all();
  }
  if (--working_ == 0) outlet_.close();
}

void Team::share(Worker& owner, int begin, int end, Turn turn) {
  SharedLoop loop{std::move(turn), owner.reporter.path(), begin, end};
  {
    const std::lock_guard lock(mutex_);
    open_loops_.push_back(&loop);
    changed_.notify_all();
  }
  help_until(owner, [&] { return loop.next == loop.end && loop.running == 0; });
  owner.stop_if_asked();
  owner.reporter.resume(loop.path);
}

// Never throws, since other threads may be reading what the caller's stack and arena hold.
void Team::help_until(Worker& worker, const std::function<bool()>& done) {
  std::unique_lock lock = end_task(worker);
  while (!done()) {
    if (open_loops_.empty()) {
      ++idle_;
      changed_.wait(lock);
      --idle_;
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
      loop.turn(worker, index);
    });
    lock = end_task(worker);
    if (--loop.running == 0 && loop.next == loop.end) changed_.notify_all();
  }
}

}  // namespace basketry
