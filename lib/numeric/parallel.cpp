#include "numeric/parallel.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "numeric/standard_arithmetic.hpp"

namespace tenon {
namespace {

// libgomp keeps a pool of workers per thread. fork() copies the record of the pool but not the
// workers, so the surviving thread would wait for them forever. The pool may be the host's, hence
// the handler is installed on loading and not on first use.
thread_local bool came_through_fork = false;
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { came_through_fork = true; });

void run_on_team(int count, int threads, const std::function<void(int, int)>& body) {
  std::atomic<int> failed_task = count;
  std::exception_ptr failure;
  std::mutex failure_mutex;
#pragma omp parallel num_threads(threads)
  {
    const StandardArithmetic arithmetic;  // the workers may be the host's
#pragma omp for schedule(monotonic : dynamic) nowait
    for (int task = 0; task < count; ++task) {
      if (task > failed_task) continue;
      try {
        body(task, omp_get_thread_num());
      } catch (...) {
        const std::lock_guard lock(failure_mutex);
        if (task < failed_task) {
          failed_task = task;
          failure = std::current_exception();
        }
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

int resolve_threads(int requested) {
  if (came_through_fork) return 1;
  return std::min(requested > 0 ? requested : omp_get_max_threads(), kMaxThreads);
}

void parallel_for(int count, int threads, const std::function<void(int task, int thread)>& body) {
  threads = std::min({threads, count, kMaxThreads});
  if (threads > 1 && !came_through_fork) return run_on_team(count, threads, body);
  for (int task = 0; task < count; ++task) body(task, 0);
}

}  // namespace tenon
