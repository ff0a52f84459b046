#include "numeric/parallel.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "numeric/error.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

bool runs_each_task_once(int count, int threads) {
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<int> runs(count);
  parallel_for(count, threads, [&](int task, int thread) {
    runs[task] += thread < threads && (thread == 0) == (std::this_thread::get_id() == caller);
  });
  return runs == std::vector<int>(count, 1);
}

}  // namespace

TEST(every_task_runs_once_and_thread_zero_is_the_caller) {
  for (const int count : {0, 1, 2, 100}) {
    for (const int threads : {1, 2, 5}) CHECK(runs_each_task_once(count, threads));
  }
}

// Such a crowd keeps the caller waiting, so that it starts some loops alone.
TEST(so_it_is_with_more_threads_than_processors) {
  for (int round = 0; round < 20; ++round) CHECK(runs_each_task_once(100'000, 64));
}

TEST(thread_counts_are_resolved) {
  CHECK(resolve_threads(0) >= 1 && resolve_threads(3) == 3);
  CHECK(resolve_threads(1'000'000) == kMaxThreads);
}

TEST(the_earliest_failure_is_rethrown_and_stops_the_rest) {
  for (const int threads : {1, 3}) {
    std::atomic<int> started = 0;
    const auto fail_from_five = [&](int task, int) {
      ++started;
      if (task >= 5) throw Error(Status::numerical, "task " + std::to_string(task) + " failed");
    };
    CHECK_ERROR(parallel_for(1000, threads, fail_from_five), "task 5 failed");
    CHECK(started <= 5 + threads);
  }
}

TEST(loops_nest) {
  std::atomic<int> passed = 0;
  parallel_for(4, 2, [&](int, int) { passed += runs_each_task_once(10, 2); });
  CHECK(passed == 4);
}

TEST(a_forked_child_finishes) {
  CHECK(runs_each_task_once(100, 2));
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    _exit(runs_each_task_once(100, 2) ? 0 : 1);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK(resolve_threads(2) == 2 && runs_each_task_once(100, 2));
}
