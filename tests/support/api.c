#include "support/api.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

tenon_error* error;

void check_status(tenon_status status, tenon_status expected, const char* fragment,
                  const char* file, int line) {
  const char* message = tenon_error_message(error);
  const int holds =
      status == expected && tenon_error_status(error) == status && strstr(message, fragment);
  if (!holds) print_error("status %d: %s\n", (int)status, message);
  tenon_error_free(error);
  error = NULL;
  if (!holds) _fail(file, line);
}

void check_near(double actual, double expected, double tolerance, const char* file, int line) {
  if (fabs(actual - expected) <= tolerance) return;
  print_error("%.17g is not %.17g +- %g\n", actual, expected, tolerance);
  _fail(file, line);
}

tenon_options* make_options(const char* settings) {
  tenon_options* options;
  char key[64], value[256];
  OK(tenon_options_new(&options, &error));
  for (int used; sscanf(settings, " %63[^=]=%255s%n", key, value, &used) == 2; settings += used) {
    OK(tenon_options_set(options, key, value, &error));
  }
  return options;
}

tenon_table* make_data(double last) {
  const double y[] = {1, 2, 3, last};
  tenon_table* table;
  OK(tenon_table_new("data", &table, &error));
  OK(tenon_table_add_numbers(table, "y", y, 4, &error));
  return table;
}

tenon_model* make_model(double last, const char* formula, const char* prior) {
  char text[512];
  snprintf(text, sizeof text,
           "[[outcome]]\nname = 'y'\ndata = 'data'\nformula = '%s'\nfamily = 'gaussian'\n"
           "[priors]\nbeta = '%s'\nsigma = 'fixed(1)'\n",
           formula, prior);
  tenon_table* data = make_data(last);
  const tenon_table* tables[] = {data};
  tenon_model* model;
  OK(tenon_model_parse(text, tables, 1, NULL, &model, &error));
  tenon_table_free(data);
  return model;
}

tenon_fit* make_fit(const tenon_model* model, const char* method) {
  tenon_options* options;
  tenon_fit* fit;
  OK(tenon_options_new(&options, &error));
  OK(tenon_options_set(options, "method", method, &error));
  OK(tenon_fit_new(model, options, &fit, &error));
  tenon_options_free(options);
  return fit;
}

double first_number(const tenon_report* report, const char* part, const char* column) {
  tenon_table* table;
  double values[16];
  OK(tenon_report_table(report, part, &table, &error));
  OK(tenon_table_get_numbers(table, column, values, 16, &error));
  tenon_table_free(table);
  return values[0];
}
