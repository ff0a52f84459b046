/* Allocations fail in turn, wherever they are made: in tenon, Eigen, CHOLMOD or the C++ library.
 * An argument sets how many of each step's allocations are tried, evenly spread. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "support/api.h"
#include "support/workflow.h"

static long tries = 20;
static long made;    /* allocations since the count was last reset */
static long failing; /* the one that fails, from 1; 0 for none */
static long live;

/* AddressSanitizer has its own allocator, which cannot be replaced. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif
#if !defined(SANITIZED) && !defined(__SANITIZE_ADDRESS__)

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* block);

static int granted(int new_blocks) {
  if (++made == failing) {
    errno = ENOMEM;
    return 0;
  }
  live += new_blocks;
  return 1;
}

void* malloc(size_t size) { return granted(1) ? __libc_malloc(size) : NULL; }
void* calloc(size_t count, size_t size) { return granted(1) ? __libc_calloc(count, size) : NULL; }
void* realloc(void* block, size_t size) {
  return granted(block == NULL) ? __libc_realloc(block, size) : NULL;
}
void* aligned_alloc(size_t alignment, size_t size) {
  return granted(1) ? __libc_memalign(alignment, size) : NULL;
}
int posix_memalign(void** block, size_t alignment, size_t size) {
  *block = aligned_alloc(alignment, size);
  return *block != NULL ? 0 : ENOMEM;
}
void free(void* block) {
  live -= block != NULL;
  __libc_free(block);
}

#endif

/* fopen, and the stream that toml++ reads numbers through, report it as a failure of their own. */
static int is_from_the_allocation(const tenon_error* failure) {
  const char* message = tenon_error_message(failure);
  return tenon_error_status(failure) == TENON_OUT_OF_MEMORY ||
         strstr(message, "Cannot allocate memory") || strstr(message, "could not be interpreted");
}

/* A step may do without what it asked for, as a stable sort does, if its results stay the same. */
static void fail_in_turn(Workflow* flow, int step) {
  const uint64_t before = flow->digest;
  made = 0;
  assert_false(run_steps(flow, step, step + 1));
  const long count = made;
  const uint64_t after = flow->digest;
  for (long turn = 1; turn <= count; turn += 1 + count / tries) {
    flow->digest = before;
    made = 0;
    failing = turn;
    const int failed = kSteps[step].fails(flow);
    failing = 0;
    if (failed ? !is_from_the_allocation(flow->error) : flow->digest != after) {
      fail_msg("%s, allocation %ld of %ld: %s", kSteps[step].name, turn, count,
               failed ? tenon_error_message(flow->error) : "the results changed");
    }
    tenon_error_free(flow->error);
  }
  flow->digest = before;
  assert_false(run_steps(flow, step, step + 1));
}

static void a_failed_allocation_is_an_error_and_leaks_nothing(void** state) {
  (void)state;
  const uint64_t expected = whole_pass("1"); /* it also makes the tables that stay for good */
  if (made == 0) skip();
  const long before = live;
  Workflow flow = {.threads = "1"};
  for (int step = 0; step < kStepCount; ++step) fail_in_turn(&flow, step);
  free_workflow(&flow);
  assert_int_equal(live, before);
  assert_int_equal(flow.digest, expected);
}

int main(int argc, char** argv) {
  if (argc > 1) tries = atol(argv[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_failed_allocation_is_an_error_and_leaks_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
