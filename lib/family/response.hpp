// A longitudinal outcome's distribution: a family with its modifiers. The rest of tenon checks,
// fits, predicts and simulates responses through these functions alone.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "family/evaluate.hpp"
#include "family/family.hpp"
#include "family/sheet.hpp"

namespace tenon {

enum class Zeros { none, inflated, hurdle };

// Plain data, so that it can be saved.
struct ResponseModel {
  std::string family;
  Link link = Link::identity;
  Zeros zeros = Zeros::none;
  Link zero_link = Link::logit;
  bool marginal = false;
  bool sigma_predictor = false;
  bool censored = false;  // whether any row may be
  // An ordinal response is one of lowest_category, lowest_category + 1, ...
  int categories = 0;
  double lowest_category = 1;
  // The coefficient of each of own_parameters(), in their order.
  std::vector<int> parameters{};
};

struct Responses {
  std::vector<int32_t> subject;
  std::vector<double> value;           // for a censored row, the limit
  std::vector<double> trials{};        // or empty, for ones
  std::vector<Censoring> censoring{};  // or empty, for none
};

// On the same rows. `zero` is there with zeros, and `log_sigma` with a sigma predictor.
struct Predictors {
  Design eta;
  std::optional<Design> zero{};
  std::optional<Design> log_sigma{};
};

// Refuses a link or a modifier that the family does not take. The error's place holds the key.
void check_response_model(const ResponseModel& model);

struct BadResponse {
  int row;              // from 0
  std::string problem;  // as in "-1 is negative, but a poisson response is a count: ..."
};
// The first row that the model cannot have produced.
std::optional<BadResponse> find_bad_response(const ResponseModel& model, const Responses& rows);

// The functions below take a model and rows that have passed the two checks above.

struct ResponseDefaults {
  RoughScale eta;
  RoughScale zero;
  RoughScale log_sigma;
  std::vector<OwnParameter> own_parameters;  // without sigma, if it has a predictor
};
// Does not read model.parameters.
ResponseDefaults response_defaults(const ResponseModel& model, const Responses& rows);

// Appends the rows' sheets and adds to their subjects' constants. likelihood.subjects must be set.
void add_responses(const ResponseModel& model, Responses rows, Predictors predictors,
                   Likelihood& likelihood);

// Columns of a sheet that hold the predictors; -1 for those that the model does not have.
struct PredictorColumns {
  ColumnId eta;
  ColumnId zero = -1;
  ColumnId log_sigma = -1;
};
PredictorColumns add_predictors(Predictors predictors, Sheet& sheet);

// Adds columns that end in E[y | predictors], zeros included. Without trials it is that of one.
ColumnId add_mean(const ResponseModel& model, PredictorColumns predictors, Sheet& sheet,
                  std::span<const double> trials = {});
// The mean of the part that is not the zero predictor's: of the positives, under a hurdle.
ColumnId add_conditional_mean(const ResponseModel& model, PredictorColumns predictors, Sheet& sheet,
                              std::span<const double> trials = {});

// One uncensored response for each row. `subject` has an entry per row; `trials` may be empty.
std::vector<double> draw_responses(const ResponseModel& model, const Predictors& predictors,
                                   std::span<const int32_t> subject, std::span<const double> trials,
                                   const Unknowns& unknowns, Random& random);

}  // namespace tenon
