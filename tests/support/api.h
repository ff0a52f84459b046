/* What the tests of the C interface share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <tenon.h>
/* cmocka needs the headers above. */
#include <cmocka.h>

/* The last argument of the calls that OK and FAILS check. */
extern tenon_error* error;

void check_status(tenon_status status, tenon_status expected, const char* fragment,
                  const char* file, int line);
#define OK(call) check_status(call, TENON_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, fragment) check_status(call, status, fragment, __FILE__, __LINE__)
#define REFUSED(call, fragment) FAILS(call, TENON_INVALID_ARGUMENT, fragment)

void check_near(double actual, double expected, double tolerance, const char* file, int line);
#define NEAR(actual, expected, tolerance) \
  check_near(actual, expected, tolerance, __FILE__, __LINE__)

/* From settings such as "method=mcmc draws=20". */
tenon_options* make_options(const char* settings);
/* The table "data", with the column y = (1, 2, 3, last). */
tenon_table* make_data(double last);
/* y ~ N(beta, 1) on that table. With the prior normal(0, 1), beta's posterior is normal, with mean
 * (6 + last) / 5 and variance 1 / 5. */
tenon_model* make_model(double last, const char* formula, const char* prior);
tenon_fit* make_fit(const tenon_model* model, const char* method);
/* The first cell of a column of a part. */
double first_number(const tenon_report* report, const char* part, const char* column);
