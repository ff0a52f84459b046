// Builds a marker's CovariateHistory.
#pragma once

#include <span>
#include <vector>

#include "model/data/dataset.hpp"
#include "model/data/selection.hpp"

namespace tenon {

// `rows` gives the table's row for each of the data's. The absent subjects are numbered as in the
// data, and sorted.
CovariateHistory build_history(const OutcomeData& data, std::span<const int32_t> rows,
                               std::span<const ColumnSource> columns,
                               std::span<const AbsentSubject> absent,
                               std::span<const std::string> subjects);

}  // namespace tenon
