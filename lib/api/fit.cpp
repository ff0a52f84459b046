#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "inla/inla.hpp"
#include "mcmc/mcmc.hpp"
#include "numeric/stopwatch.hpp"
#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "posterior/catalogue.hpp"
#include "report/reports.hpp"

namespace tenon::api {
namespace {

constexpr double kMaxStoredNumbers = 1e9;

void require_room_for_draws(const Model& model, const FitOptions& options) {
  const ParameterMap& map = model.parameter_map();
  double per_draw = static_cast<double>(map.parameters().size()) + map.size();
  if (options.keep_effects) per_draw += static_cast<double>(model.random_effect_count());
  const double numbers = per_draw * options.chains * options.draws;
  if (numbers <= kMaxStoredNumbers) return;
  throw Error(
      Status::limit,
      fmt::format("{} of {} would hold {:.3g} numbers, and the limit is {:.0e}; ask for fewer",
                  count_of(options.chains, "chain"), count_of(options.draws, "draw"), numbers,
                  kMaxStoredNumbers));
}

std::shared_ptr<const Fit> run(const std::shared_ptr<const Model>& model, tenon_options options) {
  options.fit.keep_effects |= needs_effects(*model, options.report);
  const bool by_mcmc = options.fit.method == Method::mcmc;
  if (by_mcmc || options.fit.keep_effects) require_room_for_draws(*model, options.fit);

  const Stopwatch stopwatch;
  auto fit =
      std::make_shared<Fit>((by_mcmc ? fit_mcmc : fit_inla)(model, options.fit, options.progress));
  fit->seconds = stopwatch.seconds();
  return fit;
}

using MarginalFunction = double (Distribution::*)(double) const;

MarginalFunction find_function(std::string_view name) {
  if (name == "density") return &Distribution::density;
  if (name == "cdf") return &Distribution::cdf;
  if (name == "quantile") return &Distribution::quantile;
  refuse(fmt::format("the function must be density, cdf or quantile, not {}", in_quotes(name)));
}

void check_points(std::span<const double> points, MarginalFunction function) {
  for (const double x : points) {
    if (std::isnan(x)) refuse("a marginal cannot be evaluated at NaN");
    if (function == &Distribution::quantile && (x < 0 || x > 1)) {
      refuse(fmt::format("a quantile needs a probability from 0 to 1, not {}", x));
    }
  }
}

}  // namespace
}  // namespace tenon::api

using namespace tenon;
using namespace tenon::api;

tenon_status tenon_fit_new(const tenon_model* model, const tenon_options* options, tenon_fit** fit,
                           tenon_error** error) {
  return create(fit, error, [&] {
    return tenon_fit{run(required(model, "model").model, or_defaults(options)), model->inputs};
  });
}

tenon_status tenon_fit_marginal(const tenon_fit* fit, const char* quantity, const char* function,
                                const double* points, int64_t count, double* values,
                                tenon_error** error) {
  return guard(error, [&] {
    const Fit& posterior = *required(fit, "fit").fit;
    const MarginalFunction evaluate = find_function(required_text(function, "function"));
    const std::span<const double> at = required_array(points, count, "points");
    const std::span<double> out = required_array(values, count, "values");
    check_points(at, evaluate);
    const auto marginal =
        Catalogue(posterior).parse(required_text(quantity, "quantity")).distribution(posterior);
    std::transform(at.begin(), at.end(), out.begin(),
                   [&](double x) { return std::invoke(evaluate, *marginal, x); });
  });
}

void tenon_fit_free(tenon_fit* fit) { delete fit; }

tenon_status tenon_comparison_new(const tenon_fit* fit, const tenon_fit* reference,
                                  const tenon_options* /*options*/, tenon_comparison** comparison,
                                  tenon_error** error) {
  return create(comparison, error, [&] {
    tenon_comparison made{
        Comparison(required(fit, "fit").fit, required(reference, "reference").fit), fit->inputs};
    made.inputs.insert(made.inputs.end(), reference->inputs.begin(), reference->inputs.end());
    return made;
  });
}

void tenon_comparison_free(tenon_comparison* comparison) { delete comparison; }
