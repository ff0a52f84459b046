#include <cmath>

#include "family/modifiers.hpp"
#include "numeric/large_vector.hpp"

namespace tenon {
namespace {

// A limit stands in for a censored response, unless it is outside the family's domain.
Sample sample_of(const ResponseModel& model, const Responses& rows) {
  const Domain domain = family_of(model).domain;
  const bool keeps_zeros = family_has_zeros(model);
  Sample sample{model.link, model.categories, {}};
  reserve_large(sample.y, rows.value.size());
  for (size_t row = 0; row < rows.value.size(); ++row) {
    const auto [y, trials, side] = standard_row(model, domain, rows, row);
    const bool too_small = domain != Domain::real && y < 0;
    const bool too_large =
        (domain == Domain::successes || domain == Domain::proportion) && y > trials;
    if (too_small || too_large || (y == 0 && !keeps_zeros)) continue;
    sample.y.push_back(y);
    sample.trials += trials;
  }
  return sample;
}

// Where the family has zeros of its own, it is given half of them.
double rough_zero_probability(const ResponseModel& model, const Responses& rows) {
  const Domain domain = family_of(model).domain;
  double zeros = 0;
  for (size_t row = 0; row < rows.value.size(); ++row) {
    zeros += standard_row(model, domain, rows, row).y == 0;
  }
  const double share = (zeros + 0.5) / (static_cast<double>(rows.value.size()) + 1);
  return family_has_zeros(model) ? share / 2 : share;
}

}  // namespace

ResponseDefaults response_defaults(const ResponseModel& model, const Responses& rows) {
  const Family& family = family_of(model);
  const Sample sample = sample_of(model, rows);
  ResponseDefaults defaults;
  defaults.eta = family.rough_scale(sample);
  if (family.own_parameters != nullptr) {
    defaults.own_parameters = family.own_parameters(sample, defaults.eta);
  }
  if (model.sigma_predictor) {
    defaults.log_sigma.location = std::log(defaults.own_parameters.front().start);
    defaults.own_parameters.erase(defaults.own_parameters.begin());
  }
  if (model.zeros != Zeros::none) {
    const double zero = rough_zero_probability(model, rows);
    defaults.zero.location = apply_link(model.zero_link, zero);
    if (model.marginal) {
      defaults.eta.location =
          std::log1p(-zero) + (sample.y.empty() ? 0 : std::log(mean_and_sd(sample.y).location));
    }
  }
  return defaults;
}

}  // namespace tenon
