/* Tables, options, errors, and what each function makes of bad arguments. */
#include <math.h>

#include "support/api.h"
#include "support/workflow.h"

static void a_table_gives_back_what_it_was_given(void** state) {
  (void)state;
  double numbers[] = {1.5, NAN, -3};
  const char* text[] = {"\xC3\xA9", NULL, "a,b"};
  tenon_table* table;
  OK(tenon_table_new("t", &table, &error));
  OK(tenon_table_add_numbers(table, "x", numbers, 3, &error));
  OK(tenon_table_add_text(table, "g", text, 3, &error));
  numbers[0] = 0;
  text[0] = text[1] = "changed";

  int64_t rows, columns;
  const char* name;
  int32_t type;
  OK(tenon_table_size(table, &rows, &columns, &error));
  OK(tenon_table_column(table, 1, &name, &type, &error));
  OK(tenon_table_get_numbers(table, "x", numbers, 3, &error));
  OK(tenon_table_get_text(table, name, text, 3, &error));
  assert_true(rows == 3 && columns == 2 && type == TENON_TEXT);
  assert_true(numbers[0] == 1.5 && isnan(numbers[1]) && numbers[2] == -3);
  assert_string_equal(text[0], "\xC3\xA9");
  assert_null(text[1]);
  assert_string_equal(text[2], "a,b");
  tenon_table_free(table);
}

static void a_table_refuses_what_does_not_fit(void** state) {
  (void)state;
  tenon_table* table = make_data(4);
  double numbers[4] = {0};
  const char* text[4];
  int64_t columns;
  REFUSED(tenon_table_get_numbers(table, "y", numbers, 3, &error), "room for only 3");
  REFUSED(tenon_table_get_numbers(table, "Y", numbers, 4, &error), "\"y\"");
  REFUSED(tenon_table_get_numbers(table, "y", NULL, 4, &error), "NULL");
  REFUSED(tenon_table_get_text(table, "y", text, 4, &error), "numbers, not text");
  REFUSED(tenon_table_column(table, 1, NULL, NULL, &error), "no column 1");
  REFUSED(tenon_table_column(table, -1, NULL, NULL, &error), "no column -1");
  REFUSED(tenon_table_add_numbers(table, "x", numbers, -1, &error), "-1");
  assert_int_not_equal(tenon_table_add_numbers(table, "x", numbers, 3, NULL), TENON_OK);
  assert_int_not_equal(tenon_table_add_numbers(table, "y", numbers, 4, NULL), TENON_OK);
  OK(tenon_table_size(table, NULL, &columns, &error));
  assert_int_equal(columns, 1);
  tenon_table_free(table);
}

static void options_are_validated(void** state) {
  (void)state;
  static const char* const bad[][2] = {
      {"draws", "0"},
      {"draws", "1.5"},
      {"draws", "10 000"},
      {"draws", ""},
      {"draws", "nan"},
      {"seed", "-1"},
      {"method", "MCMC"},
      {"target_accept", "1"},
      {"keep_effects", "yes"},
      {"quantiles", "0.5,"},
      {"quantiles", "0.1,0.1"},
      {"inla_tolerance", "0,03"},
      {"until_ess", "0"},
      {"from", "inf"},
      {"times", "1;2"},
      {"scale", "logit"},
      {"at", "sex"},
      {"at", "=f"},
      {"seeds", "1"},
  };
  tenon_options* options;
  OK(tenon_options_new(&options, &error));
  for (size_t i = 0; i < sizeof bad / sizeof *bad; ++i) {
    REFUSED(tenon_options_set(options, bad[i][0], bad[i][1], &error), bad[i][0]);
  }
  REFUSED(tenon_options_set(options, "chain", "2", &error), "\"chains\"");
  REFUSED(tenon_options_set(options, "show", "efects", &error), "\"effects\"");
  FAILS(tenon_options_set(options, "draws", "2147483648", &error), TENON_LIMIT, "10000000");
  FAILS(tenon_options_set(options, "seed", "9007199254740993", &error), TENON_LIMIT, "seed");
  OK(tenon_options_set(options, "draws", " 2e3 ", &error));
  OK(tenon_options_set(options, "quantiles", "0.1, 0.9", &error));
  tenon_options_free(options);
}

