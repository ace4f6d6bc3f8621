#include "search/team.hpp"

#include <ctime>
#include <system_error>

namespace basketry {
namespace {

double thread_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

}  // namespace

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
  } catch (const std::system_error& error) {
    stop_and_join();
    throw LimitError(std::string("No further thread can be started (") + error.what() +
                     "); use fewer `threads`.");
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
  const double now = thread_seconds();
  const double seconds = now - std::exchange(worker.task_start_, now);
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
    announce();
  }
  if (--working_ == 0) outlet_.close();
}

void Team::share(Worker& owner, int begin, int end, Turn turn) {
  SharedLoop loop{std::move(turn), owner.reporter.path(), begin, end};
  {
    const std::lock_guard lock(mutex_);
    open_loops_.push_back(&loop);
    announce();
  }
  help_until(owner, [&] { return loop.next == loop.end && loop.running == 0; });
  owner.stop_if_asked();
  owner.reporter.resume(loop.path);
}

void Team::announce() {
  ++changes_;
  changed_.notify_all();
}

// Work usually turns up sooner than a sleeping thread could be woken, so it stays awake a while.
void Team::wait(std::unique_lock<std::mutex>& lock) {
  const auto has_changed = [this, before = changes_.load()] { return changes_ != before; };
  ++idle_;
  lock.unlock();
  const auto bedtime = std::chrono::steady_clock::now() + tuning::kIdleAwake;
  while (!has_changed() && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
  lock.lock();
  changed_.wait(lock, has_changed);
  --idle_;
}

// Never throws, since other threads may be reading what the caller's stack and arena hold.
void Team::help_until(Worker& worker, const std::function<bool()>& done) {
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
      loop.turn(worker, index);
    });
    lock = end_task(worker);
    if (--loop.running == 0 && loop.next == loop.end) announce();
  }
}

}  // namespace basketry
