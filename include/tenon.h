/* tenon: Bayesian longitudinal, survival, joint and basket-trial models, by INLA and by MCMC.
 *
 *     tables + model file -> model -> fit -> comparison    simulator    design
 *                              |       |         |             |          |
 *                              +-------+------ report ---------+----------+
 *                                                |
 *                                tables, text, JSON, CSV, HTML, SVG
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
 *            An array comes with its `count`, and may be NULL if that is 0.
 * Threads.   Any number of threads may use a handle at once through `const` pointers. A call that
 *            takes it through a plain pointer must have it alone. There is no global state.
 * Text.      Strings are UTF-8 and end in a zero byte. The locale changes nothing. Names and labels
 *            are composed (NFC), so the two ways of writing an accent are equal; paths are not.
 * Numbers.   A call runs under the default floating-point modes, and then restores the caller's.
 * Files.     A file is replaced whole or not at all. A path that is one of the files that the
 *            result was read from is refused.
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
typedef struct tenon_simulator tenon_simulator;
typedef struct tenon_design tenon_design;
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
  TENON_FILE_ERROR = 4, /* a file cannot be read, or a path cannot be written to */
  TENON_LIMIT = 5,      /* the input is past one of the documented limits */
  TENON_MISMATCH = 6,   /* fits of different posteriors or data; shards of another design */
  TENON_NUMERICAL = 7,
  TENON_CANCELLED = 8,
  TENON_OUT_OF_MEMORY = 9,
  TENON_INTERNAL = 10,
  TENON_WRITE_FAILED = 11 /* the path was good, but the disk is full, or the pipe closed */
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
 * or a bad value is an error. Keys that stand for lists, such as "quantity", collect their values,
 * and the others keep the last. Needs the options alone. */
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

/* Makes a table of a CSV file. How its text is split depends on the columns that a call asks for,
 * so it can be given to calls, but not added to or looked into. The caller frees it.
 * Thread-safe. */
tenon_status tenon_table_read(const char* name, const char* path, tenon_table** table,
                              tenon_error** error);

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
 * Of the options, `threads` counts. The caller frees the model. Thread-safe. */
tenon_status tenon_model_read(const char* path, const tenon_table* const* tables, int64_t count,
                              const tenon_options* options, tenon_model** model,
                              tenon_error** error);

/* The same from a model file's text. Data files are found from the working directory. The caller
 * frees the model. Thread-safe. */
tenon_status tenon_model_parse(const char* text, const tenon_table* const* tables, int64_t count,
                               const tenon_options* options, tenon_model** model,
                               tenon_error** error);

/* Builds `model` again on other tables, with the same levels, bases, cuts and priors, so that its
 * parameters keep their names and meaning. The caller frees the new model. Thread-safe. */
tenon_status tenon_model_rebuild(const tenon_model* model, const tenon_table* const* tables,
                                 int64_t count, const tenon_options* options, tenon_model** rebuilt,
                                 tenon_error** error);

/* Frees the handle, which no other thread may be using. */
void tenon_model_free(tenon_model* model);

/* ---- Fits ------------------------------------------------------------------------------------ */

/* Fits the model by the options' "method", INLA by default. The caller frees the fit.
 * Thread-safe. */
tenon_status tenon_fit_new(const tenon_model* model, const tenon_options* options, tenon_fit** fit,
                           tenon_error** error);

/* Carries an MCMC fit's chains on for the options' "draws" more, and then until their goals of
 * precision are met: 500 + 500 draws equal 1000. The caller frees the new fit. Thread-safe. */
tenon_status tenon_fit_extend(const tenon_fit* fit, const tenon_options* options,
                              tenon_fit** extended, tenon_error** error);

/* Makes a fit of another program's output, to check or to compare with: `count` tables of draws, or
 * one of summaries. The option "rename" maps their names. The caller frees the fit. Thread-safe. */
tenon_status tenon_fit_import(const tenon_table* const* tables, int64_t count,
                              const tenon_options* options, tenon_fit** fit, tenon_error** error);

