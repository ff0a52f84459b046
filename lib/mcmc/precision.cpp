#include "mcmc/precision.hpp"

#include <fmt/core.h>

#include <cmath>

#include "numeric/error.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/summary.hpp"

namespace tenon {
namespace {

std::vector<Quantity> watched_quantities(const Model& model, const Precision& goal) {
  if (!goal.is_set()) {
    if (goal.quantities.empty()) return {};
    throw Error(Status::invalid_argument,
                "quantities to watch need a goal; ask for an ESS or an MCSE too");
  }
  const Catalogue catalogue(model);
  if (goal.quantities.empty()) return catalogue.reported({});
  std::vector<Quantity> watched;
  for (const std::string& text : goal.quantities) watched.push_back(catalogue.parse(text));
  return watched;
}

}  // namespace

bool watches_effects(const Model& model, const Precision& goal) {
  for (const Quantity& quantity : watched_quantities(model, goal)) {
    for (const Stored input : quantity.inputs()) {
      if (input.kind == Stored::Kind::subject_effect) return true;
    }
  }
  return false;
}

// ESS grows with the draws, and MCSE falls with their root. A constant has neither, and passes.
Shortfall shortfall(const Fit& fit) {
  const Precision& goal = fit.options.until;
  Shortfall largest;
  for (const Summary& row : summarise(fit, watched_quantities(*fit.model, goal), {})) {
    if (row.stuck) return {INFINITY, row.name + " is stuck, or too short to be judged"};
    if (const double factor = goal.ess / row.least_ess(); factor > largest.factor) {
      largest = {factor, fmt::format("{} has an ESS of {}, and {} was asked for", row.name,
                                     std::floor(row.least_ess()), goal.ess)};
    }
    if (goal.mcse == 0) continue;
    if (const double factor = std::pow(row.mcse_mean / goal.mcse, 2); factor > largest.factor) {
      largest = {factor, fmt::format("the mean of {} has an MCSE of {:.3g}, and {} was asked for",
                                     row.name, row.mcse_mean, goal.mcse)};
    }
  }
  return largest;
}

}  // namespace tenon
