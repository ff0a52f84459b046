// A study's subjects, before anything has happened to them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulate/study.hpp"
#include "table/table.hpp"

namespace tenon {

// Subjects are in the order in which they enrol.
struct Cohort {
  Frame covariates{};             // arms and baskets too
  std::vector<int32_t> basket{};  // into Study::baskets; zero if there are none
  std::vector<double> entry{};    // since the study opened
  // Since entry: the first of dropout, the longest follow-up and the end of the study.
  std::vector<double> exit{};
  // Per subject and scheduled visit, since entry; infinite if it is missed.
  std::vector<double> visits{};

  int size() const { return static_cast<int>(entry.size()); }
};

// The columns of the study's covariate table that it or the models use; none if it has no table.
Frame read_covariate_table(const Study& study, std::span<const Spec> models,
                           std::span<const Table> tables);

Cohort enrol(const Study& study, const Frame& covariate_table, Random& random);

}  // namespace tenon
