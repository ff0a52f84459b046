#include "report/figures/curve_figures.hpp"

#include <algorithm>

#include "model/model.hpp"

namespace tenon {

Band band_of(const PredictedCurve& curve) {
  Band band;
  for (const Summary& value : curve.values.summaries()) band.add(value);
  return band;
}

int basket_of(const Model& model, const PredictedCurve& curve) {
  if (!model.parameter_map().basket_prior()) return -1;
  const std::vector<std::string>& levels = model.structure()->subject_grouping()->levels;
  const auto level = std::find(levels.begin(), levels.end(), curve.label);
  return level == levels.end() ? -1 : static_cast<int>(level - levels.begin());
}

}  // namespace tenon
