#include "predict/accelerated_hazard.hpp"

#include <cmath>

namespace tenon {

bool AcceleratedHazard::applies(const BoundCohort& cohort, int outcome, int subject) {
  return cohort.hazard(outcome).predictor().family().accelerated &&
         cohort.history_rows(outcome, subject).size() == 1;
}

AcceleratedHazard::AcceleratedHazard(const BoundCohort& cohort, int outcome, int subject,
                                     double landmark, SubjectInputs& inputs)
    : normal_(cohort.hazard(outcome).predictor().family().accelerated->normal),
      landmark_(landmark),
      origin_(landmark > 0 ? std::log(landmark) : 0),
      draws_(inputs.sample().count()),
      stride_(float_stride(draws_)),
      values_(static_cast<int>(kRows * stride_ / 2)) {
  const Hazard& hazard = cohort.hazard(outcome);
  const Instants at{{cohort.history_rows(outcome, subject).first}, {landmark}};
  Sheet sheet = hazard.predictor().start_sheet(at);
  const AcceleratedFailure::Inputs columns = hazard.add_accelerated(at, sheet);
  for (const ColumnId column : {columns.eta.column, columns.log_sigma.column}) {
    sheet.terms = {column};
    sheets_.emplace_back(sheet, inputs);
  }
}

void AcceleratedHazard::start(const InputTable& table) {
  PerDraw excess(draws_, -origin_), slope(draws_);
  sheets_[0].add_all(table, excess);
  sheets_[1].add_all(table, slope);
  exponentiate(-1, slope);
  const ProductSums line{2, 1, {{1, 0, 0, 1}, {-1, 0, 1, 2}}, {{0, -1}, {1, 1}}};
  const Pack* const inputs[] = {excess.packs(), slope.packs()};
  fill(0, values_);
  evaluate_as_floats(line, inputs, draws_, row(kLevel), stride_);
  if (landmark_ > 0)
    find_noise_hazard(normal_, {row(kLevel), stride_}, 0, row(kBefore), row(kBefore));
}

FloatHazard AcceleratedHazard::until(double time) {
  find_noise_hazard(normal_, {row(kLevel), stride_}, static_cast<float>(std::log(time) - origin_),
                    row(kBefore), row(kSince));
  return {row(kSince), draws_};
}

}  // namespace tenon
