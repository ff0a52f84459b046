#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "compare/refit.hpp"
#include "mcmc/mcmc.hpp"
#include "model/model.hpp"
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "posterior/catalogue.hpp"
#include "report/reports.hpp"

namespace tenon::api {
namespace {

// INLA's joint sample then holds about 10^9 numbers. MCMC has its own limit, by its draws.
constexpr int64_t kMaxKeptEffects = 250'000;

void require_room_for_effects(const Model& model) {
  if (model.random_effects().count() <= kMaxKeptEffects) return;
  throw Error(
      Status::limit,
      fmt::format("the model has {} random effects, and INLA keeps the draws of at most {}; "
                  "leave them out, or use MCMC with few draws",
                  model.random_effects().count(), kMaxKeptEffects));
}

std::shared_ptr<const Fit> run(const std::shared_ptr<const Model>& model,
                               const tenon_options& given) {
  FitOptions options = given.fit;
  options.keep_effects |= needs_effects(*model, given.report);
  if (options.keep_effects && options.method == Method::inla) require_room_for_effects(*model);
  try {
    return run_fit(model, options, given.progress);
  } catch (const Error& error) {
    if (error.status() != Status::numerical || model->warnings().empty()) throw;
    // No report will carry the model's warnings, and they may name the cause.
    throw Error(Status::numerical, fmt::format("{}. The model has warnings: {}", error.what(),
                                               fmt::join(model->warnings(), " ")));
  }
}

// With a goal of precision, no draws are added but those that were asked for or that it needs.
Fit extend(const Fit& fit, const tenon_options& options) {
  const Precision& until = options.fit.until;
  const int draws = options.draws.value_or(until.is_set() ? 0 : options.fit.draws);
  return extend_mcmc(fit, draws, until, options.fit.threads, options.progress);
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
    const tenon_model& handle = required(model, "model");
    return tenon_fit{run(handle.model, options_for(options, handle.inputs)), handle.inputs};
  });
}

tenon_status tenon_fit_extend(const tenon_fit* fit, const tenon_options* options,
                              tenon_fit** extended, tenon_error** error) {
  return create(extended, error, [&] {
    const tenon_fit& handle = required(fit, "fit");
    Fit longer = extend(*handle.fit, options_for(options, handle.inputs));
    return tenon_fit{std::make_shared<const Fit>(std::move(longer)), handle.inputs};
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
    const auto marginal = Catalogue(posterior)
                              .parse(composed(required_text(quantity, "quantity")))
                              .distribution(posterior);
    std::transform(at.begin(), at.end(), out.begin(),
                   [&](double x) { return std::invoke(evaluate, *marginal, x); });
  });
}

void tenon_fit_free(tenon_fit* fit) { delete fit; }

tenon_status tenon_comparison_new(const tenon_fit* fit, const tenon_fit* reference,
                                  const tenon_options* options, tenon_comparison** comparison,
                                  tenon_error** error) {
  return create(comparison, error, [&] {
    InputFiles inputs = required(fit, "fit").inputs;
    add_inputs(inputs, required(reference, "reference").inputs);
    const tenon_options& given = options_for(options, inputs);
    return tenon_comparison{Comparison(fit->fit, reference->fit, given.comparison, given.progress),
                            std::move(inputs)};
  });
}

void tenon_comparison_free(tenon_comparison* comparison) { delete comparison; }
