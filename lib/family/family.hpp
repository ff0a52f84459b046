// A family of response distributions, and the registry of them. A family describes only its plain
// distribution; response.hpp composes zeros, censoring and second predictors around it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "family/link.hpp"

namespace tenon {

class Random;
struct Expression;
struct FamilyRows;

// Where a row's true response lies: at the recorded value, at or below it, or at or above it.
enum class Censoring : signed char { none, below, above };

// The values that a family's responses take.
enum class Domain {
  real,
  positive,
  proportion,  // strictly between 0 and 1
  count,
  successes,  // out of a number of trials
  category,   // ordered; the cuts stand in for the intercept
};

// A rough centre and spread of a linear predictor, for default priors and starting values. The
// scale is 1 where the predictor has no units.
struct RoughScale {
  double location = 0;
  double scale = 1;
};

// A prior in the model file's terms, on the parameter as reported: {"exponential", {0.5}}.
struct DefaultPrior {
  std::string distribution;
  std::vector<double> arguments;
};

// One of a family's own parameters.
struct OwnParameter {
  enum class Kind {
    positive,  // its coefficient holds its logarithm
    cut,       // one of an increasing run, numbered from 1; prior and start are for a centred eta
  };
  std::string name;  // "sigma", "df", "shape", "precision" or "cut"
  Kind kind;
  DefaultPrior prior;
  double start;  // as reported, not as its coefficient holds it
};

// The responses that the plain family explains. Categories are numbered from 0.
struct Sample {
  Link link;
  int categories;
  std::vector<double> y;
  double trials = 0;  // of all rows
};

// What one response is drawn from.
struct DrawInputs {
  Link link;
  double eta;
  double mean;                  // of one trial
  std::span<const double> own;  // as the coefficients hold them
  double trials;
};

struct Family {
  std::string_view name;
  Domain domain;
  std::span<const Link> links;  // the first is the default
  // Whether the first own parameter is a sigma, which a second predictor may replace.
  bool has_sigma = false;
  // Whether y (its logarithm, in a positive domain) is N(eta, sigma^2).
  bool normal = false;

  RoughScale (*rough_scale)(const Sample&);
  std::vector<OwnParameter> (*own_parameters)(const Sample&, RoughScale) = nullptr;

  // Adds the terms and constants of log p(y).
  void (*add_density)(FamilyRows&);
  // log P(Y <= y) or log P(Y >= y), for events that are not certain. Null: no censoring.
  Expression (*log_tail)(FamilyRows&, Censoring side) = nullptr;
  // log P(Y = 0), for counts and successes.
  Expression (*log_zero)(FamilyRows&) = nullptr;
  // E[Y], of one trial.
  Expression (*mean)(FamilyRows&);
  // The eta at which log E[Y] takes a given value. Null: no marginal two-part form.
  Expression (*eta_of_log_mean)(FamilyRows&, Expression log_mean) = nullptr;
  double (*draw)(const DrawInputs&, Random&);
  // For a Poisson whose mean is exp(eta) times a random factor: draws that factor. Else null.
  double (*draw_poisson_factor)(std::span<const double> own, Random&) = nullptr;
  // As `draw`, for many rows at once, where their means say all. Null: row by row.
  void (*draw_all)(std::span<const double> means, Random&, std::span<double> responses) = nullptr;
};

std::span<const Family* const> all_families();
// Null if there is none of that name.
const Family* find_family(std::string_view name);

}  // namespace tenon
