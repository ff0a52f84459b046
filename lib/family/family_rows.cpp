#include "family/family_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/constants.hpp"
#include "numeric/log_gamma.hpp"

namespace tenon {
namespace {

double total(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

Expression FamilyRows::log_response() const {
  return data([](double value, double) { return value > 0 ? std::log(value) : 0; });
}

Expression FamilyRows::failures() const {
  return data([](double successes, double tried) { return tried - successes; });
}

Expression FamilyRows::log_first_above(Censoring side) const {
  return data([side](double limit, double) { return std::log(first_above(limit, side)); });
}

double saturated_poisson(double y) {
  if (y == 0) return 0;
  if (y < 30) return y * std::log(y) - y - log_gamma(y + 1);
  const double w = 1 / (y * y);
  const double stirling = (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w / 1680))) / y;
  return -0.5 * std::log(y) - kLogSqrtTwoPi - stirling;
}

double saturated_binomial_kernel(double y, double trials) {
  const double fewer = std::min(y, trials - y);
  if (fewer == 0) return 0;
  return fewer * std::log(fewer / trials) + (trials - fewer) * std::log1p(-fewer / trials);
}

double saturated_binomial(double y, double trials) {
  return saturated_poisson(y) + saturated_poisson(trials - y) - saturated_poisson(trials);
}

RoughScale mean_and_sd(std::span<const double> values) {
  if (values.empty()) return {};
  if (std::ranges::count(values, values[0]) == std::ssize(values)) {
    return {values[0], values[0] != 0 ? std::abs(values[0]) : 1};
  }
  const auto count = static_cast<double>(values.size());
  const double mean = total(values) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1))};
}

RoughScale link_of_mean(const Sample& sample) {
  return {.location = apply_link(sample.link, (total(sample.y) + 0.5) / (sample.trials + 1))};
}

OwnParameter sigma_parameter(RoughScale eta) {
  return {"sigma", OwnParameter::Kind::positive, {"exponential", {1 / eta.scale}}, eta.scale / 2};
}

OwnParameter concentration_parameter(const char* name, double typical_log) {
  return {
      name, OwnParameter::Kind::positive, {"lognormal", {typical_log, 2.5}}, std::exp(typical_log)};
}

}  // namespace tenon
