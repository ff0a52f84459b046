#include "laplace/recorder.hpp"

namespace tenon {

Recorder::Recorder(const Approximation& approximation, bool keep_effects, Random random)
    : approximation_(approximation),
      keep_effects_(keep_effects),
      random_(random),
      map_workspace_(approximation.map.make_workspace()) {
  const ParameterMap& parameters = approximation.density.parameters();
  natural_ = parameters.make_natural();
  point_.resize(parameters.size());
  values_.resize(parameters.parameters().size());
  if (keep_effects || parameters.basket_prior()) {
    effects_.emplace(approximation.density, approximation.subjects.reference.size());
  }
}

void Recorder::record(const Vector& position, const Pack* z) {
  const ParameterMap& parameters = approximation_.density.parameters();
  approximation_.map.forward(position, point_, map_workspace_);
  parameters.forward(point(), natural_);
  parameters.report(point(), natural_, values_);
  if (!effects_) return;
  if (z != nullptr) {
    effects_->complete(point(), z, random_);
  } else {
    effects_->draw(point(), random_);
  }
  effects_->report_baskets(values_);
}

}  // namespace tenon
