#include "support/workflow.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { kSubjects = 24, kVisits = 3, kRows = kSubjects * kVisits };

/* The crossed effect `site` gives the sparse factorisation something to do. */
static const char kModel[] =
    "subject = 'id'\n time = 'time'\n"
    "[[outcome]]\n name = 'y'\n data = 'visits'\n family = 'gaussian'\n"
    "formula = 'y ~ time + (1 | id) + (1 | site)'\n"
    "[[outcome]]\n name = 'death'\n data = 'patients'\n family = 'exponential'\n"
    "formula = 'Surv(years, dead) ~ arm + value(y)'\n"
    "[priors]\n alpha = 'normal(0.25, 0.5)'\n";

static void absorb(Workflow* flow, const void* bytes, int64_t size) {
  for (int64_t i = 0; i < size; ++i) {
    flow->digest = (flow->digest ^ ((const unsigned char*)bytes)[i]) * 1099511628211U + 1;
  }
}

static int absorb_part(Workflow* flow, const tenon_report* report, const char* part,
                       const char* format) {
  const char* text;
  if (tenon_report_render(report, part, format, &text, &flow->error)) return 1;
  for (; *text != 0; ++text) absorb(flow, text, 1);
  return 0;
}

/* Takes in one part of the report that a call has just made, if it has, and frees the report. */
static int finish(Workflow* flow, int failed, tenon_report* report, const char* part) {
  if (!failed && flow->inspect != NULL) flow->inspect(report);
  failed = failed || absorb_part(flow, report, part, "csv") ||
           absorb_part(flow, report, part, "json") || absorb_part(flow, report, part, "text");
  tenon_report_free(report);
  return failed;
}

static int set(Workflow* flow, const char* key, const char* value) {
  return tenon_options_set(flow->options, key, value, &flow->error);
}

static int step_options(Workflow* flow) {
  tenon_options_free(flow->options);
  return tenon_options_new(&flow->options, &flow->error) ||
         tenon_options_set_progress(flow->options, flow->progress, flow->context, &flow->error) ||
         set(flow, "threads", flow->threads) || set(flow, "inla_tolerance", "0.5") ||
         set(flow, "chains", "2") || set(flow, "warmup", "20") || set(flow, "draws", "20") ||
         set(flow, "max_depth", "3") || set(flow, "quantiles", "0.25,0.75") ||
         set(flow, "quantity", "beta[y,time] / sigma[y] > 0.5") || set(flow, "seeds", "2") ||
         set(flow, "prior", "alpha = normal(0, 0.25)") || set(flow, "replicates", "20") ||
         set(flow, "from", "1.1") || set(flow, "horizon", "2.5") ||
         set(flow, "prediction_draws", "32") || set(flow, "keep_data", "true");
}

static int make_tables(Workflow* flow) {
  double visit_id[kRows], time[kRows], site[kRows], y[kRows];
  double id[kSubjects], years[kSubjects], dead[kSubjects];
  const char* arm[kSubjects];
  for (int row = 0; row < kRows; ++row) {
    const int i = row / kVisits;
    visit_id[row] = id[i] = i;
    time[row] = 0.5 * (row % kVisits);
    site[row] = row % 5;
    y[row] = 0.3 * (i * 5 % 7) + 0.4 * time[row] + 0.2 * site[row] + 0.1 * (row * 7 % 11);
    years[i] = 1.25 + 0.25 * (i * 3 % 8);
    dead[i] = i % 3 != 0;
    arm[i] = i % 2 != 0 ? "I\xC3\xA9" : "ib";
  }
  tenon_table **visits = &flow->tables[0], **patients = &flow->tables[1];
  tenon_error** error = &flow->error;
  tenon_table_free(*visits);
  tenon_table_free(*patients);
  *patients = NULL;
  return tenon_table_new("visits", visits, error) ||
         tenon_table_add_numbers(*visits, "id", visit_id, kRows, error) ||
         tenon_table_add_numbers(*visits, "time", time, kRows, error) ||
         tenon_table_add_numbers(*visits, "site", site, kRows, error) ||
         tenon_table_add_numbers(*visits, "y", y, kRows, error) ||
         tenon_table_new("patients", patients, error) ||
         tenon_table_add_numbers(*patients, "id", id, kSubjects, error) ||
         tenon_table_add_numbers(*patients, "years", years, kSubjects, error) ||
         tenon_table_add_numbers(*patients, "dead", dead, kSubjects, error) ||
         tenon_table_add_text(*patients, "arm", arm, kSubjects, error);
}