static int refused_parts;

static void show_each_part(const tenon_report* report) {
  tenon_options* options = make_options("");
  tenon_table* contents;
  const char* parts[100];
  int64_t count;
  OK(tenon_report_table(report, "contents", &contents, &error));
  OK(tenon_table_size(contents, &count, NULL, &error));
  OK(tenon_table_get_text(contents, "part", parts, 100, &error));
  for (int64_t i = 0; i < count; ++i) {
    if (tenon_options_set(options, "show", parts[i], NULL) == TENON_OK) continue;
    print_error("lib/api/part_names.cpp lacks \"%s\"\n", parts[i]);
    ++refused_parts;
  }
  tenon_table_free(contents);
  tenon_options_free(options);
}

static void every_part_can_be_asked_for(void** state) {
  (void)state;
  Workflow flow = {.threads = "1", .inspect = show_each_part};
  assert_false(run_steps(&flow, 0, kStepCount));
  assert_int_equal(refused_parts, 0);
  free_workflow(&flow);
}

static void an_error_says_where(void** state) {
  (void)state;
  const char* file = "[[outcome]]\nname = 'y'\ndata = 'd'\nformula = 'y ~ 1'\nfamily = 'gaussian'";
  const char* y[] = {"1", "12 mg", "3"};
  tenon_table* table;
  tenon_model* model;
  OK(tenon_table_new("d", &table, &error));
  OK(tenon_table_add_text(table, "y", y, 3, &error));
  const tenon_table* tables[] = {table};
  const tenon_status status = tenon_model_parse(file, tables, 1, NULL, &model, &error);
  assert_null(model);
  assert_string_equal(tenon_error_place(error, "table"), "d");
  assert_string_equal(tenon_error_place(error, "row"), "2");
  assert_string_equal(tenon_error_place(error, "column"), "y");
  assert_string_equal(tenon_error_place(error, "position"), "");
  FAILS(status, TENON_INVALID_DATA, "12 mg");
  FAILS(tenon_model_read("absent.toml", NULL, 0, NULL, &model, &error), TENON_FILE_ERROR,
        "absent.toml");
  tenon_table_free(table);
}