/* Saves the fit in a file. It holds no rows of data and no subjects' labels, unless the option
 * "keep_data" is set. Thread-safe. */
tenon_status tenon_fit_write(const tenon_fit* fit, const tenon_options* options, const char* path,
                             tenon_error** error);

/* Loads a saved fit, whose summaries will use the options' "threads". The caller frees it.
 * Thread-safe. */
tenon_status tenon_fit_read(const char* path, const tenon_options* options, tenon_fit** fit,
                            tenon_error** error);

/* Copies what tenon_fit_write would save into the caller's `bytes`, which has room for `capacity`,
 * and sets *size. With no room at all (NULL, 0), it only sets *size. Thread-safe. */
tenon_status tenon_fit_encode(const tenon_fit* fit, const tenon_options* options, void* bytes,
                              int64_t capacity, int64_t* size, tenon_error** error);

/* The same from memory. The caller frees the fit. Thread-safe. */
tenon_status tenon_fit_decode(const void* bytes, int64_t size, const tenon_options* options,
                              tenon_fit** fit, tenon_error** error);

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
 * says which; of an imported fit, that cannot be told. With the option "stability" it fits both
 * again, at finer settings. The caller frees the comparison. Thread-safe. */
tenon_status tenon_comparison_new(const tenon_fit* fit, const tenon_fit* reference,
                                  const tenon_options* options, tenon_comparison** comparison,
                                  tenon_error** error);

/* Frees the handle, which no other thread may be using. */
void tenon_comparison_free(tenon_comparison* comparison);

/* ---- Simulated data -------------------------------------------------------------------------- */

/* Prepares to draw data from the model file at `model`, as the study file at `study` says; with a
 * NULL study, for the model's own subjects. Tables are as for tenon_model_read. `fit` is NULL
 * unless the true parameters are drawn from it. The caller frees the simulator. Thread-safe. */
tenon_status tenon_simulator_read(const char* model, const char* study,
                                  const tenon_table* const* tables, int64_t count,
                                  const tenon_fit* fit, const tenon_options* options,
                                  tenon_simulator** simulator, tenon_error** error);

/* The same from the two files' texts. The caller frees the simulator. Thread-safe. */
tenon_status tenon_simulator_parse(const char* model, const char* study,
                                   const tenon_table* const* tables, int64_t count,
                                   const tenon_fit* fit, const tenon_options* options,
                                   tenon_simulator** simulator, tenon_error** error);

/* Draws the data set of the options' "seed". The report's part "data[NAME]" is the table NAME,
 * ready to be fitted. Unless `directory` is NULL, the tables are also written there, as CSV files.
 * The caller frees the report. Thread-safe. */
tenon_status tenon_simulator_run(const tenon_simulator* simulator, const tenon_options* options,
                                 const char* directory, tenon_report** report, tenon_error** error);

/* Frees the handle, which no other thread may be using. */
void tenon_simulator_free(tenon_simulator* simulator);

/* ---- Trial designs --------------------------------------------------------------------------- */

/* Reads and checks a design file. Tables and `fit` are as for a simulator. The options "trials" and
 * "seed", if set, replace the file's. The caller frees the design. Thread-safe. */
tenon_status tenon_design_read(const char* path, const tenon_table* const* tables, int64_t count,
                               const tenon_fit* fit, const tenon_options* options,
                               tenon_design** design, tenon_error** error);

/* The same from a design file's text. The caller frees the design. Thread-safe. */
tenon_status tenon_design_parse(const char* text, const tenon_table* const* tables, int64_t count,
                                const tenon_fit* fit, const tenon_options* options,
                                tenon_design** design, tenon_error** error);

/* Simulates and analyses all the trials, and reports error rates, power and sample sizes. The
 * caller frees the report. Thread-safe. */
tenon_status tenon_design_run(const tenon_design* design, const tenon_options* options,
                              tenon_report** report, tenon_error** error);