static const tenon_table* const* tables_of(const Workflow* flow) {
  return (const tenon_table* const*)flow->tables;
}

static int step_model(Workflow* flow) {
  tenon_model_free(flow->model);
  return tenon_model_parse(kModel, tables_of(flow), 2, NULL, &flow->model, &flow->error);
}

static int fit_by(Workflow* flow, const char* method, tenon_fit** fit) {
  tenon_fit_free(*fit);
  *fit = NULL;
  return set(flow, "method", method) ||
         tenon_fit_new(flow->model, flow->options, fit, &flow->error);
}

static int fit_inla(Workflow* flow) { return fit_by(flow, "inla", &flow->inla); }
static int fit_mcmc(Workflow* flow) { return fit_by(flow, "mcmc", &flow->mcmc); }

static int describe_model(Workflow* flow) {
  tenon_report* report;
  const int failed = tenon_model_report(flow->model, flow->options, &report, &flow->error);
  return finish(flow, failed, report, "priors");
}

static int summarise(Workflow* flow, const tenon_fit* fit, const char* part) {
  tenon_report* report;
  const int failed = tenon_fit_report(fit, flow->options, &report, &flow->error);
  return finish(flow, failed, report, part);
}

static int summarise_fits(Workflow* flow) {
  return summarise(flow, flow->inla, "parameters") || summarise(flow, flow->mcmc, "parameters");
}

static int evaluate_marginal(Workflow* flow) {
  double x = 0.5;
  if (tenon_fit_marginal(flow->inla, "exp(beta[y,time])", "quantile", &x, 1, &x, &flow->error)) {
    return 1;
  }
  absorb(flow, &x, sizeof x);
  return 0;
}

static int compare(Workflow* flow) {
  tenon_comparison* comparison;
  tenon_report* report = NULL;
  const int failed =
      tenon_comparison_new(flow->inla, flow->mcmc, flow->options, &comparison, &flow->error) ||
      tenon_comparison_report(comparison, flow->options, &report, &flow->error);
  tenon_comparison_free(comparison);
  return finish(flow, failed, report, "parameters");
}

static int draw_page(Workflow* flow) {
  tenon_report* report;
  const char* page; /* it holds a timing, so only the figure counts as a result */
  const int failed = tenon_fit_report(flow->mcmc, flow->options, &report, &flow->error) ||
                     tenon_report_render(report, NULL, "html", &page, &flow->error) ||
                     absorb_part(flow, report, "density_plot", "svg");
  tenon_report_free(report);
  return failed;
}

static int extend(Workflow* flow) {
  tenon_fit* longer;
  const int failed = tenon_fit_extend(flow->mcmc, flow->options, &longer, &flow->error) ||
                     summarise(flow, longer, "parameters");
  tenon_fit_free(longer);
  return failed;
}

static int save_and_load(Workflow* flow) {
  char bytes[1 << 18];
  int64_t size;
  tenon_fit* loaded = NULL;
  const int failed =
      tenon_fit_encode(flow->mcmc, flow->options, bytes, sizeof bytes, &size, &flow->error) ||
      tenon_fit_decode(bytes, size, flow->options, &loaded, &flow->error) ||
      summarise(flow, loaded, "parameters");
  tenon_fit_free(loaded);
  return failed;
}

static int check(Workflow* flow, const tenon_fit* fit, const char* kind, const char* part) {
  tenon_report* report;
  const int failed = tenon_fit_check(fit, kind, flow->options, &report, &flow->error);
  return finish(flow, failed, report, part);
}

static int import_and_diagnose(Workflow* flow) {
  tenon_report* report;
  tenon_table* draws = NULL;
  tenon_fit* imported = NULL;
  const int failed = tenon_fit_report(flow->mcmc, NULL, &report, &flow->error) ||
                     tenon_report_table(report, "draws", &draws, &flow->error) ||
                     tenon_fit_import((const tenon_table* const*)&draws, 1, flow->options,
                                      &imported, &flow->error) ||
                     check(flow, imported, "chains", "parameters");
  tenon_fit_free(imported);
  tenon_table_free(draws);
  tenon_report_free(report);
  return failed;
}

static int vary_seeds(Workflow* flow) { return check(flow, flow->mcmc, "seeds", "parameters"); }
static int vary_priors(Workflow* flow) { return check(flow, flow->mcmc, "priors", "parameters"); }
static int replicate(Workflow* flow) { return check(flow, flow->mcmc, "predictive", "statistics"); }

