/* C's part in overhead.py. */
#include <stdio.h>
#include <stdlib.h>
#include <tenon.h>
#include <time.h>

enum { kNumeric = 3, kWidth = 16, kMostTables = 2, kMostParameters = 100 };

typedef struct {
  const char* name;
  int rows;
  char names[kNumeric + 1][kWidth];
  double* numbers[kNumeric];
  const char** text;
} Columns;

static tenon_error* error;

static void require(int holds) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", tenon_error_message(error));
  exit(1);
}

static Columns load(const char* name) {
  Columns data = {.name = name};
  FILE* file = fopen(name, "r");
  require(file != NULL && fscanf(file, "%d", &data.rows) == 1);
  for (int k = 0; k <= kNumeric; ++k) require(fscanf(file, "%15s", data.names[k]) == 1);
  for (int k = 0; k < kNumeric; ++k) data.numbers[k] = calloc(data.rows, sizeof(double));
  data.text = calloc(data.rows, sizeof(char*));
  for (int i = 0; i < data.rows; ++i) {
    for (int k = 0; k < kNumeric; ++k) require(fscanf(file, "%lf", &data.numbers[k][i]) == 1);
    char* cell = malloc(kWidth);
    require(fscanf(file, "%15s", cell) == 1);
    data.text[i] = cell;
  }
  fclose(file);
  return data;
}

static tenon_table* hand_over(const Columns* data) {
  tenon_table* table;
  require(!tenon_table_new(data->name, &table, &error));
  for (int k = 0; k < kNumeric; ++k) {
    require(!tenon_table_add_numbers(table, data->names[k], data->numbers[k], data->rows, &error));
  }
  require(!tenon_table_add_text(table, data->names[kNumeric], data->text, data->rows, &error));
  return table;
}

static void run(const Columns* data, int count, const tenon_options* options) {
  tenon_table *tables[kMostTables], *parameters;
  tenon_model* model;
  tenon_fit* fit;
  tenon_report* report;
  double means[kMostParameters];
  const clock_t start = clock();
  for (int t = 0; t < count; ++t) tables[t] = hand_over(&data[t]);
  const clock_t handed = clock();
  require(!tenon_model_read("model.toml", (const tenon_table* const*)tables, count, options, &model,
                            &error));
  for (int t = 0; t < count; ++t) tenon_table_free(tables[t]);
  require(!tenon_fit_new(model, options, &fit, &error));
  require(!tenon_fit_report(fit, options, &report, &error));
  require(!tenon_report_table(report, "parameters", &parameters, &error));
  require(!tenon_table_get_numbers(parameters, "mean", means, kMostParameters, &error));
  printf("%f %f\n", (double)(handed - start) / CLOCKS_PER_SEC,
         (double)(clock() - start) / CLOCKS_PER_SEC);
  tenon_table_free(parameters);
  tenon_report_free(report);
  tenon_fit_free(fit);
  tenon_model_free(model);
}

int main(int count, char** arguments) {
  const int tables = count - 2;
  require(tables >= 1 && tables <= kMostTables);
  Columns data[kMostTables];
  for (int t = 0; t < tables; ++t) data[t] = load(arguments[t + 2]);
  tenon_options* options;
  require(!tenon_options_new(&options, &error));
  require(!tenon_options_set(options, "threads", "1", &error));
  for (int runs = atoi(arguments[1]); runs > 0; --runs) run(data, tables, options);
  return 0;
}
