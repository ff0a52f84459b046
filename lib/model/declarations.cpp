#include "model/declarations.hpp"

#include <utility>

namespace tenon {

std::string Name::text() const {
  std::string text = head;
  for (size_t i = 0; i < parts.size(); ++i) text += (i == 0 ? "[" : ",") + parts[i];
  return parts.empty() ? text : text + "]";
}

Declaration slope_declaration(Name name, double unit, double start) {
  return {std::move(name), Density::normal(0, kPriorUnits * unit), start, unit};
}

int Declarations::add(Declaration declaration, Kind kind) {
  scalars_.push_back({std::move(declaration), kind});
  return static_cast<int>(scalars_.size()) - 1;
}

int Declarations::real(Declaration declaration) { return add(std::move(declaration), Kind::real); }

int Declarations::positive(Declaration declaration) {
  return add(std::move(declaration), Kind::positive);
}

int Declarations::as_reported(int first, int count) {
  for (int source = first; source < first + count; ++source) {
    add(scalars_[source].declared, Kind::unlogged);
    scalars_.back().source = source;
  }
  return static_cast<int>(scalars_.size()) - count;
}

int Declarations::ordered(std::vector<Declaration> cuts) {
  const Run run{static_cast<int>(scalars_.size()), static_cast<int>(cuts.size())};
  for (Declaration& cut : cuts) add(std::move(cut), Kind::ordered);
  sequences_.push_back(run);
  return run.first;
}

int Declarations::baseline(std::vector<std::vector<Declaration>> strata, int order,
                           Name smooth_sd) {
  const int first = static_cast<int>(scalars_.size());
  Walk walk{{}, order, std::move(smooth_sd)};
  for (std::vector<Declaration>& stratum : strata) {
    const int count = static_cast<int>(stratum.size());
    const bool walks = order > 0 && count > order;
    if (walks) {
      walk.strata.push_back({static_cast<int>(scalars_.size()), count});
      // A walk starts out flat.
      double level = 0;
      for (const Declaration& value : stratum) level += value.start / count;
      for (Declaration& value : stratum) value.start = level;
    }
    for (int k = 0; k < count; ++k)
      add(std::move(stratum[k]), walks && k >= order ? Kind::walk : Kind::real);
  }
  if (!walk.strata.empty()) walks_.push_back(std::move(walk));
  return first;
}

void Declarations::centre(int first, int count, Centring centring) {
  if (centring.empty()) return;
  for (int i = first; i < first + count; ++i)
    scalars_[i].centring = static_cast<int>(centrings_.size());
  centrings_.push_back(std::move(centring));
}

double Declarations::start(int coefficient) const {
  const Scalar& scalar = scalars_[coefficient];
  double value = scalar.declared.start;
  if (scalar.centring < 0) return value;
  for (const CentringTerm& term : centrings_[scalar.centring])
    value -= term.weight * start(term.coefficient);
  return value;
}

}  // namespace tenon
