/* tenon: Bayesian longitudinal, survival, joint and basket-trial models, by INLA and by MCMC.
 *
 *     tables + model file -> model -> fit -> comparison
 *                              \       |       /
 *                                    report -> tables, text, JSON, CSV
 *
 * These rules hold for every function.
 *
 * Errors.    A function that can fail returns a status, TENON_OK or another of the numbers below.
 *            Its last argument, `error`, may be NULL. Otherwise *error is set: to NULL on success,
 *            and on failure to a handle that the caller frees. A failed call sets the handle or
 *            text that it would have returned to NULL, and changes nothing else. A NULL argument is
 *            an error unless the function says what it means.
 * Ownership. Arguments are copied. The caller frees each handle with its _free function, in any
 *            order: a fit keeps what it needs of its model, and so on. Freeing NULL does nothing.
 * Threads.   Any number of threads may use a handle at once through `const` pointers. A call that
 *            takes it through a plain pointer must have it alone. There is no global state.
 * Text.      Strings are UTF-8 and end in a zero byte. The locale changes nothing.
 *
 * The library never prints, exits or installs a signal handler.
 */
#ifndef TENON_H
#define TENON_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_error tenon_error;
typedef struct tenon_options tenon_options;
typedef struct tenon_table tenon_table;
typedef struct tenon_model tenon_model;
typedef struct tenon_fit tenon_fit;
typedef struct tenon_comparison tenon_comparison;
typedef struct tenon_report tenon_report;

/* The library's version, as in "1.0.0". The text is static. Thread-safe. */
const char* tenon_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef int32_t tenon_status;
enum {
  TENON_OK = 0,
  TENON_INVALID_ARGUMENT = 1, /* a call's argument, or an option */
  TENON_INVALID_MODEL = 2,    /* the model file, a formula, a prior or a quantity */
  TENON_INVALID_DATA = 3,
  TENON_FILE_ERROR = 4, /* a file cannot be read or written */
  TENON_LIMIT = 5,      /* the input is past one of the documented limits */
  TENON_MISMATCH = 6,   /* fits of different posteriors */
  TENON_NUMERICAL = 7,
  TENON_CANCELLED = 8,
  TENON_OUT_OF_MEMORY = 9,
  TENON_INTERNAL = 10
};

/* The status that the failed call returned; TENON_OK for NULL. Thread-safe. */
tenon_status tenon_error_status(const tenon_error* error);

/* What is wrong, where, and how to mend it; "" for NULL. The error owns the text. Thread-safe. */
const char* tenon_error_message(const tenon_error* error);

/* Where the input is wrong. `field` is "table", "row", "column", "key" (of the model file) or
 * "position" (in that key's formula); rows and positions count from 1. Gives "" where the field
 * does not apply. The error owns the text. Thread-safe. */
const char* tenon_error_place(const tenon_error* error, const char* field);

/* Frees the error and its texts, which no other thread may be using. */
void tenon_error_free(tenon_error* error);

/* ---- Options --------------------------------------------------------------------------------- */

/* Makes options that hold the defaults; so does NULL, wherever options are read. One set can serve
 * every call, each of which reads the keys that concern it. The caller frees it. Thread-safe. */
tenon_status tenon_options_new(tenon_options** options, tenon_error** error);

/* Sets a key, as in ("method", "mcmc") or ("draws", "2000"); the manual lists them. An unknown key
 * or a bad value is an error. The keys "quantity", "show" and "hide" collect their values, and the
 * others keep the last. Needs the options alone. */
tenon_status tenon_options_set(tenon_options* options, const char* key, const char* value,
                               tenon_error** error);

/* Told the stage of a long call and the part of it that is done, from 0 to 1. It runs only on the
 * thread that made the call, and must return: 0 to go on, or anything else to end the call with
 * TENON_CANCELLED. `stage` is valid until it returns. */
typedef int32_t (*tenon_progress)(void* context, const char* stage, double fraction);

/* Sets the progress callback, or with NULL removes it. `context` stays the caller's, and is used
 * only during calls that are given these options. Needs the options alone. */
tenon_status tenon_options_set_progress(tenon_options* options, tenon_progress callback,
                                        void* context, tenon_error** error);

/* Frees the options, which no other thread may be using. */
void tenon_options_free(tenon_options* options);

/* ---- Tables: data going in, and results coming out ------------------------------------------- */

enum { TENON_NUMBERS = 0, TENON_TEXT = 1 };

/* Makes an empty table. An outcome's `data` key refers to it by `name`. The caller frees it.
 * Thread-safe. */
tenon_status tenon_table_new(const char* name, tenon_table** table, tenon_error** error);

/* Adds a copy of `rows` numbers as a column; NaN is a missing value. A table's columns have equal
 * lengths and different names. Needs the table alone. */
tenon_status tenon_table_add_numbers(tenon_table* table, const char* column, const double* values,
                                     int64_t rows, tenon_error** error);

/* The same for strings; NULL is a missing value. Needs the table alone. */
tenon_status tenon_table_add_text(tenon_table* table, const char* column, const char* const* values,
                                  int64_t rows, tenon_error** error);

/* Counts rows and columns; either pointer may be NULL. Thread-safe. */
tenon_status tenon_table_size(const tenon_table* table, int64_t* rows, int64_t* columns,
                              tenon_error** error);

