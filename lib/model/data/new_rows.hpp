// One outcome's part of new data.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/data/new_data.hpp"
#include "model/data/sources.hpp"

namespace tenon {

struct NewRows {
  const Spec& spec;
  const OutcomeSpec& outcome;
  const OutcomeNeeds& needs;
  const Origin& origin;
  std::span<const ColumnSource> columns;
  std::vector<int32_t> subject;  // per row of the table, or -1 for one that is left out
  std::span<const std::string> labels;

  const ColumnSource* find(const std::string& name) const;  // or null
  Frame read(std::span<const ColumnSource> sources, std::span<const int32_t> rows,
             std::vector<int8_t>* bounds = nullptr) const;
};

// The rows that have a response. What is said of the others goes into the data set.
OutcomeData read_new_responses(const NewRows& rows, bool lenient, Dataset& dataset);

// A covariate, with each subject's one value of it in any table.
struct NewCovariate {
  const ColumnNeed* need;
  const ColumnSource* source;  // null if it is the same for everybody
  std::vector<Cell> by_subject;

  Cell at(int32_t row, int32_t subject) const {
    return source && row >= 0 ? source->at(row) : by_subject[subject];
  }
};

struct NewHistory {
  CovariateHistory history{};
  Coverage coverage{};
  std::string lacking{};  // a column that an incomplete subject has no value of
};

NewHistory read_new_history(const NewRows& rows, std::span<const NewCovariate> covariates,
                            double until);

}  // namespace tenon
