#include "model/design/grouping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "numeric/lists.hpp"
#include "numeric/wording.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

using Labels = std::vector<std::string>;

// The combinations of labels that a frame's rows have.
struct Combinations {
  std::vector<int32_t> codes;  // per row
  std::vector<int32_t> rows;   // per combination, one that has it
};

Combinations combinations_in(const Frame& frame, std::span<const std::string> columns) {
  Combinations found{std::vector<int32_t>(frame.rows()), {}};
  for (const std::string& name : columns) {
    const std::vector<int32_t>& codes = frame.column(name).codes;
    // Where factors nest, a label is in one combination only, and needs no hashing.
    std::vector<int32_t> first(frame.column(name).labels.size(), -1);
    std::unordered_map<int64_t, int32_t> others;
    const std::vector<int32_t> before = found.codes;
    found.rows.clear();
    for (int row = 0; row < frame.rows(); ++row) {
      int32_t* number = &first[codes[row]];
      if (*number >= 0 && before[found.rows[*number]] != before[row])
        number = &others.try_emplace(int64_t{before[row]} << 32 | codes[row], -1).first->second;
      if (*number < 0) {
        *number = static_cast<int32_t>(found.rows.size());
        found.rows.push_back(row);
      }
      found.codes[row] = *number;
    }
  }
  return found;
}

std::string joined_labels(const Frame& frame, std::span<const std::string> columns, int row) {
  std::string joined;
  for (const std::string& name : columns) {
    const Column& column = frame.column(name);
    joined += (joined.empty() ? "" : ":") + column.labels[column.codes[row]];
  }
  return joined;
}

// Frames agree on the order if [levels] gives it; otherwise their labels are sorted together.
Labels column_levels(std::span<const Frame* const> frames, const std::string& name) {
  LabelIndex occurring;
  const Labels& first = frames.front()->column(name).labels;
  bool alike = true;
  for (const Frame* frame : frames) {
    const Column& column = frame->column(name);
    alike = alike && column.labels == first;
    std::vector<char> occurs(column.labels.size());
    for (const int32_t code : column.codes) occurs[code] = true;
    for (size_t k = 0; k < occurs.size(); ++k) {
      if (occurs[k]) occurring.code(column.labels[k]);
    }
  }
  Labels levels = occurring.labels();
  if (!alike) {
    sort_levels(levels);
    return levels;
  }
  std::vector<int32_t> places = occurring.places_in(first);
  std::sort(places.begin(), places.end());
  return gather(first, places);
}

}  // namespace

Labels group_levels(std::span<const Frame* const> frames, std::span<const std::string> columns) {
  if (frames.empty()) return {};
  if (columns.size() == 1) return column_levels(frames, columns.front());

  std::vector<Labels> orders;
  for (const std::string& name : columns) orders.push_back(column_levels(frames, name));
  std::vector<std::pair<std::vector<int32_t>, std::string>> sorted;
  for (const Frame* frame : frames) {
    std::vector<std::vector<int32_t>> places;
    for (size_t c = 0; c < columns.size(); ++c) {
      places.push_back(group_codes(*frame, columns.subspan(c, 1), orders[c]));
    }
    for (const int32_t row : combinations_in(*frame, columns).rows) {
      std::vector<int32_t> key;
      for (const std::vector<int32_t>& place : places) key.push_back(place[row]);
      sorted.emplace_back(std::move(key), joined_labels(*frame, columns, row));
    }
  }
  sort_distinct(sorted);
  LabelIndex levels;
  int32_t count = 0;
  for (const auto& entry : sorted) {
    if (levels.code(entry.second) == count++) continue;
    throw Error(Status::invalid_data,
                fmt::format("Two combinations of {} are both written {}. Take the colons out of "
                            "their labels.",
                            quoted_list(columns), in_quotes(entry.second)));
  }
  return levels.labels();
}

std::vector<int32_t> group_codes(const Frame& frame, std::span<const std::string> columns,
                                 std::span<const std::string> levels) {
  if (columns.size() == 1) {
    const Column& column = frame.column(columns.front());
    return gather(places_among(column.labels, levels), column.codes);
  }
  const Combinations found = combinations_in(frame, columns);
  LabelIndex index;
  std::vector<int32_t> codes;
  for (const int32_t row : found.rows)
    codes.push_back(index.code(joined_labels(frame, columns, row)));
  return gather(gather(index.places_in(levels), codes), found.codes);
}

int32_t group_code(const Frame& frame, std::span<const std::string> columns,
                   std::span<const std::string> levels, int32_t row) {
  const std::string label = joined_labels(frame, columns, row);
  const size_t likely = frame.column(columns.front()).codes[row];
  if (likely < levels.size() && levels[likely] == label) return static_cast<int32_t>(likely);
  const auto found = std::ranges::find(levels, label);
  return found == levels.end() ? -1 : static_cast<int32_t>(found - levels.begin());
}

}  // namespace tenon
