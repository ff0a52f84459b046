// From a Spec and its tables to one clean frame per outcome.
//
// Subjects and rows are in an order that depends only on their contents, so that shuffling a file
// changes nothing but the lines that messages cite.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spec/spec.hpp"
#include "table/frame.hpp"
#include "table/table.hpp"

namespace tenon {

// A marker's covariates as step functions of time, for the hazards that read it.
struct CovariateHistory {
  // The columns that the associations need (groups too; neither time nor the main offset's), with
  // a row for each subject's first values and for each change. Every subject of those hazards has
  // a row, with or without visits.
  Frame frame;
  std::vector<int32_t> first;  // subject s has rows first[s] to first[s + 1] - 1
  std::vector<double> from;    // per row, when it starts to hold; -infinity for a subject's first

  // The row that holds at a time.
  int32_t row_at(int32_t subject, double time) const;
};

struct OutcomeData {
  // Every column that the outcome uses, none missing but for open ends and censoring limits. Rows
  // are sorted by subject, then by time (of a visit; of an event row's start, or else its end). On
  // the right of an event formula the time column is running time, and is not read.
  Frame frame;
  std::vector<int32_t> subject;  // per row, into Dataset::subjects; empty without a `subject` key
  std::vector<double> time;      // per visit, NaN if unknown; empty for events or without a column

  // The values of Response::arguments, all finite but for Interval()'s open ends, which are NaN.
  // true and false are 1 and 0. A censored row holds its limit, on the response's scale.
  std::vector<std::vector<double>> response;
  // If a plain response is a factor (text, factor(), or under [levels]): its levels, and
  // response[0] counts them from 0. In any other response, text is refused.
  std::vector<std::string> response_levels;
  bool response_levels_declared = false;  // by [levels]
  // Per row: -1 if the response is at most its value, +1 if at least, else 0. Empty without a key.
  std::vector<int8_t> censored;
  // Response::arguments with scale() frozen, to stand in for them when new data are read.
  std::vector<Expr> frozen_response;

  std::optional<CovariateHistory> history;  // of an outcome that an association names
};

struct Dataset {
  std::vector<std::string> subjects;  // in the order of levels; each has a row in some outcome
  std::vector<OutcomeData> outcomes;  // as in the Spec
  std::vector<std::string> notes;     // sentences: what was left out, merged or copied
  std::vector<std::string> warnings;
  // The columns that were read, as typed, from which all of the above can be made again.
  std::vector<Table> tables{};
};

enum class DataPurpose {
  fit,
  // For a structure learned elsewhere: an outcome may have no rows, a comparison may name a level
  // that no row has, and visits may be at any time.
  reuse,
};

// Fewer rows are not worth sharing among threads.
inline constexpr size_t kLeastRowsForThreads = 10'000;

// With no tables, reads the files that the outcomes name. With any, reads no file.
Dataset load_dataset(const Spec& spec, std::span<const Table> tables = {},
                     DataPurpose purpose = DataPurpose::fit, int threads = 1);

}  // namespace tenon
