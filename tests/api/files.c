/* Files going in, and writes that fail in a host that leaves every signal as it found it. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/api.h"

static char folder[] = "/tmp/tenon-files-XXXXXX";
static tenon_model* model;
static tenon_fit* fit;
static tenon_report* report;

static const char kData[] = "y\n1\n2\n3\n4\n";

static void put(const char* path, const char* text) {
  FILE* file = fopen(path, "w");
  fputs(text, file);
  fclose(file);
}

static void check_contents(const char* path, const char* expected) {
  char text[64] = "";
  FILE* file = fopen(path, "r");
  assert_true(fread(text, 1, sizeof text - 1, file) > 0);
  fclose(file);
  assert_string_equal(text, expected);
}

static int set_up(void** state) {
  (void)state;
  assert_int_equal(chdir(mkdtemp(folder)), 0);
  put("data.csv", kData);
  put("model.toml",
      "[[outcome]]\nname = 'y'\ndata = 'data.csv'\nformula = 'y ~ 1'\nfamily = 'gaussian'");
  OK(tenon_model_read("model.toml", NULL, 0, NULL, &model, &error));
  fit = make_fit(model, "mcmc");
  OK(tenon_fit_report(fit, NULL, &report, &error));
  return 0;
}

/* It fails if a test has left a draft behind. */
static int tear_down(void** state) {
  (void)state;
  tenon_report_free(report);
  tenon_fit_free(fit);
  tenon_model_free(model);
  return unlink("data.csv") || unlink("model.toml") || rmdir(folder);
}

static void check_writes(const char* path, tenon_status status, const char* fragment) {
  FAILS(tenon_report_write(report, "draws", "csv", path, &error), status, fragment);
  FAILS(tenon_fit_write(fit, NULL, path, &error), status, fragment);
}

static void a_full_disk_is_an_error(void** state) {
  (void)state;
  check_writes("/dev/full", TENON_WRITE_FAILED, "No space left");
}

static void a_closed_pipe_is_an_error(void** state) {
  (void)state;
  int ends[2];
  char path[32];
  assert_int_equal(pipe(ends), 0);
  close(ends[0]);
  snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
  check_writes(path, TENON_WRITE_FAILED, "Broken pipe");
  close(ends[1]);
}

static void a_failed_write_leaves_the_earlier_file(void** state) {
  (void)state;
  struct rlimit usual, small;
  put("out", "earlier");
  getrlimit(RLIMIT_FSIZE, &usual);
  small = usual;
  small.rlim_cur = 1000;
  setrlimit(RLIMIT_FSIZE, &small);
  const tenon_status status = tenon_report_write(report, "draws", "csv", "out", &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  FAILS(status, TENON_WRITE_FAILED, "too large");
  check_contents("out", "earlier");
  unlink("out");
}

static void an_input_is_never_an_output(void** state) {
  (void)state;
  check_writes("./data.csv", TENON_INVALID_ARGUMENT, "is the input file");
  check_writes("model.toml", TENON_INVALID_ARGUMENT, "is the input file");
  check_contents("data.csv", kData);
}

static void an_output_that_is_announced_is_refused_before_fitting(void** state) {
  (void)state;
  tenon_options* options = make_options("output=data.csv");
  tenon_fit* unmade;
  REFUSED(tenon_fit_new(model, options, &unmade, &error), "is the input file");
  tenon_options_free(options);
}

static void a_file_serves_as_a_table_and_stays_an_input(void** state) {
  (void)state;
  tenon_table* table;
  tenon_model* rebuilt;
  double half = 0.5, median;
  put("other.csv", "title\ny;x\n101,5;a\n102,5;a\n103,5;a\n");
  OK(tenon_table_read("data.csv", "other.csv", &table, &error));
  REFUSED(tenon_table_size(table, NULL, NULL, &error), "is a file");
  REFUSED(tenon_table_add_numbers(table, "z", &half, 1, &error), "is a file");
  const tenon_table* tables[] = {table};
  OK(tenon_model_read("model.toml", tables, 1, NULL, &rebuilt, &error));
  tenon_table_free(table);
  tenon_fit* other = make_fit(rebuilt, "inla");
  OK(tenon_fit_marginal(other, "beta[y,Intercept]", "quantile", &half, 1, &median, &error));
  NEAR(median, 102.5, 0.05);
  REFUSED(tenon_fit_write(other, NULL, "other.csv", &error), "is the input file");
  FAILS(tenon_table_read("x", "absent.csv", &table, &error), TENON_FILE_ERROR, "absent.csv");
  tenon_fit_free(other);
  tenon_model_free(rebuilt);
  unlink("other.csv");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_full_disk_is_an_error),
      cmocka_unit_test(a_closed_pipe_is_an_error),
      cmocka_unit_test(a_failed_write_leaves_the_earlier_file),
      cmocka_unit_test(an_input_is_never_an_output),
      cmocka_unit_test(an_output_that_is_announced_is_refused_before_fitting),
      cmocka_unit_test(a_file_serves_as_a_table_and_stays_an_input),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