/* Runs part `shard` of `shards`, counted from 1, and writes its trials to a file. Thread-safe. */
tenon_status tenon_design_shard(const tenon_design* design, int64_t shard, int64_t shards,
                                const tenon_options* options, const char* path,
                                tenon_error** error);

/* Gives exactly tenon_design_run's report from the `count` files of all the shards, in any order.
 * The caller frees the report. Thread-safe. */
tenon_status tenon_design_merge(const tenon_design* design, const char* const* paths, int64_t count,
                                const tenon_options* options, tenon_report** report,
                                tenon_error** error);

/* Frees the handle, which no other thread may be using. */
void tenon_design_free(tenon_design* design);

/* ---- Reports: every result is a named part of one -------------------------------------------- */

/* What was read and how: outcomes, columns, parameters and priors. The caller frees the report.
 * Thread-safe. */
tenon_status tenon_model_report(const tenon_model* model, const tenon_options* options,
                                tenon_report** report, tenon_error** error);

/* A fit's summaries, priors, draws and figures. The caller frees the report. Thread-safe. */
tenon_status tenon_fit_report(const tenon_fit* fit, const tenon_options* options,
                              tenon_report** report, tenon_error** error);

/* One of these checks of a fit. The caller frees the report. Thread-safe.
 *   "chains"      the full diagnostics of its draws
 *   "seeds"       the spread of its means when it is sampled again from other seeds
 *   "priors"      how it shifts under each alternative "prior" of the options
 *   "predictive"  its data beside data sets drawn from it */
tenon_status tenon_fit_check(const tenon_fit* fit, const char* check, const tenon_options* options,
                             tenon_report** report, tenon_error** error);

/* Trajectories, survival and incidence of the subjects in `count` tables, each named after an
 * outcome or its `data`; with none, of those that were fitted. The option "population" averages
 * over them, and contrasts arms or baskets. The caller frees the report. Thread-safe. */
tenon_status tenon_fit_predict(const tenon_fit* fit, const tenon_table* const* tables,
                               int64_t count, const tenon_options* options, tenon_report** report,
                               tenon_error** error);

/* AUC, Brier score and calibration of the predictions made at the option "from" for "horizon", on
 * such tables or on the fitted data. The caller frees the report. Thread-safe. */
tenon_status tenon_fit_score(const tenon_fit* fit, const tenon_table* const* tables, int64_t count,
                             const tenon_options* options, tenon_report** report,
                             tenon_error** error);

/* Model criteria of `count` fits, one or more, under as many `names`, with their differences. Fits
 * of different data fail with TENON_MISMATCH. The caller frees the report. Thread-safe. */
tenon_status tenon_fit_rank(const tenon_fit* const* fits, const char* const* names, int64_t count,
                            const tenon_options* options, tenon_report** report,
                            tenon_error** error);

/* Two fits side by side, with their differences. The caller frees the report. Thread-safe. */
tenon_status tenon_comparison_report(const tenon_comparison* comparison,
                                     const tenon_options* options, tenon_report** report,
                                     tenon_error** error);

/* One part, such as "parameters", as a table. The part "contents" lists them all. The caller frees
 * the table. Thread-safe. */
tenon_status tenon_report_table(const tenon_report* report, const char* part, tenon_table** table,
                                tenon_error** error);

/* One part, or with NULL the whole report, in a `format`: "text", "json" or "html"; for one
 * part, also "csv"; for one figure, also "svg". The report owns the text, until it is freed.
 * Thread-safe. */
tenon_status tenon_report_render(const tenon_report* report, const char* part, const char* format,
                                 const char** text, tenon_error** error);

/* The same into a file. Thread-safe. */
tenon_status tenon_report_write(const tenon_report* report, const char* part, const char* format,
                                const char* path, tenon_error** error);

/* Frees the report and its texts, which no other thread may be using. */
void tenon_report_free(tenon_report* report);

#ifdef __cplusplus
}
#endif

#endif /* TENON_H */
