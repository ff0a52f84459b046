#include <algorithm>

#include "family/modifiers.hpp"
#include "family/probability.hpp"

namespace tenon {

ColumnId add_conditional_mean(const ResponseModel& model, PredictorColumns predictors, Sheet& sheet,
                              std::span<const double> trials) {
  const Family& family = family_of(model);
  FamilyRows rows = family_rows(model, predictors, sheet);
  Expression mean = family.mean(rows);
  if (family.domain == Domain::category) mean = mean + constant(sheet, model.lowest_category);
  if (!trials.empty()) mean = mean * constant(sheet, std::vector(trials.begin(), trials.end()));
  if (is_truncated(model)) {
    // A row without trials cannot be truncated; its mean is 0 whatever it is scaled by.
    rows.trials.assign(sheet.rows(), 1);
    for (size_t row = 0; row < trials.size(); ++row) rows.trials[row] = std::max(trials[row], 1.0);
    mean = mean * exp(minus_log1m_exp(family.log_zero(rows)));
  }
  return mean.column;
}

ColumnId add_mean(const ResponseModel& model, PredictorColumns predictors, Sheet& sheet,
                  std::span<const double> trials) {
  if (model.marginal) return exp(Expression{&sheet, predictors.eta}).column;
  const Expression mean{&sheet, add_conditional_mean(model, predictors, sheet, trials)};
  if (model.zeros == Zeros::none) return mean.column;
  return (mean * exp(log_failure(model.zero_link, {&sheet, predictors.zero}))).column;
}

}  // namespace tenon
