#include <cmath>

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

}  // namespace

std::vector<double> draw_responses(const ResponseModel& model, const Predictors& predictors,
                                   std::span<const int32_t> subject, std::span<const double> trials,
                                   const Unknowns& unknowns, Random& random) {
  const Family& family = family_of(model);
  Sheet sheet;
  sheet.owner.assign(subject.begin(), subject.end());
  const PredictorColumns columns = add_predictors(predictors, sheet);
  FamilyRows rows = family_rows(model, columns, sheet);
  const ColumnId mean = family.mean(rows).column;
  const bool has_zero_part = model.zeros != Zeros::none;
  const ColumnId zero =
      has_zero_part ? probability(model.zero_link, {&sheet, columns.zero}).column : -1;
  const auto values = evaluate_columns(sheet, unknowns);

  std::vector<double> own(model.sigma_predictor ? 1 : 0);
  for (const int index : model.parameters) own.push_back(unknowns.coefficients[index]);
  const bool truncated = is_truncated(model);
  const double lowest = family.domain == Domain::category ? model.lowest_category : 0;
  std::vector<double> responses(subject.size());
  for (size_t i = 0; i < responses.size(); ++i) {
    if (model.sigma_predictor) own[0] = values[columns.log_sigma][i];
    const DrawInputs row{model.link, values[rows.eta.column][i], values[mean][i], own,
                         trials.empty() ? 1 : trials[i]};
    if (row.trials == 0 || (has_zero_part && random.uniform() < values[zero][i])) continue;
    responses[i] = lowest + (truncated ? draw_truncated(model, row, unknowns, random)
                                       : family.draw(row, random));
  }
  return responses;
}

}  // namespace tenon
