// The tables of a comparison.
#pragma once

#include <span>

#include "compare/dependence.hpp"
#include "compare/stability.hpp"
#include "report/result_table.hpp"

namespace tenon {

// Both fits' summaries, and the differences of their means and of their CDFs.
ResultTable side_by_side(const Comparison& comparison, std::span<const ComparedRow> rows,
                         std::span<const double> probabilities);

// These have a row for each statistic of each quantity: all of them; the few with the largest
// scaled differences; and the tail probabilities that are not practically 0 or 1.
ResultTable all_differences(const Comparison& comparison, std::span<const ComparedRow> rows);
ResultTable largest_differences(const Comparison& comparison, std::span<const ComparedRow> rows);
ResultTable tail_differences(const Comparison& comparison, std::span<const ComparedRow> rows);

ResultTable dependence_table(const Comparison& comparison, const Dependence& dependence);
// Every cell of both matrices.
ResultTable correlation_table(const Comparison& comparison, const Dependence& dependence);

ResultTable stability_table(std::span<const Persistence> fates);

}  // namespace tenon
