#include "numeric/parallel.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <mutex>

#include "numeric/standard_arithmetic.hpp"
#include "numeric/stopwatch.hpp"

namespace tenon {
namespace {

// libgomp keeps a pool of workers per thread. fork() copies the record of the pool but not the
// workers, so the surviving thread would wait for them forever. The pool may be the host's, hence
// the handler is installed on loading and not on first use.
thread_local bool came_through_fork = false;
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { came_through_fork = true; });

// On a busy machine a worker may get no processor for milliseconds, and the team cannot part until
// it has. A caller that lost more by such waits than the team could save works alone for a while.
// One wait says nothing: a worker that was asleep may first be put on the caller's own processor.
class Patience {
 public:
  bool is_spent() const { return alone_ > 0 && since_.seconds() < alone_; }
  void note(double waited, double most_saved) {
    constexpr double kStall = 1e-3, kLongest = 0.2, kAloneOverWait = 20;
    stalls_ = waited > std::max(kStall, most_saved) ? stalls_ + 1 : 0;
    alone_ = stalls_ > 1 ? std::min(kAloneOverWait * waited, kLongest) : 0;
    since_ = {};
  }

 private:
  Stopwatch since_;
  double alone_ = 0;  // seconds
  int stalls_ = 0;    // in a row
};

void run_on_team(int first, int count, int threads, const std::function<void(int, int)>& body,
                 Patience& patience) {
  std::atomic<int> failed_task = count;
  std::exception_ptr failure;
  std::mutex mutex;
  const Stopwatch clock;
  double begun = HUGE_VAL, ended = 0;  // the work, by any thread
#pragma omp parallel num_threads(threads)
  {
    const StandardArithmetic arithmetic;  // the workers may be the host's
    const double arrived = clock.seconds();
    bool worked = false;
#pragma omp for schedule(monotonic : dynamic) nowait
    for (int task = first; task < count; ++task) {
      if (task > failed_task) continue;
      worked = true;
      try {
        body(task, omp_get_thread_num());
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (task < failed_task) {
          failed_task = task;
          failure = std::current_exception();
        }
      }
    }
    if (worked) {
      const std::lock_guard lock(mutex);
      begun = std::min(begun, arrived);
      ended = std::max(ended, clock.seconds());
    }
  }
  patience.note(clock.seconds() - (ended - begun), (threads - 1) * (ended - begun));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

int resolve_threads(int requested) {
  if (came_through_fork) return 1;
  return std::min(requested > 0 ? requested : omp_get_max_threads(), kMaxThreads);
}

void parallel_for(int count, int threads, const std::function<void(int task, int thread)>& body) {
  thread_local Patience patience;
  threads = came_through_fork ? 1 : std::min(threads, kMaxThreads);
  for (int task = 0; task < count; ++task) {
    const int team = std::min(threads, count - task);
    if (team > 1 && !patience.is_spent()) return run_on_team(task, count, team, body, patience);
    body(task, 0);
  }
}

}  // namespace tenon
