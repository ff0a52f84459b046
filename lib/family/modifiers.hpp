// What the files behind response.hpp share: a model's family with its modifiers applied.
#pragma once

#include <cmath>

#include "family/family_rows.hpp"
#include "family/response.hpp"

namespace tenon {

// Throws if the model names none.
const Family& family_of(const ResponseModel& model);

inline bool is_discrete(Domain domain) {
  return domain == Domain::count || domain == Domain::successes;
}

// Whether the family's own zeros are taken away, as a hurdle does to a count's.
bool is_truncated(const ResponseModel& model);

// Whether a response of exactly 0 may come from the family, and not only from a zero part.
bool family_has_zeros(const ResponseModel& model);

// Categories are numbered from 0, a count's limit is whole, and a response censored below at the
// least possible value, 0, is that value.
struct StandardRow {
  double y;
  double trials;
  Censoring side;
};

inline StandardRow standard_row(const ResponseModel& model, Domain domain, const Responses& rows,
                                size_t row) {
  double y = rows.value[row];
  Censoring side = rows.censoring.empty() ? Censoring::none : rows.censoring[row];
  if (domain == Domain::category) y -= model.lowest_category;
  if (is_discrete(domain) && side == Censoring::below) y = std::floor(y);
  if (is_discrete(domain) && side == Censoring::above) y = std::ceil(y);
  if (domain != Domain::real && side == Censoring::below && y == 0) side = Censoring::none;
  return {y, rows.trials.empty() ? 1 : rows.trials[row], side};
}

// The family's view of a sheet's predictors: under `marginal`, its eta is that of the positives.
FamilyRows family_rows(const ResponseModel& model, PredictorColumns predictors, Sheet& sheet);

}  // namespace tenon
