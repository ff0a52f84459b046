/* Prints the CPU seconds that building a model, fitting it and summarising the fit take, on one
 * thread. Usage: bench_time_fit MODEL.toml METHOD */
#include <stdio.h>
#include <stdlib.h>
#include <tenon.h>
#include <time.h>

static tenon_error* error;

static void require(tenon_status status) {
  if (status == TENON_OK) return;
  fprintf(stderr, "%s\n", tenon_error_message(error));
  exit(1);
}

static void print_lap(clock_t* start) {
  const clock_t now = clock();
  printf("%f\n", (double)(now - *start) / CLOCKS_PER_SEC);
  *start = now;
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  tenon_options* options;
  require(tenon_options_new(&options, &error));
  require(tenon_options_set(options, "method", arguments[2], &error));
  require(tenon_options_set(options, "threads", "1", &error));

  clock_t start = clock();
  tenon_model* model;
  require(tenon_model_read(arguments[1], NULL, 0, &model, &error));
  print_lap(&start);

  tenon_fit* fit;
  require(tenon_fit_new(model, options, &fit, &error));
  print_lap(&start);

  tenon_report* report;
  const char* text;
  require(tenon_fit_report(fit, options, &report, &error));
  require(tenon_report_render(report, "parameters", "json", &text, &error));
  print_lap(&start);

  tenon_report_free(report);
  tenon_fit_free(fit);
  tenon_model_free(model);
  tenon_options_free(options);
  return 0;
}
