#include "predict/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/longitudinal.hpp"
#include "numeric/random.hpp"

namespace tenon {
namespace {

// Those that there are.
std::vector<Design*> designs_of(Predictors& predictors) {
  std::vector<Design*> designs{&predictors.eta};
  if (predictors.zero) designs.push_back(&*predictors.zero);
  if (predictors.log_sigma) designs.push_back(&*predictors.log_sigma);
  return designs;
}

Predictors predictors_at(const BoundCohort& cohort, int subject, int outcome,
                         std::span<const double> times) {
  const CovariateHistory& history = cohort.history(outcome);
  std::vector<int32_t> rows(times.size());
  if (std::isnan(times.front())) {
    std::iota(rows.begin(), rows.end(), history.first[subject]);
    return make_predictors(cohort.structure(), outcome, {history.frame, rows, {}, {}});
  }
  for (size_t k = 0; k < times.size(); ++k) rows[k] = history.row_at(subject, times[k]);
  return make_predictors(cohort.structure(), outcome,
                         {history.frame, rows, cohort.structure().spec.time, times});
}

bool mean_is_exponential(const ResponseModel& response) {
  if (response.marginal) return true;
  const Family& family = *find_family(response.family);
  return response.zeros == Zeros::none && !response.sigma_predictor &&
         (response.link == Link::log || (family.normal && family.domain == Domain::positive));
}

// Of a row's unknown effects, in their population.
PerDraw variance_of_effects(std::span<const WeightedInput> terms, const SubjectInputs& inputs,
                            const DrawnFactor& factor) {
  PerDraw variance(inputs.sample().count());
  DrawnVector weights(inputs.unknown_count(), variance);
  for (const WeightedInput& term : terms) {
    if (!inputs.known(term.input))
      add_constant(term.weight, weights[inputs.unknown_of(term.input)]);
  }
  factor.solve_lower(weights);
  for (const PerDraw& weight : weights) add_product(1, weight, weight, variance);
  return variance;
}

bool follows_all(const Thinning& thinning, const Sheet& sheet) {
  return std::ranges::all_of(sheet.columns, [&](const Sheet::Column& column) {
    const auto* design = std::get_if<Design>(&column);
    return design == nullptr || thinning.follows(*design);
  });
}

}  // namespace

bool is_smooth(const BoundCohort& cohort, int subject, int outcome, std::span<const double> times,
               const Thinning& thinning) {
  Sheet sheet;
  add_predictors(predictors_at(cohort, subject, outcome, times), sheet);
  return follows_all(thinning, sheet);
}

bool can_forecast(const BoundCohort& cohort, int subject, std::span<const Curve> curves,
                  int curve) {
  while (curves[curve].kind == CurveKind::incidence) --curve;
  return std::ranges::all_of(curves[curve].outcomes,
                             [&](int o) { return cohort.coverage(o).complete[subject]; });
}

Forecast::Forecast(const BoundCohort& cohort, int subject, std::span<const Curve> curves,
                   const CurveTimes& times, double landmark, const PredictionSettings& settings,
                   HazardDigits digits, SubjectInputs& inputs)
    : settings_(settings), sample_(inputs.sample()) {
  for (int c = 0; c < std::ssize(curves); ++c) {
    if (times[c].empty()) continue;
    if (curves[c].kind == CurveKind::mean) {
      add_trajectory(cohort, subject, c, curves[c].outcomes.front(), times[c], inputs);
    } else if (curves[c].kind == CurveKind::survival) {
      events_.emplace_back(cohort, subject, c, curves[c].outcomes, landmark, times[c], digits,
                           inputs);
    }
  }
}

void Forecast::add_trajectory(const BoundCohort& cohort, int subject, int curve, int outcome,
                              std::span<const double> times, SubjectInputs& inputs) {
  Predictors predictors = predictors_at(cohort, subject, outcome, times);
  const int noise = sample_.noise_of(outcome);
  if (noise >= 0) predictors.eta.fixed.push_back({noise, std::vector<double>(times.size(), 1)});
  Trajectory made{curve,
                  outcome,
                  &cohort.structure().outcomes[outcome].response,
                  settings_.noise && noise < 0,
                  {}};
  Sheet blank;
  blank.owner.assign(times.size(), subject);
  if (settings_.noise || settings_.scale == PredictionScale::link) {
    for (Design* design : designs_of(predictors)) {
      Sheet sheet = blank;
      sheet.terms = {sheet.add(std::move(*design))};
      made.sheets.emplace_back(sheet, inputs);
    }
  } else {
    const PredictorColumns columns = add_predictors(std::move(predictors), blank);
    blank.terms = {add_mean(*made.response, columns, blank)};
    if (mean_is_exponential(*made.response)) made.exponent = columns.eta;
    if (!made.sheets.emplace_back(blank, inputs).as_linear()) made.thinning = Thinning::of(times);
    if (made.thinning && !follows_all(*made.thinning, blank)) made.thinning.reset();
  }
  trajectories_.push_back(std::move(made));
}

// At each draw the predictors are known numbers, which a family takes as offsets.
void Forecast::draw_measurements(Trajectory& trajectory, const InputTable& table,
                                 const CurveVisitor& visit) {
  const int rows = trajectory.sheets.front().rows();
  const std::vector<PerDraw> blank(rows, PerDraw(sample_.count()));
  std::vector<std::vector<PerDraw>> values(trajectory.sheets.size(), blank);
  for (size_t p = 0; p < values.size(); ++p) {
    for (int row = 0; row < rows; ++row) trajectory.sheets[p].add_row(row, table, values[p][row]);
  }
  const ResponseModel& response = *trajectory.response;
  Predictors predictors{{std::vector<double>(rows), {}, {}, {}, {}}};
  if (response.zeros != Zeros::none) predictors.zero = predictors.eta;
  if (response.sigma_predictor) predictors.log_sigma = predictors.eta;
  const std::vector<Design*> designs = designs_of(predictors);
  const std::vector<int32_t> owners(rows);
  std::vector<double> coefficients(sample_.coefficients().size());
  for (int d = 0; d < sample_.count(); ++d) {
    for (const int own : response.parameters) coefficients[own] = sample_.coefficients()[own][d];
    for (size_t p = 0; p < designs.size(); ++p) {
      for (int row = 0; row < rows; ++row) designs[p]->offset[row] = values[p][row][d];
    }
    Random random = noise_stream(settings_.seed, trajectory.outcome, d);
    const std::vector<double> drawn =
        draw_responses(response, predictors, owners, {}, {coefficients}, random);
    for (int row = 0; row < rows; ++row) values[0][row][d] = drawn[row];
  }
  for (int row = 0; row < rows; ++row) visit.draws(trajectory.curve, row, values[0][row]);
}

void Forecast::draw_means(Trajectory& trajectory, const InputTable& table,
                          const CurveVisitor& visit) const {
  DrawnSheet& sheet = trajectory.sheets.front();
  const LinearRows* linear = sheet.as_linear();
  const bool counts = settings_.noise && is_mixed_poisson(*trajectory.response);
  if (linear && !counts && visit.linear && visit.linear(trajectory.curve, *linear, table)) return;
  PerDraw values = PerDraw::unset(sample_.count());
  visit.walk(trajectory.curve, sheet.rows(), trajectory.thinning, [&](int row) {
    fill(0, values);
    sheet.add_row(row, table, values);
    if (counts) sample_.take_counts(values);
    visit.draws(trajectory.curve, row, values);
  });
}

// A linear curve has its average where the effects are zero, and an exponential one is that times
// exp(variance / 2).
void Forecast::take_averages(const SubjectInputs& inputs, const DrawnFactor& factor,
                             const CurveVisitor& visit) {
  const auto has_closed_form = [](const Trajectory& trajectory) {
    return trajectory.exponent >= 0 || trajectory.sheets.front().as_linear();
  };
  const DrawnVector zeros(inputs.unknown_count(), PerDraw(sample_.count()));
  const InputTable table = inputs.table(zeros);
  for (Trajectory& trajectory : trajectories_) {
    if (!has_closed_form(trajectory)) continue;
    DrawnSheet& sheet = trajectory.sheets.front();
    for (int row = 0; row < sheet.rows(); ++row) {
      PerDraw values(sample_.count());
      sheet.add_row(row, table, values);
      if (trajectory.exponent >= 0) {
        PerDraw rise =
            variance_of_effects(sheet.rows_of(trajectory.exponent).terms(row), inputs, factor);
        exponentiate(0.5, rise);
        multiply(rise, values);
      }
      visit.draws(trajectory.curve, row, values);
    }
  }
  std::erase_if(trajectories_, has_closed_form);
}

void Forecast::run(const InputTable& table, const CurveVisitor& visit) {
  for (Trajectory& trajectory : trajectories_) {
    if (trajectory.draws_responses) {
      draw_measurements(trajectory, table, visit);
    } else {
      draw_means(trajectory, table, visit);
    }
  }
  for (EventForecast& event : events_) event.run(table, visit);
}

}  // namespace tenon
