#include "family/modifiers.hpp"

#include <fmt/core.h>

#include "family/probability.hpp"
#include "numeric/error.hpp"

namespace tenon {

const Family& family_of(const ResponseModel& model) {
  if (const Family* family = find_family(model.family)) return *family;
  throw Error(Status::invalid_model, fmt::format("there is no family '{}'", model.family),
              {.key = "family"});
}

bool is_truncated(const ResponseModel& model) {
  return model.zeros == Zeros::hurdle && is_discrete(family_of(model).domain);
}

bool family_has_zeros(const ResponseModel& model) {
  const Domain domain = family_of(model).domain;
  if (is_discrete(domain)) return model.zeros != Zeros::hurdle;
  return model.zeros == Zeros::none && (domain == Domain::real || domain == Domain::category);
}

PredictorColumns add_predictors(Predictors predictors, Sheet& sheet) {
  PredictorColumns columns{sheet.add(std::move(predictors.eta))};
  if (predictors.zero) columns.zero = sheet.add(std::move(*predictors.zero));
  if (predictors.log_sigma) columns.log_sigma = sheet.add(std::move(*predictors.log_sigma));
  return columns;
}

FamilyRows family_rows(const ResponseModel& model, PredictorColumns predictors, Sheet& sheet) {
  FamilyRows rows{model.link, {&sheet, predictors.eta}, model.parameters};
  if (model.sigma_predictor) rows.log_sigma = Expression{&sheet, predictors.log_sigma};
  if (model.marginal) {
    const Expression log_positive = log_failure(model.zero_link, {&sheet, predictors.zero});
    rows.eta = family_of(model).eta_of_log_mean(rows, rows.eta - log_positive);
  }
  return rows;
}

}  // namespace tenon
