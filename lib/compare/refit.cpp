#include "compare/refit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compare/assignments.hpp"
#include "inla/inla.hpp"
#include "mcmc/mcmc.hpp"
#include "model/event/event_structure.hpp"
#include "model/model.hpp"
#include "model/prior/rules.hpp"
#include "numeric/stopwatch.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

constexpr int kLongerChains = 4;
constexpr int kLongerWarmup = 2;
constexpr double kFinerTolerance = 3;
// Far from the seeds that people choose, so that the new chains are not the reference's.
constexpr uint64_t kOtherSeed = 1'000'000;

const std::shared_ptr<const Model>& model_of(const Fit& fit) {
  if (fit.model) return fit.model;
  throw Error(Status::invalid_argument,
              "this fit cannot be run again: it does not have its data; save it with keep_data");
}

// sigma2[y] for sigma[y]; any other name as it is.
ParameterName on_variance_scale(ParameterName name) {
  std::string& head = name.components.front();
  if (const Name twin = twin_of({head, {}}); !twin.head.empty()) head = twin.head;
  return name;
}

bool displaces(const ParameterName& key, const Keyed<PriorSpec>& rule) {
  ParameterName wanted = on_variance_scale(key);
  const ParameterName held = on_variance_scale(rule.prefix);
  if (wanted.is_prefix_of(held)) return true;
  // An inverse Wishart prior settles the variances too.
  const std::string head = std::exchange(wanted.components.front(), held.components.front());
  if (head == "var") return rule.value.kind == PriorKind::inv_wishart && wanted.is_prefix_of(held);
  return key.components.front() == "cov" && wanted.components.size() <= 2 &&
         held.components.front() == "var" && wanted.is_prefix_of(held);
}

DefaultPriors preset_named(const std::string& name) {
  const std::vector<std::string> names = {"tenon", "inlajoint", "exnexsurv"};
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<DefaultPriors>(found - names.begin());
  throw key_error("default_priors",
                  "there is no preset " + in_quotes(name) + "." + did_you_mean(name, names));
}

// A preset has its own default cuts, which would be another likelihood with other parameters.
Spec with_cuts_frozen(const Structure& structure) {
  Spec spec = structure.spec;
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    const auto& event = structure.outcomes[o].event;
    if (event && find_event_family(event->baseline.family)->cuts) {
      spec.outcomes[o].cuts = event->baseline.cuts;
    }
  }
  return spec;
}

}  // namespace

std::shared_ptr<const Fit> run_fit(const std::shared_ptr<const Model>& model,
                                   const FitOptions& options, const Progress& progress) {
  const Stopwatch stopwatch;
  Fit fit = (options.method == Method::mcmc ? fit_mcmc : fit_inla)(model, options, progress);
  fit.seconds = stopwatch.seconds();
  return std::make_shared<const Fit>(std::move(fit));
}

std::shared_ptr<const Fit> with_more_effort(const std::shared_ptr<const Fit>& fit,
                                            const Progress& progress) {
  if (fit->is_from_elsewhere()) return fit;
  FitOptions options = fit->options;
  options.tolerance /= kFinerTolerance;
  options.draws *= kLongerChains;
  options.warmup *= kLongerWarmup;
  options.seed ^= kOtherSeed;
  options.until = {};
  return run_fit(model_of(*fit), options, progress);
}

std::shared_ptr<const Model> with_priors(const Fit& fit, std::string_view priors) {
  const Model& model = *model_of(fit);
  Spec spec = with_cuts_frozen(*model.structure());
  std::vector<Keyed<PriorSpec>> added;
  for (const Assignment& pair : read_assignments(priors, "KEY = PRIOR")) {
    if (pair.left == "default_priors") {
      spec.default_priors = preset_named(pair.right);
      continue;
    }
    const ParameterName key = ParameterName::split(pair.left);
    std::erase_if(spec.priors, [&](const Keyed<PriorSpec>& rule) { return displaces(key, rule); });
    added.push_back({pair.left, key, parse_prior(pair.right, "priors." + pair.left)});
  }
  spec.priors.insert(spec.priors.end(), added.begin(), added.end());
  auto other = std::make_shared<const Model>(std::move(spec), model.data().dataset);
  if (other->structure()->fingerprints.likelihood != model.structure()->fingerprints.likelihood) {
    throw Error(Status::mismatch,
                "this model has the levels and bases of other data than its own, so it cannot be "
                "built again under other priors. Build it from its model file and these data.");
  }
  if (other->structure()->fingerprints.priors == model.structure()->fingerprints.priors) {
    throw Error(Status::invalid_argument,
                fmt::format("{} leaves every prior as it was, so there is nothing to compare. (A "
                            "preset changes only the priors that the model file does not set.)",
                            in_quotes(priors)));
  }
  return other;
}

}  // namespace tenon
