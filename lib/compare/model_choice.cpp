#include "compare/model_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/same_responses.hpp"
#include "inla/inla.hpp"
#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "posterior/summary.hpp"

namespace tenon {
namespace {

void check_fits(std::span<const NamedFit> fits) {
  if (fits.empty()) throw Error(Status::invalid_argument, "there are no fits to compare.");
  for (const NamedFit& named : fits) {
    require_data(*named.fit, "Comparing " + in_quotes(named.name));
    if (std::ranges::count(fits, named.name, &NamedFit::name) > 1) {
      throw Error(Status::invalid_argument,
                  fmt::format("two of the fits are named {}.", in_quotes(named.name)));
    }
    require_same_responses(fits.front(), named);
  }
}

// It is a property of the model, which chains do not give and INLA's integration does.
double log_marginal_likelihood(const Fit& fit, int threads, const Progress& progress,
                               std::vector<std::string>& warnings) {
  if (!is_sampled(fit)) return fit.integration.log_marginal_likelihood;
  try {
    const Fit integrated = fit_inla(fit.model, {.threads = threads}, progress);
    for (const std::string& warning : integrated.warnings) {
      warnings.push_back("The marginal likelihood is INLA's, and " + warning);
    }
    return integrated.integration.log_marginal_likelihood;
  } catch (const Error& error) {
    if (error.status() != Status::numerical && error.status() != Status::limit) throw;
    warnings.push_back(fmt::format("There is no marginal likelihood: {}", error.what()));
    return kUndefined;
  }
}

}  // namespace

ModelChoice choose_model(std::span<const NamedFit> fits, int threads, const Progress& progress) {
  check_fits(fits);
  ModelChoice choice;
  for (const NamedFit& named : fits) {
    Criteria criteria = model_criteria(*named.fit, threads, progress);
    const double evidence =
        log_marginal_likelihood(*named.fit, threads, progress, criteria.warnings);
    choice.candidates.push_back({named, std::move(criteria), evidence});
    if (std::string warning = measure_warning(fits.front(), named); !warning.empty()) {
      choice.warnings.push_back(std::move(warning));
    }
  }
  std::ranges::stable_sort(choice.candidates, std::greater(), [](const Candidate& candidate) {
    return criterion(candidate.criteria, &UnitCriteria::elpd_loo).estimate;
  });
  return choice;
}

UnitSum criterion(const Criteria& criteria, double UnitCriteria::*term, const Criteria* reference) {
  std::vector<double> terms(criteria.units.size());
  for (size_t i = 0; i < terms.size(); ++i) {
    terms[i] = criteria.units[i].*term - (reference != nullptr ? reference->units[i].*term : 0);
  }
  return sum_over_units(terms);
}

}  // namespace tenon