static void null_is_an_error(void** state) {
  (void)state;
  tenon_table* table;
  tenon_model* model;
  tenon_fit* fit;
  tenon_comparison* comparison;
  tenon_simulator* simulator;
  tenon_design* design;
  tenon_report* report;
  int64_t size;
  const tenon_table* tables[] = {NULL};
  const char* text = "";
  double x = 0;
  REFUSED(tenon_options_new(NULL, &error), "NULL");
  REFUSED(tenon_options_set(NULL, "seed", "1", &error), "NULL");
  REFUSED(tenon_options_set_progress(NULL, NULL, NULL, &error), "NULL");
  REFUSED(tenon_table_new(NULL, &table, &error), "NULL");
  REFUSED(tenon_table_add_numbers(NULL, "x", &x, 1, &error), "NULL");
  REFUSED(tenon_table_add_text(NULL, "x", &text, 1, &error), "NULL");
  REFUSED(tenon_table_size(NULL, NULL, NULL, &error), "NULL");
  REFUSED(tenon_table_column(NULL, 0, NULL, NULL, &error), "NULL");
  REFUSED(tenon_table_get_numbers(NULL, "x", &x, 1, &error), "NULL");
  REFUSED(tenon_table_get_text(NULL, "x", &text, 1, &error), "NULL");
  REFUSED(tenon_model_read(NULL, NULL, 0, NULL, &model, &error), "NULL");
  REFUSED(tenon_model_parse(NULL, NULL, 0, NULL, &model, &error), "NULL");
  REFUSED(tenon_model_parse("", NULL, 1, NULL, &model, &error), "NULL");
  REFUSED(tenon_model_parse("", tables, 1, NULL, &model, &error), "NULL");
  REFUSED(tenon_model_rebuild(NULL, tables, 1, NULL, &model, &error), "NULL");
  REFUSED(tenon_table_read("x", NULL, &table, &error), "NULL");
  REFUSED(tenon_fit_new(NULL, NULL, &fit, &error), "NULL");
  REFUSED(tenon_fit_marginal(NULL, "x", "cdf", &x, 1, &x, &error), "NULL");
  REFUSED(tenon_fit_extend(NULL, NULL, &fit, &error), "NULL");
  REFUSED(tenon_fit_import(tables, 1, NULL, &fit, &error), "NULL");
  REFUSED(tenon_fit_write(NULL, NULL, "x", &error), "NULL");
  REFUSED(tenon_fit_read(NULL, NULL, &fit, &error), "NULL");
  REFUSED(tenon_fit_encode(NULL, NULL, NULL, 0, &size, &error), "NULL");
  REFUSED(tenon_fit_decode(NULL, 1, NULL, &fit, &error), "NULL");
  REFUSED(tenon_fit_check(NULL, "chains", NULL, &report, &error), "NULL");
  REFUSED(tenon_fit_predict(NULL, NULL, 0, NULL, &report, &error), "NULL");
  REFUSED(tenon_fit_score(NULL, NULL, 0, NULL, &report, &error), "NULL");
  REFUSED(tenon_fit_rank(NULL, &text, 1, NULL, &report, &error), "NULL");
  REFUSED(tenon_simulator_read(NULL, NULL, NULL, 0, NULL, NULL, &simulator, &error), "NULL");
  REFUSED(tenon_simulator_parse(NULL, NULL, NULL, 0, NULL, NULL, &simulator, &error), "NULL");
  REFUSED(tenon_simulator_run(NULL, NULL, NULL, &report, &error), "NULL");
  REFUSED(tenon_design_read(NULL, NULL, 0, NULL, NULL, &design, &error), "NULL");
  REFUSED(tenon_design_parse(NULL, NULL, 0, NULL, NULL, &design, &error), "NULL");
  REFUSED(tenon_design_run(NULL, NULL, &report, &error), "NULL");
  REFUSED(tenon_design_shard(NULL, 1, 1, NULL, "x", &error), "NULL");
  REFUSED(tenon_design_merge(NULL, &text, 1, NULL, &report, &error), "NULL");
  REFUSED(tenon_comparison_new(NULL, NULL, NULL, &comparison, &error), "NULL");
  REFUSED(tenon_model_report(NULL, NULL, &report, &error), "NULL");
  REFUSED(tenon_fit_report(NULL, NULL, &report, &error), "NULL");
  REFUSED(tenon_comparison_report(NULL, NULL, &report, &error), "NULL");
  REFUSED(tenon_report_table(NULL, "run", &table, &error), "NULL");
  REFUSED(tenon_report_render(NULL, NULL, "text", &text, &error), "NULL");
  REFUSED(tenon_report_write(NULL, NULL, "text", "x", &error), "NULL");
  assert_true(!table && !model && !fit && !comparison && !simulator && !design && !report && !text);

  tenon_options_free(NULL);
  tenon_table_free(table);
  tenon_model_free(model);
  tenon_fit_free(fit);
  tenon_comparison_free(comparison);
  tenon_simulator_free(simulator);
  tenon_design_free(design);
  tenon_report_free(report);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_table_gives_back_what_it_was_given),
      cmocka_unit_test(a_table_refuses_what_does_not_fit),
      cmocka_unit_test(options_are_validated),
      cmocka_unit_test(every_part_can_be_asked_for),
      cmocka_unit_test(an_error_says_where),
      cmocka_unit_test(null_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
