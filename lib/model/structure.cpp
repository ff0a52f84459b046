#include "model/structure.hpp"

#include <algorithm>

namespace tenon {

const Grouping* Structure::subject_grouping() const {
  for (const Grouping& grouping : groupings)
    if (grouping.of_subjects) return &grouping;
  return nullptr;
}

bool Structure::subjects_are_clusters() const {
  return subjects == Subjects::grouping && !spec.subject.empty() &&
         std::ranges::count(subject_grouping()->columns, spec.subject) == 0;
}

}  // namespace tenon
