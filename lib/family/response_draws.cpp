#include "family/response_draws.hpp"

#include <cmath>
#include <utility>

#include "family/modifiers.hpp"
#include "family/probability.hpp"
#include "numeric/random.hpp"

namespace tenon {
namespace {

// Plain draws that a truncated count tries before it inverts its distribution function.
constexpr int kRejections = 100;

// log P(Y >= k) for a count.
double log_at_least(const ResponseModel& model, const DrawInputs& row, const Unknowns& unknowns,
                    double k) {
  const Family& family = family_of(model);
  if (family.domain == Domain::successes && k > row.trials) return -HUGE_VAL;
  Sheet sheet;
  sheet.owner = {0};
  FamilyRows rows{model.link, constant(sheet, row.eta), model.parameters};
  rows.y = {k};
  rows.trials = {row.trials};
  const ColumnId tail = family.log_tail(rows, Censoring::above).column;
  return evaluate_column(sheet, tail, unknowns)[0];
}

double draw_truncated(const ResponseModel& model, const DrawInputs& row, const Unknowns& unknowns,
                      Random& random) {
  const Family& family = family_of(model);
  for (int attempt = 0; attempt < kRejections; ++attempt) {
    if (const double y = family.draw(row, random); y != 0) return y;
  }
  // The largest k whose tail is above a uniform share of all positive counts'.
  const double level = log_at_least(model, row, unknowns, 1) - random.exponential();
  const auto reaches = [&](double k) { return log_at_least(model, row, unknowns, k) > level; };
  double step = 1;
  while (step < 0x1p53 && reaches(2 * step)) step *= 2;
  double k = step;
  while ((step /= 2) >= 1) {
    if (reaches(k + step)) k += step;
  }
  return k;
}

void draw_normals(std::span<const double> means, std::span<const double> log_sigmas, bool logged,
                  Random& random, std::span<double> responses) {
  random.fill_normal(responses);
  if (log_sigmas.size() == 1) {
    const double sigma = std::exp(log_sigmas[0]);
    for (size_t i = 0; i < means.size(); ++i) responses[i] = means[i] + sigma * responses[i];
  } else {
    for (size_t i = 0; i < means.size(); ++i)
      responses[i] = means[i] + std::exp(log_sigmas[i]) * responses[i];
  }
  if (!logged) return;
  for (double& response : responses) response = std::exp(response);
}

}  // namespace

ResponseDrawer::ResponseDrawer(const ResponseModel& model, Predictors predictors,
                               std::span<const int32_t> subject, std::vector<double> trials)
    : model_(model), trials_(std::move(trials)) {
  const Family& family = family_of(model);
  sheet_.owner.assign(subject.begin(), subject.end());
  const PredictorColumns columns = add_predictors(std::move(predictors), sheet_);
  FamilyRows rows = family_rows(model, columns, sheet_);
  eta_ = rows.eta.column;
  mean_ = family.normal ? eta_ : family.mean(rows).column;
  log_sigma_ = columns.log_sigma;
  if (model.zeros != Zeros::none)
    zero_ = probability(model.zero_link, {&sheet_, columns.zero}).column;
}

std::vector<double> ResponseDrawer::draw(const Unknowns& unknowns, Random& random) const {
  const Family& family = family_of(model_);
  const auto values = evaluate_columns(sheet_, unknowns);
  std::vector<double> own(model_.sigma_predictor ? 1 : 0);
  for (const int index : model_.parameters) own.push_back(unknowns.coefficients[index]);

  std::vector<double> responses(sheet_.rows());
  if (family.normal) {
    draw_normals(values[eta_],
                 model_.sigma_predictor ? std::span(values[log_sigma_])
                                        : std::span(std::as_const(own)).first(1),
                 family.domain == Domain::positive, random, responses);
  } else if (family.draw_all != nullptr) {
    family.draw_all(values[mean_], random, responses);
  }
  const bool is_drawn = family.normal || family.draw_all != nullptr;
  if (is_drawn && zero_ < 0) return responses;

  const bool truncated = is_truncated(model_);
  const double lowest = family.domain == Domain::category ? model_.lowest_category : 0;
  for (size_t i = 0; i < responses.size(); ++i) {
    if (model_.sigma_predictor) own[0] = values[log_sigma_][i];
    const DrawInputs row{model_.link, values[eta_][i], values[mean_][i], own,
                         trials_.empty() ? 1 : trials_[i]};
    if (row.trials == 0 || (zero_ >= 0 && random.uniform() < values[zero_][i])) {
      responses[i] = 0;
    } else if (truncated) {
      if (responses[i] == 0) responses[i] = draw_truncated(model_, row, unknowns, random);
    } else if (!is_drawn) {
      responses[i] = lowest + family.draw(row, random);
    }
  }
  return responses;
}

std::vector<double> draw_responses(const ResponseModel& model, const Predictors& predictors,
                                   std::span<const int32_t> subject, std::span<const double> trials,
                                   const Unknowns& unknowns, Random& random) {
  return ResponseDrawer(model, predictors, subject, {trials.begin(), trials.end()})
      .draw(unknowns, random);
}

}  // namespace tenon
