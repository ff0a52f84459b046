/* Runs steps through the C interface, on the model.toml of the working directory, and prints each
 * one's name, CPU seconds, elapsed seconds and the process's peak memory so far, in kB.
 * Usage: bench_steps [OPTION=VALUE | STEP | STEP:ARGUMENT]... */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon.h>
#include <time.h>

static tenon_error* error;
static tenon_options* options;
static tenon_model* model;
static tenon_fit *fit, *earlier_fit;
static tenon_comparison* comparison;
static tenon_report* report;

static tenon_status fit_model(void) {
  earlier_fit = fit;
  return tenon_fit_new(model, options, &fit, &error);
}

static tenon_status load(const char* path) {
  earlier_fit = fit;
  return tenon_fit_read(path, options, &fit, &error);
}

static tenon_status compare(void) {
  const tenon_status status = tenon_comparison_new(fit, earlier_fit, options, &comparison, &error);
  return status != TENON_OK ? status
                            : tenon_comparison_report(comparison, options, &report, &error);
}

/* For the fitted subjects, or for those whose visits are in a file. */
static tenon_status predict(const char* path) {
  tenon_table* table = NULL;
  if (path != NULL && tenon_table_read("visits.csv", path, &table, &error) != TENON_OK) {
    return tenon_error_status(error);
  }
  const tenon_table* tables[] = {table};
  return tenon_fit_predict(fit, tables, table != NULL, options, &report, &error);
}

static tenon_status rank(void) {
  const tenon_fit* fits[] = {fit};
  const char* names[] = {"model"};
  return tenon_fit_rank(fits, names, 1, options, &report, &error);
}

static tenon_status simulate(const char* directory) {
  tenon_simulator* simulator;
  const tenon_status status =
      tenon_simulator_read("model.toml", NULL, NULL, 0, fit, options, &simulator, &error);
  return status != TENON_OK ? status
                            : tenon_simulator_run(simulator, options, directory, &report, &error);
}

static tenon_status run(const char* step, const char* argument) {
  if (!strcmp(step, "read"))
    return tenon_model_read("model.toml", NULL, 0, options, &model, &error);
  if (!strcmp(step, "fit")) return fit_model();
  if (!strcmp(step, "save")) return tenon_fit_write(fit, options, argument, &error);
  if (!strcmp(step, "load")) return load(argument);
  if (!strcmp(step, "report")) return tenon_fit_report(fit, options, &report, &error);
  if (!strcmp(step, "check")) return tenon_fit_check(fit, argument, options, &report, &error);
  if (!strcmp(step, "compare")) return compare();
  if (!strcmp(step, "rank")) return rank();
  if (!strcmp(step, "predict")) return predict(argument);
  if (!strcmp(step, "score")) return tenon_fit_score(fit, NULL, 0, options, &report, &error);
  if (!strcmp(step, "simulate")) return simulate(argument);
  /* Any other step is a format for the last report. */
  return tenon_report_write(report, NULL, step, argument, &error);
}

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* getrusage() would count the memory of the process that started this one. */
static long peak_memory(void) {
  FILE* status = fopen("/proc/self/status", "r");
  if (status == NULL) return 0;
  long kilobytes = 0;
  for (char line[256]; fgets(line, sizeof line, status) != NULL;) {
    if (!strncmp(line, "VmHWM:", 6)) kilobytes = strtol(line + 6, NULL, 10);
  }
  fclose(status);
  return kilobytes;
}

/* Ends the word at the mark, and returns what follows it, or NULL. */
static char* split(char* word, char mark) {
  char* rest = strchr(word, mark);
  if (rest != NULL) *rest++ = '\0';
  return rest;
}

static tenon_status obey(char* word) {
  const char* value = split(word, '=');
  if (value != NULL) return tenon_options_set(options, word, value, &error);
  const char* argument = split(word, ':');
  const double cpu_start = seconds(CLOCK_PROCESS_CPUTIME_ID);
  const double start = seconds(CLOCK_MONOTONIC);
  const tenon_status status = run(word, argument);
  const double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
  const double elapsed = seconds(CLOCK_MONOTONIC) - start;
  printf("%s %f %f %ld\n", word, cpu, elapsed, peak_memory());
  return status;
}

int main(int count, char** words) {
  tenon_status status = tenon_options_new(&options, &error);
  for (int i = 1; i < count && status == TENON_OK; ++i) status = obey(words[i]);
  fputs(tenon_error_message(error), stderr);
  return status;
}
