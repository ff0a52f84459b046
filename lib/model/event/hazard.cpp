#include "model/event/hazard.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "model/event/design_arithmetic.hpp"

namespace tenon {
namespace {

Expression add_log_sigma(const EventPredictor& predictor, const Instants& at, Sheet& sheet) {
  const Baseline& baseline = predictor.baseline();
  if (baseline.log_own < 0) {
    return add_design(sheet, predictor.design(PredictorSpec::Role::sigma, at));
  }
  if (baseline.strata == 1) return coefficient(sheet, baseline.log_own);
  Design design;
  add_by_stratum(baseline, baseline.log_own, predictor.strata(at),
                 std::vector<double>(at.row.size(), 1.0), design);
  return add_design(sheet, std::move(design));
}

}  // namespace

Hazard::Hazard(const Structure& structure, const Data& data, int outcome, double horizon)
    : predictor_(structure, data, outcome, horizon) {}

AcceleratedFailure::Inputs Hazard::add_accelerated(const Instants& at, Sheet& sheet) const {
  std::vector<double> log_time = at.time;
  for (double& time : log_time) time = std::log(time);
  const Expression base = add_design(sheet, predictor_.design(at));
  return {linked(base, predictor_.add_pulls(at, sheet)), add_log_sigma(predictor_, at, sheet),
          constant(sheet, std::move(log_time))};
}

Sheet Hazard::log_density(const Instants& at) const {
  Sheet sheet = predictor_.start_sheet(at);
  add_term(predictor_.family().accelerated->add_log_density(add_accelerated(at, sheet)));
  return sheet;
}

Sheet Hazard::log_hazard(const Instants& at) const {
  Sheet sheet = predictor_.start_sheet(at);
  if (const AcceleratedFailure* noise = predictor_.family().accelerated) {
    add_term(noise->add_log_hazard(add_accelerated(at, sheet)));
  } else {
    const Expression base = add_design(sheet, log_hazard_design(predictor_, at));
    add_term(linked(base, predictor_.add_pulls(at, sheet)));
  }
  return sheet;
}

Sheet Hazard::cure_logit(const Instants& at) const {
  Sheet sheet = predictor_.start_sheet(at);
  add_term(add_design(sheet, predictor_.design(PredictorSpec::Role::cure, at)));
  return sheet;
}

// H(to) - H(from).
Exposure Hazard::accelerated_exposure(std::span<const Stretch> stretches) const {
  Instants at;
  std::vector<double> signs;
  std::vector<int32_t> of_stretch;
  for (size_t s = 0; s < stretches.size(); ++s) {
    const Stretch& stretch = stretches[s];
    const auto add = [&](double time, double sign) {
      if (time == 0 || stretch.to <= stretch.from) return;
      at.add(stretch.row, time);
      signs.push_back(sign);
      of_stretch.push_back(static_cast<int32_t>(s));
    };
    add(stretch.from, -1);
    add(stretch.to, 1);
  }
  if (at.empty()) return {};
  Exposure exposure{predictor_.start_sheet(at), std::move(of_stretch)};
  exposure.sheet.weight = std::move(signs);
  add_term(
      predictor_.family().accelerated->add_cumulative_hazard(add_accelerated(at, exposure.sheet)));
  return exposure;
}

Exposure Hazard::exposure(std::span<const Stretch> stretches) const {
  return predictor_.family().accelerated ? accelerated_exposure(stretches)
                                         : proportional_exposure(predictor_, stretches);
}

Expression Hazard::add_total(std::span<const Stretch> stretches, std::span<const int32_t> owner,
                             Sheet& sheet) const {
  Exposure part = exposure(stretches);
  if (part.stretch.empty()) return add_design(sheet, {});
  for (int row = 0; row < part.sheet.rows(); ++row) {
    part.sheet.owner[row] = owner[part.stretch[row]];
  }
  sheet.parts.push_back(std::move(part.sheet));
  return {&sheet, sheet.add(Sheet::Total{static_cast<int>(sheet.parts.size()) - 1})};
}

Sheet Hazard::cumulative(std::span<const Stretch> stretches) const {
  Sheet sheet;
  for (const Stretch& stretch : stretches) sheet.owner.push_back(predictor_.subject(stretch.row));
  std::vector<int32_t> itself(stretches.size());
  std::iota(itself.begin(), itself.end(), 0);
  add_term(add_total(stretches, itself, sheet));
  return sheet;
}

}  // namespace tenon
