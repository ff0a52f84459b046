#include "posterior/fit.hpp"

#include "model/model.hpp"

namespace tenon {

Fit start_fit(const std::shared_ptr<const Model>& model, const FitOptions& options) {
  Fit fit;
  fit.options = options;
  fit.options.keep_effects |= model->structure()->subjects_are_clusters();
  fit.structure = model->structure();
  fit.model = model;
  fit.parameters = model->parameter_map().parameters();
  fit.notes = model->notes();
  return fit;
}

}  // namespace tenon