static int rank(Workflow* flow) {
  const tenon_fit* fits[] = {flow->mcmc, flow->mcmc};
  const char* names[] = {"one", "other"};
  tenon_report* report;
  const int failed = tenon_fit_rank(fits, names, 2, flow->options, &report, &flow->error);
  return finish(flow, failed, report, "criteria");
}

static int predict(Workflow* flow) {
  tenon_report* report;
  const int failed =
      tenon_fit_predict(flow->inla, tables_of(flow), 2, flow->options, &report, &flow->error);
  return finish(flow, failed, report, "predictions");
}

static int contrast_arms(Workflow* flow) {
  tenon_options* options;
  tenon_report* report = NULL;
  const int failed = tenon_options_new(&options, &flow->error) ||
                     tenon_options_set(options, "threads", flow->threads, &flow->error) ||
                     tenon_options_set(options, "prediction_draws", "32", &flow->error) ||
                     tenon_options_set(options, "by", "arm", &flow->error) ||
                     tenon_fit_predict(flow->mcmc, NULL, 0, options, &report, &flow->error);
  tenon_options_free(options);
  return finish(flow, failed, report, "contrasts");
}

static int score(Workflow* flow) {
  tenon_report* report;
  const int failed = tenon_fit_score(flow->mcmc, NULL, 0, flow->options, &report, &flow->error);
  return finish(flow, failed, report, "scores");
}

static int simulate(Workflow* flow) {
  tenon_simulator* simulator;
  tenon_report* report = NULL;
  const int failed = tenon_simulator_parse(kModel, NULL, tables_of(flow), 2, flow->inla,
                                           flow->options, &simulator, &flow->error) ||
                     tenon_simulator_run(simulator, flow->options, NULL, &report, &flow->error);
  tenon_simulator_free(simulator);
  return finish(flow, failed, report, "data[patients]");
}

static int run_design(Workflow* flow) {
  static const char kArms[] =
      "[[outcome]]\n name = 'y'\n data = 'trial'\n family = 'binomial'\n formula = 'y ~ arm'";
  char path[] = "/tmp/tenon-model-XXXXXX", text[512];
  const int file = mkstemp(path);
  if (write(file, kArms, sizeof kArms - 1) < 0 || close(file) != 0) abort();
  snprintf(text, sizeof text,
           "trials = 4\n arms.arm = {a = 9, b = 9}\n parameters.beta = 0.5\n"
           "success = {quantity = 'beta[y,arm=b] > 0', above = 0.75}\n"
           "[[analysis]]\n name = 'logistic'\n model = '%s'",
           path);
  tenon_design* design;
  tenon_report* report = NULL;
  const int failed =
      tenon_design_parse(text, NULL, 0, NULL, flow->options, &design, &flow->error) ||
      tenon_design_run(design, flow->options, &report, &flow->error);
  tenon_design_free(design);
  unlink(path);
  return finish(flow, failed, report, "estimates");
}

const Step kSteps[] = {
    {"options", step_options},
    {"tables", make_tables},
    {"model", step_model},
    {"INLA", fit_inla},
    {"MCMC", fit_mcmc},
    {"model report", describe_model},
    {"fit report", summarise_fits},
    {"marginal", evaluate_marginal},
    {"comparison", compare},
    {"page", draw_page},
    {"extension", extend},
    {"saving", save_and_load},
    {"diagnosis", import_and_diagnose},
    {"seeds", vary_seeds},
    {"priors", vary_priors},
    {"replicates", replicate},
    {"ranking", rank},
    {"prediction", predict},
    {"contrasts", contrast_arms},
    {"score", score},
    {"simulation", simulate},
    {"design", run_design},
};
const int kStepCount = sizeof kSteps / sizeof *kSteps;

int run_steps(Workflow* flow, int first, int end) {
  for (const Step* step = kSteps + first; step < kSteps + end; ++step) {
    if (!step->fails(flow)) continue;
    fprintf(stderr, "%s: %s\n", step->name, tenon_error_message(flow->error));
    tenon_error_free(flow->error);
    return 1;
  }
  return 0;
}

void free_workflow(Workflow* flow) {
  tenon_options_free(flow->options);
  tenon_table_free(flow->tables[0]);
  tenon_table_free(flow->tables[1]);
  tenon_model_free(flow->model);
  tenon_fit_free(flow->inla);
  tenon_fit_free(flow->mcmc);
}

uint64_t whole_pass(const char* threads) {
  Workflow flow = {.threads = threads};
  const int failed = run_steps(&flow, 0, kStepCount);
  free_workflow(&flow);
  return failed ? 0 : flow.digest;
}
