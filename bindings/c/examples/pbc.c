/* Fits a joint model to the PBC trial from columns in memory, by both engines, and compares them.
 * Usage: pbc FOLDER, where FOLDER holds visits.csv and patients.csv. */
#include <stdio.h>
#include <stdlib.h>
#include <tenon.h>

enum { kVisits = 1945, kPatients = 312, kLine = 4096 };

static const char kModel[] =
    "subject = 'id'\n"
    "time = 'time'\n"
    "[[outcome]]\n"
    "name = 'bili'\n"
    "data = 'visits'\n"
    "formula = 'log(bili) ~ time + (1 + time | id)'\n"
    "family = 'gaussian'\n"
    "[[outcome]]\n"
    "name = 'death'\n"
    "data = 'patients'\n"
    "formula = \"Surv(years, status == 'dead') ~ drug + value(bili)\"\n"
    "family = 'weibull'\n";

static tenon_error* error;

static void fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void check(tenon_status status) {
  if (status != TENON_OK) fail(tenon_error_message(error));
}

/* Opens one of the data files, and passes over its header. */
static FILE* open_data(const char* folder, const char* name) {
  char line[kLine];
  snprintf(line, sizeof line, "%s/%s", folder, name);
  FILE* file = fopen(line, "r");
  if (file == NULL || fgets(line, sizeof line, file) == NULL) fail("cannot read the PBC data");
  return file;
}

static tenon_table* load_visits(const char* folder) {
  double id[kVisits], time[kVisits], bili[kVisits];
  FILE* file = open_data(folder, "visits.csv");
  for (int i = 0; i < kVisits; ++i) {
    if (fscanf(file, "%lf,%lf,%*d,%lf%*s", &id[i], &time[i], &bili[i]) != 3) fail("a bad visit");
  }
  fclose(file);
  tenon_table* table;
  check(tenon_table_new("visits", &table, &error));
  check(tenon_table_add_numbers(table, "id", id, kVisits, &error));
  check(tenon_table_add_numbers(table, "time", time, kVisits, &error));
  check(tenon_table_add_numbers(table, "bili", bili, kVisits, &error));
  return table;
}

static tenon_table* load_patients(const char* folder) {
  double id[kPatients], years[kPatients], drug[kPatients];
  char words[kPatients][16];
  const char* status[kPatients];
  FILE* file = open_data(folder, "patients.csv");
  for (int i = 0; i < kPatients; ++i) {
    const int fields =
        fscanf(file, "%lf,%lf,%15[^,],%lf%*s", &id[i], &years[i], words[i], &drug[i]);
    if (fields != 4) fail("a bad patient");
    status[i] = words[i];
  }
  fclose(file);
  tenon_table* table;
  check(tenon_table_new("patients", &table, &error));
  check(tenon_table_add_numbers(table, "id", id, kPatients, &error));
  check(tenon_table_add_numbers(table, "years", years, kPatients, &error));
  check(tenon_table_add_text(table, "status", status, kPatients, &error));
  check(tenon_table_add_numbers(table, "drug", drug, kPatients, &error));
  return table;
}

int main(int count, char** arguments) {
  if (count != 2) fail("give the folder of the PBC data");
  tenon_table *visits = load_visits(arguments[1]), *patients = load_patients(arguments[1]);
  const tenon_table* tables[] = {visits, patients};
  tenon_model* model;
  tenon_options* options;
  tenon_fit *inla, *mcmc;
  tenon_comparison* comparison;
  tenon_report* report;
  const char* text;

  check(tenon_model_parse(kModel, tables, 2, NULL, &model, &error));
  check(tenon_fit_new(model, NULL, &inla, &error));
  check(tenon_options_new(&options, &error));
  check(tenon_options_set(options, "method", "mcmc", &error));
  check(tenon_fit_new(model, options, &mcmc, &error));
  check(tenon_comparison_new(inla, mcmc, NULL, &comparison, &error));
  check(tenon_comparison_report(comparison, NULL, &report, &error));
  check(tenon_report_render(report, "parameters", "text", &text, &error));
  fputs(text, stdout);

  tenon_report_free(report);
  tenon_comparison_free(comparison);
  tenon_fit_free(mcmc);
  tenon_fit_free(inla);
  tenon_options_free(options);
  tenon_model_free(model);
  tenon_table_free(patients);
  tenon_table_free(visits);
  return 0;
}
