// Runs a depth-first search on several threads, in the background.
//
// A search is ordinary recursion whose loops go through `Worker::for_each`. While every thread is
// busy, such a loop is just a loop. When one is idle, the next large loop to notice shares the rest
// of its turns, so a heavy branch is split as far as is needed and no further. A turn may read what
// its loop's owner has built, since the owner stays in the loop until all turns are over.
#pragma once

#include <functional>
#include <thread>

#include "base/arena.hpp"
#include "search/reporter.hpp"

namespace basketry {

class Worker;

class Team {
 public:
  using Root = std::function<void(Worker&)>;
  using Turn = std::function<void(Worker&, int)>;

  Team(Query query, int threads, Root root);
  ~Team();  // cancels the search if it is still running

  Outlet& outlet() { return outlet_; }

  // A task is what a thread does between two visits to the team: work that was not split.
  struct TaskSeconds {
    double longest = 0;
    double total = 0;
  };
  TaskSeconds task_seconds();

 private:
  friend class Worker;

  struct SharedLoop {
    Turn turn;
    Reporter::Path path;
    int next;
    int end;
    int running = 0;
  };

  void work(const Root* root);
  void share(Worker& owner, int begin, int end, Turn turn);
  void help_until(Worker& worker, const std::function<bool()>& done);
  std::unique_lock<std::mutex> end_task(Worker& worker);
  void announce();
  void wait(std::unique_lock<std::mutex>& lock);
  void guarded(const std::function<void()>& action);
  void stop_and_join();

  const Query query_;
  const Root root_;
  const size_t size_;
  Outlet outlet_;
  std::vector<std::thread> threads_;
  std::atomic<int> idle_;
  std::atomic<int> working_;
  std::atomic<unsigned> changes_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<SharedLoop*> open_loops_;  // those with turns not yet begun
  bool root_done_ = false;
  TaskSeconds task_seconds_;
};

// One thread's part of a search.
class Worker {
 public:
  explicit Worker(Team& team)
      : query(team.query_), reporter(team.query_, team.outlet_), team_(team) {}

  // Calls turn(worker, index) for each index below `turns`, maybe on other workers. `tail` is the
  // number of items left to branch on, as a measure of whether that is worth it.
  template <class Turn>
  void for_each(int turns, int tail, const Turn& turn) {
    const bool large = tail >= tuning::kShareableItems || reporter.head_size() == 0;
    for (int index = 0; index < turns; ++index) {
      stop_if_asked();
      if (large && index + 1 < turns && team_.idle_.load(std::memory_order_relaxed) > 0) {
        return team_.share(*this, index, turns, std::cref(turn));
      }
      turn(*this, index);
    }
  }

  size_t team_size() const { return team_.size_; }
  void stop_if_asked() const { team_.outlet_.stop_if_asked(); }

  const Query& query;
  Reporter reporter;
  Arena arena;
  // A word for each item, all zero whenever a turn begins or a loop is entered.
  std::vector<Word> tallies = std::vector<Word>(query.labels.size());

 private:
  friend class Team;

  Team& team_;
  double task_start_ = 0;  // by its thread's clock
};

}  // namespace basketry
