// A family of event-time distributions, and the registry of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "family/expression.hpp"
#include "family/family.hpp"
#include "family/sheet.hpp"

namespace tenon {

// One outcome's baseline. Plain data, so that it can be saved.
struct Baseline {
  std::string family{};
  std::vector<double> cuts{};
  double last_time = 0;  // of the data that it was learned from
  int strata = 1;
  // Each is the first of a run of coefficients that goes stratum after stratum, or -1.
  int log_hazard = -1;
  int own = -1;      // the shape or sigma, as reported
  int log_own = -1;  // its logarithm, if it is positive
};

// Where a baseline is wanted.
struct BaselineRows {
  std::span<const int32_t> stratum;
  std::span<const double> time;
};

// What defaults are scaled to.
struct TimeScale {
  double typical;  // the geometric mean of the event times
  double spread;
  double log_spread;  // of their logarithms
  double log_rate;    // of events per unit of time at risk
};

struct EventDefaults {
  struct Own {
    std::string name;
    bool positive;
    DefaultPrior prior;
    double start;
    double scale;     // of its logarithm, if it is positive
    double centring;  // what it adds to the predictor at a typical time, per unit
  };

  RoughScale eta;
  std::optional<Own> own{};
};

// hazard = baseline(t) exp(eta), with a log baseline that is linear in the coefficients.
struct ProportionalHazards {
  // How the log baseline varies between cuts.
  enum class Course { constant, linear, logarithmic, curved };
  using AddTerms = void (*)(const Baseline&, const BaselineRows&, Design&);

  Course course;
  AddTerms add_log_hazard;
  AddTerms add_log_cumulative = nullptr;  // where that is linear in the coefficients too
};

// log t = eta + sigma * noise.
struct AcceleratedFailure {
  const RowFunction* log_density;        // of t, from (eta, log sigma; log t)
  const RowFunction* cumulative_hazard;  // from (eta, 1 / sigma; log t)
  bool normal = false;                   // whether the noise is

  struct Inputs {
    Expression eta;
    Expression log_sigma;
    Expression log_time;
  };
  Expression add_log_density(const Inputs& at) const;
  Expression add_cumulative_hazard(const Inputs& at) const;
  Expression add_log_hazard(const Inputs& at) const;
};

// For a baseline whose log hazards stand in for the intercept.
struct CutRule {
  int extra_values;  // it has this many more log hazards than cuts
  int walk_order;    // by default
  int most_default_intervals;
  bool within_follow_up;  // whether cuts must come before the last time
};

struct EventFamily {
  std::string_view name;
  EventDefaults (*defaults)(const TimeScale&);
  const ProportionalHazards* proportional = nullptr;  // exactly one of these two
  const AcceleratedFailure* accelerated = nullptr;
  std::optional<CutRule> cuts{};

  bool has_intercept() const { return !cuts; }
  bool has_density_at_zero() const {
    return proportional && proportional->course != ProportionalHazards::Course::logarithmic;
  }
};

std::span<const EventFamily* const> all_event_families();
// Null if there is none of that name.
const EventFamily* find_event_family(std::string_view name);

// Adds values[row] * coefficient[first + stratum[row]] to a design.
void add_by_stratum(const Baseline& baseline, int first, std::span<const int32_t> stratum,
                    std::vector<double> values, Design& design);

// The defaults of a family without a shape, and of an accelerated failure time family whose noise
// has the given standard deviation.
EventDefaults constant_rate_defaults(const TimeScale& times);
EventDefaults accelerated_defaults(const TimeScale& times, double noise_sd);

}  // namespace tenon
