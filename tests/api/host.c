/* Inside someone else's process: threads, fork, a locale, floating-point modes, and cancelling. */
#define _GNU_SOURCE /* for feenableexcept */
#include <dirent.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/api.h"
#include "support/workflow.h"

enum { kHostThreads = 8 };

static uint64_t serial; /* the digest of a pass on one thread */

static int count_threads(void) {
  int count = 0;
  DIR* tasks = opendir("/proc/self/task");
  for (const struct dirent* task; (task = readdir(tasks)) != NULL;) count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static int32_t watch_thread_count(void* most, const char* stage, double fraction) {
  (void)stage, (void)fraction;
  const int count = count_threads();
  if (count > *(int*)most) *(int*)most = count;
  return 0;
}

/* It runs first: OpenMP's workers, once started, stay. */
static void one_thread_starts_no_other(void** state) {
  (void)state;
  const int before = count_threads();
  int most = 0;
  Workflow flow = {.threads = "1", .progress = watch_thread_count, .context = &most};
  assert_false(run_steps(&flow, 0, kStepCount));
  assert_int_equal(most, before);
  assert_int_equal(count_threads(), before);
  serial = flow.digest;
  free_workflow(&flow);
}

static void the_thread_count_changes_nothing(void** state) {
  (void)state;
  assert_int_equal(whole_pass("3"), serial);
}

/* Each is given a copy of one workflow, and returns null if all went well. */
static void* use_shared_fits(void* flow) {
  return run_steps(flow, kFirstUse, kStepCount) ? flow : NULL;
}

static void* fit_shared_model(void* argument) {
  Workflow* flow = argument;
  flow->options = NULL;
  const int failed = run_steps(flow, 0, 1) || run_steps(flow, kFirstFit, kStepCount);
  flow->tables[0] = flow->tables[1] = NULL;
  flow->model = NULL;
  free_workflow(flow);
  return failed ? flow : NULL;
}

static void check_host_threads(int shared_steps, void* (*job)(void*)) {
  Workflow shared = {.threads = "2"}, copies[kHostThreads];
  pthread_t threads[kHostThreads];
  void* failures[kHostThreads];
  assert_false(run_steps(&shared, 0, shared_steps));
  for (int t = 0; t < kHostThreads; ++t) {
    copies[t] = shared;
    assert_int_equal(pthread_create(&threads[t], NULL, job, &copies[t]), 0);
  }
  for (int t = 0; t < kHostThreads; ++t) pthread_join(threads[t], &failures[t]);
  for (int t = 0; t < kHostThreads; ++t) {
    assert_null(failures[t]);
    assert_int_equal(copies[t].digest, serial);
  }
  free_workflow(&shared);
}

static void host_threads_read_one_fit(void** state) {
  (void)state;
  check_host_threads(kFirstUse, use_shared_fits);
}

static void host_threads_fit_one_model(void** state) {
  (void)state;
  check_host_threads(kFirstFit, fit_shared_model);
}

static void a_forked_child_uses_its_parents_fits_and_makes_its_own(void** state) {
  (void)state;
  Workflow flow = {.threads = "2"};
  assert_false(run_steps(&flow, 0, kFirstUse));
  const pid_t child = fork();
  if (child == 0) {
    alarm(120); /* a hang fails the test */
    _exit(run_steps(&flow, kFirstUse, kStepCount) || flow.digest != serial ||
          whole_pass("2") != serial);
  }
  int status = -1;
  waitpid(child, &status, 0);
  assert_int_equal(status, 0);
  free_workflow(&flow);
}

/* Turkish has a decimal comma, and its own idea of the lower case of I. */
static void the_locale_changes_nothing(void** state) {
  (void)state;
  char folder[] = "/tmp/tenon-locale-XXXXXX", command[128];
  assert_non_null(mkdtemp(folder));
  snprintf(command, sizeof command, "localedef -i tr_TR -f ISO-8859-9 %s/tr", folder);
  assert_int_equal(system(command), 0);
  setenv("LOCPATH", folder, 1);
  assert_non_null(setlocale(LC_ALL, "tr"));
  assert_string_equal(localeconv()->decimal_point, ",");
  const uint64_t digest = whole_pass("1");
  setlocale(LC_ALL, "C");
  snprintf(command, sizeof command, "rm -r %s", folder);
  assert_int_equal(system(command), 0);
  assert_int_equal(digest, serial);
}

static void floating_point_modes_change_nothing_and_are_kept(void** state) {
  (void)state;
  Workflow flow = {.threads = "2"};
  assert_false(run_steps(&flow, 0, kFirstFit)); /* the host's own arithmetic, making the data */
  fesetround(FE_UPWARD);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const int failed = run_steps(&flow, kFirstFit, kStepCount);
  const int rounding = fegetround(), raised = fetestexcept(FE_UNDERFLOW);
  fesetenv(FE_DFL_ENV);
  assert_false(failed || raised);
  assert_int_equal(rounding, FE_UPWARD);
  assert_int_equal(flow.digest, serial);
  free_workflow(&flow);
}

typedef struct {
  pthread_t caller;
  int calls;
  int cancel_at; /* from 1; 0 for never */
  int faults;
} Watcher;

static int32_t watch(void* context, const char* stage, double fraction) {
  Watcher* watcher = context;
  watcher->faults += !pthread_equal(pthread_self(), watcher->caller) || strlen(stage) == 0 ||
                     !(fraction >= 0 && fraction <= 1);
  return ++watcher->calls == watcher->cancel_at;
}

static void progress_runs_on_the_calling_thread_and_can_cancel(void** state) {
  (void)state;
  Watcher watcher = {pthread_self(), 0, 0, 0};
  Workflow flow = {.threads = "2", .progress = watch, .context = &watcher};
  int cancelled = 0;
  for (int step = 0; step < kStepCount; ++step) {
    const uint64_t before = flow.digest;
    for (watcher.cancel_at = 1;; watcher.cancel_at *= 4, ++cancelled) {
      watcher.calls = 0;
      flow.digest = before;
      if (!kSteps[step].fails(&flow)) break;
      assert_int_equal(tenon_error_status(flow.error), TENON_CANCELLED);
      tenon_error_free(flow.error);
    }
    assert_true(watcher.calls < watcher.cancel_at);
  }
  assert_true(cancelled >= 2 && watcher.faults == 0);
  assert_int_equal(flow.digest, serial);
  free_workflow(&flow);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_thread_starts_no_other),
      cmocka_unit_test(the_thread_count_changes_nothing),
      cmocka_unit_test(host_threads_read_one_fit),
      cmocka_unit_test(host_threads_fit_one_model),
      cmocka_unit_test(a_forked_child_uses_its_parents_fits_and_makes_its_own),
      cmocka_unit_test(the_locale_changes_nothing),
      cmocka_unit_test(floating_point_modes_change_nothing_and_are_kept),
      cmocka_unit_test(progress_runs_on_the_calling_thread_and_can_cancel),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
