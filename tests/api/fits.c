/* Fits, comparisons and reports of a model whose posterior is known. */
#include <math.h>
#include <string.h>

#include "support/api.h"

static const char* const kMean = "beta[y,Intercept]";

static tenon_model* usual_model(void) { return make_model(4, "y ~ 1", "normal(0, 1)"); }

static double marginal(const tenon_fit* fit, const char* quantity, const char* function, double x) {
  OK(tenon_fit_marginal(fit, quantity, function, &x, 1, &x, &error));
  return x;
}

static void check_marginals(const char* method, double tolerance) {
  const double sd = sqrt(0.2);
  tenon_model* model = usual_model();
  tenon_fit* fit = make_fit(model, method);
  tenon_model_free(model);
  NEAR(marginal(fit, kMean, "cdf", 2 + sd), 0.841344746, tolerance / 2);
  NEAR(marginal(fit, kMean, "quantile", 0.841344746), 2 + sd, 2 * tolerance * sd);
  NEAR(marginal(fit, kMean, "density", 2) * sd, 0.398942280, tolerance);
  NEAR(marginal(fit, "exp(-beta[y, Intercept])", "cdf", exp(-2 - sd)), 0.158655254, tolerance / 2);
  NEAR(marginal(fit, "sigma2[y]", "quantile", 0.3), 1, 0);

  double x = 1.5;
  REFUSED(tenon_fit_marginal(fit, kMean, "pdf", &x, 1, &x, &error), "density");
  REFUSED(tenon_fit_marginal(fit, kMean, "quantile", &x, 1, &x, &error), "1.5");
  FAILS(tenon_fit_marginal(fit, "beta[y,intercept]", "cdf", &x, 1, &x, &error), TENON_INVALID_MODEL,
        kMean);
  FAILS(tenon_fit_marginal(fit, "log(beta[y,Intercept] - 2)", "cdf", &x, 1, &x, &error),
        TENON_INVALID_MODEL, "not finite");
  tenon_fit_free(fit);
}

static void marginals_match_the_closed_form(void** state) {
  (void)state;
  check_marginals("inla", 0.01);
  check_marginals("mcmc", 0.07);
}

static void a_model_is_rebuilt_on_new_tables(void** state) {
  (void)state;
  tenon_model* model = usual_model();
  tenon_table* data = make_data(9);
  const tenon_table* tables[] = {data};
  tenon_model* rebuilt;
  REFUSED(tenon_model_rebuild(model, NULL, 0, NULL, &rebuilt, &error), "table");
  OK(tenon_model_rebuild(model, tables, 1, NULL, &rebuilt, &error));
  tenon_table_free(data);
  tenon_model_free(model);
  tenon_fit* fit = make_fit(rebuilt, "inla");
  NEAR(marginal(fit, kMean, "quantile", 0.5), 3, 0.005);
  tenon_fit_free(fit);
  tenon_model_free(rebuilt);
}

static void a_report_outlives_what_it_came_from(void** state) {
  (void)state;
  tenon_model *model = usual_model(), *twin = usual_model();
  tenon_fit *inla = make_fit(model, "inla"), *mcmc = make_fit(twin, "mcmc");
  tenon_comparison* comparison;
  tenon_report* report;
  OK(tenon_comparison_new(inla, mcmc, NULL, &comparison, &error));
  OK(tenon_comparison_report(comparison, NULL, &report, &error));
  tenon_model_free(model);
  tenon_model_free(twin);
  tenon_fit_free(inla);
  tenon_fit_free(mcmc);
  tenon_comparison_free(comparison);

  NEAR(first_number(report, "parameters", "inla_mean"), 2, 0.005);
  NEAR(first_number(report, "parameters", "difference_in_mcse"), 0, 4);
  NEAR(first_number(report, "variances", "mcmc_mean"), 1, 0);
  const char *text, *csv;
  OK(tenon_report_render(report, NULL, "text", &text, &error));
  OK(tenon_report_render(report, "variances", "csv", &csv, &error));
  assert_non_null(strstr(text, "Findings"));
  assert_non_null(strstr(csv, "name,inla_mean,inla_sd,inla_q2.5"));
  REFUSED(tenon_report_render(report, NULL, "csv", &text, &error), "name the part");
  REFUSED(tenon_report_render(report, NULL, "xml", &text, &error), "json");
  REFUSED(tenon_report_render(report, "parameter", "text", &text, &error), "parameters");
  tenon_report_free(report);
}

static void check_mismatch(tenon_model* other, const char* fragment) {
  tenon_model* model = usual_model();
  tenon_fit *first = make_fit(model, "inla"), *second = make_fit(other, "inla");
  tenon_comparison* comparison;
  FAILS(tenon_comparison_new(first, second, NULL, &comparison, &error), TENON_MISMATCH, fragment);
  tenon_fit_free(first);
  tenon_fit_free(second);
  tenon_model_free(model);
  tenon_model_free(other);
}

static void other_posteriors_are_not_compared(void** state) {
  (void)state;
  check_mismatch(make_model(5, "y ~ 1", "normal(0, 1)"), "their data differ");
  check_mismatch(make_model(4, "log(y) ~ 1", "normal(0, 1)"), "likelihoods differ");
  check_mismatch(make_model(4, "y ~ 1", "normal(0, 2)"), "their priors differ");
}

static void too_many_draws_are_refused(void** state) {
  (void)state;
  tenon_model* model = usual_model();
  tenon_options* options = make_options("method=mcmc chains=256 draws=10000000");
  tenon_fit* fit;
  FAILS(tenon_fit_new(model, options, &fit, &error), TENON_LIMIT, "ask for fewer");
  tenon_options_free(options);
  tenon_model_free(model);
}

