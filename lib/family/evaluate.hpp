// The values of sheets, computed plainly: consecutive rows share a pack, and nothing is kept.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "family/sheet.hpp"

namespace tenon {

// Everything that a sheet reads besides its own data.
struct Unknowns {
  std::span<const double> coefficients{};
  std::span<const double> shared_effects{};
  // Effect k of subject i is subject_effects[i * effects_per_subject + k]. Empty: all are zero.
  std::span<const double> subject_effects{};
  int effects_per_subject = 0;
};

// Per row; `subject` has each row's.
std::vector<double> evaluate(const Design& design, std::span<const int32_t> subject,
                             const Unknowns& unknowns);

// Per column and row.
std::vector<std::vector<double>> evaluate_columns(const Sheet& sheet, const Unknowns& unknowns);
std::vector<double> evaluate_column(const Sheet& sheet, ColumnId column, const Unknowns& unknowns);

// Per row, its weight times the sum of its terms.
std::vector<double> evaluate_terms(const Sheet& sheet, const Unknowns& unknowns);

// Per subject, the normalised log density of its responses given its effects.
std::vector<double> log_likelihood(const Likelihood& likelihood, const Unknowns& unknowns);

}  // namespace tenon
