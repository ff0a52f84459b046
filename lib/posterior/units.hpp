// A model's likelihood, regrouped by the units that model criteria leave out one at a time: the
// levels of the `subject` key or, without one, the rows.
//
// A grouping factor is the units' *own* if none of its levels is in two units. Its effects become
// subject effects of the regrouped likelihood, to be integrated out, and all others are shared.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "family/sheet.hpp"
#include "model/layout.hpp"

namespace tenon {

class Model;

struct Units {
  int count = 0;
  // Per outcome and row. Rows as units are numbered by outcome and line.
  std::vector<std::vector<int32_t>> of_row;
};

Units find_units(const Model& model);

struct UnitModel {
  // A unit's likelihood is the weighted sum of the components'. Only baskets make two.
  struct Component {
    Likelihood likelihood;
    Layout layout;
    std::vector<double> weights{};  // per unit; or empty, for ones

    // With these units alone, which ascend and are numbered anew.
    Component of(std::span<const int32_t> units) const;
  };

  std::vector<Component> components;
  // The layouts' points are the model's, followed by this many of the effects of the model's
  // subjects. They are not read unless `reads_effects`.
  int appended = 0;
  bool reads_effects = false;
  // Per unit, the one subject whose effects it reads. Empty if some unit has several.
  std::vector<int32_t> subject_of_unit;
  // Names of grouping factors: integrated out; shared; and own, but too many to integrate.
  std::vector<std::string> integrated, shared, too_many;
};

UnitModel regroup_by_unit(const Model& model, const Units& units);

}  // namespace tenon
