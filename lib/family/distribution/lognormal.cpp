// log y ~ N(eta, sigma^2).
#include <cmath>

#include "family/distribution/gaussian.hpp"
#include "numeric/random.hpp"

namespace tenon {
namespace {

// log E[y] - eta
Expression half_variance(const FamilyRows& rows) {
  const Expression sigma = exp(rows.own(0));
  const Expression variance = sigma * sigma;
  return variance * constant(rows.sheet(), 0.5);
}

RoughScale rough_scale(const Sample& sample) {
  std::vector<double> logs = sample.y;
  for (double& value : logs) value = std::log(value);
  return mean_and_sd(logs);
}

void add_density(FamilyRows& rows) {
  add_normal_density(rows, rows.log_response());
  rows.add_free_term([](double y, double) { return -std::log(y); });
}

Expression log_tail(FamilyRows& rows, Censoring side) {
  return log_normal_tail(rows, rows.log_response(), side);
}

double draw(const DrawInputs& row, Random& random) {
  return std::exp(row.eta + std::exp(row.own[0]) * random.normal());
}

}  // namespace

extern constexpr Family kLognormal{
    .name = "lognormal",
    .domain = Domain::positive,
    .links = kIdentityLink,
    .has_sigma = true,
    .normal = true,
    .rough_scale = rough_scale,
    .own_parameters = [](const Sample&,
                         RoughScale eta) { return std::vector{sigma_parameter(eta)}; },
    .add_density = add_density,
    .log_tail = log_tail,
    .mean = [](FamilyRows& rows) { return exp(rows.eta + half_variance(rows)); },
    .eta_of_log_mean = [](FamilyRows& rows,
                          Expression log_mean) { return log_mean - half_variance(rows); },
    .draw = draw,
};

}  // namespace tenon
