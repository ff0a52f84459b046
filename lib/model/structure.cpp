#include "model/structure.hpp"

namespace tenon {

const Grouping* Structure::subject_grouping() const {
  for (const Grouping& grouping : groupings)
    if (grouping.of_subjects) return &grouping;
  return nullptr;
}

}  // namespace tenon