static void a_fit_passes_through_a_buffer(void** state) {
  (void)state;
  tenon_model* model = usual_model();
  tenon_fit *fit = make_fit(model, "mcmc"), *loaded;
  int64_t size, again = 0;
  OK(tenon_fit_encode(fit, NULL, NULL, 0, &size, &error));
  char* bytes = test_malloc(size);
  REFUSED(tenon_fit_encode(fit, NULL, bytes, size - 1, &again, &error), "room for only");
  OK(tenon_fit_encode(fit, NULL, bytes, size, &again, &error));
  assert_int_equal(again, size);
  FAILS(tenon_fit_decode(bytes, size - 1, NULL, &loaded, &error), TENON_FILE_ERROR, "buffer");
  FAILS(tenon_fit_decode(NULL, 0, NULL, &loaded, &error), TENON_FILE_ERROR, "buffer");
  OK(tenon_fit_decode(bytes, size, NULL, &loaded, &error));
  test_free(bytes);
  NEAR(marginal(loaded, kMean, "quantile", 0.3), marginal(fit, kMean, "quantile", 0.3), 0);
  tenon_fit_free(loaded);
  tenon_fit_free(fit);
  tenon_model_free(model);
}

static void draws_in_arrays_become_a_fit(void** state) {
  (void)state;
  tenon_table* draws = make_data(4);
  const tenon_table* tables[] = {draws};
  tenon_options* options = make_options("rename=y=mu");
  tenon_fit *fit, *longer;
  tenon_report* report;
  REFUSED(tenon_fit_import(NULL, 0, options, &fit, &error), "");
  OK(tenon_fit_import(tables, 1, options, &fit, &error));
  NEAR(marginal(fit, "2 * mu", "quantile", 0.5), 5, 1e-12);

  /* All that needs a model is refused. */
  const tenon_fit* fits[] = {fit};
  const char* checks[] = {"seeds", "priors", "predictive", "chain"};
  for (int k = 0; k < 4; ++k) REFUSED(tenon_fit_check(fit, checks[k], NULL, &report, &error), "");
  REFUSED(tenon_fit_extend(fit, NULL, &longer, &error), "");
  REFUSED(tenon_fit_predict(fit, NULL, 0, NULL, &report, &error), "");
  REFUSED(tenon_fit_score(fit, NULL, 0, NULL, &report, &error), "");
  REFUSED(tenon_fit_rank(fits, checks, 1, NULL, &report, &error), "");
  REFUSED(tenon_fit_rank(NULL, NULL, 0, NULL, &report, &error), "");
  tenon_fit_free(fit);
  tenon_options_free(options);
  tenon_table_free(draws);
}

static void a_simulated_table_is_fitted_as_it_is(void** state) {
  (void)state;
  const char* file =
      "[[outcome]]\nname = 'y'\ndata = 'data'\nformula = 'y ~ 1'\nfamily = 'gaussian'";
  const char* study = "subjects = 2500\nparameters = {beta = 7, sigma = 1}";
  tenon_simulator* simulator;
  tenon_report* report;
  tenon_table* data;
  tenon_model* model;
  OK(tenon_simulator_parse(file, study, NULL, 0, NULL, NULL, &simulator, &error));
  OK(tenon_simulator_run(simulator, NULL, NULL, &report, &error));
  tenon_simulator_free(simulator);
  OK(tenon_report_table(report, "data[data]", &data, &error));
  const tenon_table* tables[] = {data};
  OK(tenon_model_parse(file, tables, 1, NULL, &model, &error));
  tenon_fit* fit = make_fit(model, "inla");
  NEAR(marginal(fit, kMean, "quantile", 0.5), 7, 4.0 / 50);
  tenon_fit_free(fit);
  tenon_model_free(model);
  tenon_table_free(data);
  tenon_report_free(report);
}

static void accents_are_equal_however_they_are_typed(void** state) {
  (void)state;
  const char* file =
      "[[outcome]]\nname = 'é'\ndata = 'é'\nformula = 'é ~ 1'\nfamily = 'gaussian'\n"
      "[priors]\nbeta = 'normal(0, 1)'\nsigma = 'fixed(1)'";
  const char* decomposed = "e\xCC\x81";
  double y[] = {1, 2, 3, 4};
  tenon_table* data;
  tenon_model* model;
  OK(tenon_table_new(decomposed, &data, &error));
  OK(tenon_table_add_numbers(data, decomposed, y, 4, &error));
  OK(tenon_table_get_numbers(data, decomposed, y, 4, &error));
  const tenon_table* tables[] = {data};
  OK(tenon_model_parse(file, tables, 1, NULL, &model, &error));
  tenon_fit* fit = make_fit(model, "inla");
  NEAR(marginal(fit, "beta[e\xCC\x81,Intercept]", "quantile", 0.5), 2, 1e-3);
  tenon_fit_free(fit);
  tenon_model_free(model);
  tenon_table_free(data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(marginals_match_the_closed_form),
      cmocka_unit_test(a_model_is_rebuilt_on_new_tables),
      cmocka_unit_test(a_report_outlives_what_it_came_from),
      cmocka_unit_test(other_posteriors_are_not_compared),
      cmocka_unit_test(too_many_draws_are_refused),
      cmocka_unit_test(a_fit_passes_through_a_buffer),
      cmocka_unit_test(draws_in_arrays_become_a_fit),
      cmocka_unit_test(a_simulated_table_is_fitted_as_it_is),
      cmocka_unit_test(accents_are_equal_however_they_are_typed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
