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
  REFUSED(tenon_model_rebuild(model, NULL, 0, &rebuilt, &error), "table");
  OK(tenon_model_rebuild(model, tables, 1, &rebuilt, &error));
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(marginals_match_the_closed_form),
      cmocka_unit_test(a_model_is_rebuilt_on_new_tables),
      cmocka_unit_test(a_report_outlives_what_it_came_from),
      cmocka_unit_test(other_posteriors_are_not_compared),
      cmocka_unit_test(too_many_draws_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