/* The name and the type (TENON_NUMBERS or TENON_TEXT) of column `index`, from 0; either pointer may
 * be NULL. The table owns the name, until it is changed or freed. Thread-safe. */
tenon_status tenon_table_column(const tenon_table* table, int64_t index, const char** name,
                                int32_t* type, tenon_error** error);

/* Copies a column of numbers into the caller's `values`, which has room for `capacity` of them.
 * What is missing or undefined is NaN. Thread-safe. */
tenon_status tenon_table_get_numbers(const tenon_table* table, const char* column, double* values,
                                     int64_t capacity, tenon_error** error);

/* The same for a column of text. What is missing is NULL. The table owns the strings, until it is
 * changed or freed. Thread-safe. */
tenon_status tenon_table_get_text(const tenon_table* table, const char* column, const char** values,
                                  int64_t capacity, tenon_error** error);

/* Frees the table and its strings, which no other thread may be using. */
void tenon_table_free(tenon_table* table);

/* ---- Models ---------------------------------------------------------------------------------- */

/* Builds the model in a TOML file. With no tables (NULL, 0), each outcome's `data` is a CSV file
 * beside the model file; otherwise it names one of the `count` tables, and no data file is read.
 * The caller frees the model. Thread-safe. */
tenon_status tenon_model_read(const char* path, const tenon_table* const* tables, int64_t count,
                              tenon_model** model, tenon_error** error);

/* The same from a model file's text. Data files are found from the working directory. The caller
 * frees the model. Thread-safe. */
tenon_status tenon_model_parse(const char* text, const tenon_table* const* tables, int64_t count,
                               tenon_model** model, tenon_error** error);

/* Builds `model` again on other tables, with the same levels, bases, cuts and priors, so that its
 * parameters keep their names and meaning. The caller frees the new model. Thread-safe. */
tenon_status tenon_model_rebuild(const tenon_model* model, const tenon_table* const* tables,
                                 int64_t count, tenon_model** rebuilt, tenon_error** error);

/* Fails if tenon_report_write would refuse `path` for this model's results, so that a caller can
 * find out before a long fit. Writes nothing. Thread-safe. */
tenon_status tenon_model_check_output(const tenon_model* model, const char* path,
                                      tenon_error** error);

/* Frees the handle, which no other thread may be using. */
void tenon_model_free(tenon_model* model);

/* ---- Fits ------------------------------------------------------------------------------------ */

/* Fits the model by the options' "method", INLA by default. The caller frees the fit.
 * Thread-safe. */
tenon_status tenon_fit_new(const tenon_model* model, const tenon_options* options, tenon_fit** fit,
                           tenon_error** error);

/* Evaluates the "density", "cdf" or "quantile" `function` of a marginal posterior at `count`
 * points, into the caller's `values`. `quantity` is a parameter's name or an expression, such as
 * "exp(beta[y,time])". Thread-safe. */
tenon_status tenon_fit_marginal(const tenon_fit* fit, const char* quantity, const char* function,
                                const double* points, int64_t count, double* values,
                                tenon_error** error);

/* Frees the handle, which no other thread may be using. */
void tenon_fit_free(tenon_fit* fit);

/* ---- Comparisons ----------------------------------------------------------------------------- */

/* Compares `fit` with `reference`: usually an INLA fit with an MCMC fit. Differences are the first
 * minus the second. If their data, likelihoods or priors differ it fails with TENON_MISMATCH, and
 * says which. The caller frees the comparison. Thread-safe. */
tenon_status tenon_comparison_new(const tenon_fit* fit, const tenon_fit* reference,
                                  const tenon_options* options, tenon_comparison** comparison,
                                  tenon_error** error);

/* Frees the handle, which no other thread may be using. */
void tenon_comparison_free(tenon_comparison* comparison);

/* ---- Reports: every result is a named part of one -------------------------------------------- */

/* What was read and how: outcomes, columns, parameters and priors. The caller frees the report.
 * Thread-safe. */
tenon_status tenon_model_report(const tenon_model* model, const tenon_options* options,
                                tenon_report** report, tenon_error** error);

/* A fit's summaries, diagnostics, priors and draws. The caller frees the report. Thread-safe. */
tenon_status tenon_fit_report(const tenon_fit* fit, const tenon_options* options,
                              tenon_report** report, tenon_error** error);

/* Two fits side by side, with their differences. The caller frees the report. Thread-safe. */
tenon_status tenon_comparison_report(const tenon_comparison* comparison,
                                     const tenon_options* options, tenon_report** report,
                                     tenon_error** error);

/* One part, such as "parameters", as a table. The part "contents" lists them all. The caller frees
 * the table. Thread-safe. */
tenon_status tenon_report_table(const tenon_report* report, const char* part, tenon_table** table,
                                tenon_error** error);

/* One part, or with NULL the whole report, in a `format`: "text", "json" or, for one part, "csv".
 * The report owns the text, until it is freed. Thread-safe. */
tenon_status tenon_report_render(const tenon_report* report, const char* part, const char* format,
                                 const char** text, tenon_error** error);

/* The same into a file, which is replaced whole or not at all. A path that is one of the model's
 * own files is refused. Thread-safe. */
tenon_status tenon_report_write(const tenon_report* report, const char* part, const char* format,
                                const char* path, tenon_error** error);

/* Frees the report and its texts, which no other thread may be using. */
void tenon_report_free(tenon_report* report);

#ifdef __cplusplus
}
#endif

#endif /* TENON_H */
