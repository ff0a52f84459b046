#include "model/predictor.hpp"

#include <algorithm>
#include <utility>

#include "model/design/grouping.hpp"
#include "numeric/lists.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

// Each row's cluster; empty if the grouping's levels are the subjects.
std::vector<int32_t> clusters_of(const Grouping& grouping, const Rows& rows) {
  if (grouping.of_subjects) return {};
  // A prediction asks about one subject's rows at a time, which must not cost a pass over all.
  constexpr size_t kFewRows = 32;
  const auto is_new = [&](size_t i) {
    return i == 0 || rows.frame_row(i) != rows.frame_row(i - 1);
  };
  size_t distinct = 0;
  for (size_t i = 0; i < rows.size() && distinct <= kFewRows; ++i) distinct += is_new(i);
  std::vector<int32_t> codes;
  if (distinct > kFewRows) codes = group_codes(rows.frame(), grouping.columns, grouping.levels);
  std::vector<int32_t> clusters(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const int32_t row = rows.frame_row(i);
    if (!codes.empty()) {
      clusters[i] = codes[row];
    } else {
      clusters[i] = is_new(i) ? group_code(rows.frame(), grouping.columns, grouping.levels, row)
                              : clusters[i - 1];
    }
    if (clusters[i] < 0)
      throw rows.frame().origin.error(row, grouping.columns.back(),
                                      "the model has no such level of " + in_quotes(grouping.name));
  }
  return clusters;
}

void add_effect(const Grouping& grouping, int effect, std::vector<int32_t> clusters,
                std::vector<double> values, Design& design) {
  const int position = grouping.effects[effect].position;
  if (grouping.of_subjects) return design.subject.push_back({position, std::move(values)});
  const int size = static_cast<int>(grouping.effects.size());
  for (int32_t& index : clusters) index = grouping.offset + index * size + position;
  design.cluster.push_back({std::move(clusters), std::move(values)});
}

template <class Visit>
void for_each_coding(const Predictor& predictor, bool with_fixed, Visit visit) {
  if (with_fixed) visit(*predictor.fixed);
  for (const RandomPart& part : predictor.random) visit(part.coding);
}

void merge(const std::vector<double>& times, std::vector<double>& into) {
  into.insert(into.end(), times.begin(), times.end());
  sort_distinct(into);
}

}  // namespace

Design make_design(const std::vector<Grouping>& groupings, const Predictor& predictor,
                   const Rows& rows, DesignParts parts) {
  const auto columns = [&](const Coding& coding) {
    return parts.slope ? coding.slopes(rows) : coding.values(rows);
  };
  const auto vanishes = [&](const Coding& coding, int column) {
    return parts.slope && coding.time_shape(column).degree == 0;
  };
  Design design;
  if (parts.offset && !parts.slope) design.offset = predictor.fixed->offset(rows);
  if (parts.fixed) {
    Coding::Matrix matrix = columns(*predictor.fixed);
    for (int k = 0; k < predictor.fixed->size(); ++k)
      if (predictor.coefficients[k] >= 0 && !vanishes(*predictor.fixed, k))
        design.fixed.push_back({predictor.coefficients[k], std::move(matrix[k])});
  }
  for (const RandomPart& part : predictor.random) {
    const Grouping& grouping = groupings[part.grouping];
    const std::vector<int32_t> clusters = clusters_of(grouping, rows);
    Coding::Matrix matrix = columns(part.coding);
    for (int k = 0; k < part.coding.size(); ++k)
      if (!vanishes(part.coding, k))
        add_effect(grouping, part.first_effect + k, clusters, std::move(matrix[k]), design);
  }
  return design;
}

Design effect_design(const std::vector<Grouping>& groupings, const RandomPart& part, int column,
                     const Rows& rows) {
  const Grouping& grouping = groupings[part.grouping];
  Design design;
  add_effect(grouping, part.first_effect + column, clusters_of(grouping, rows),
             std::vector<double>(rows.size(), 1.0), design);
  return design;
}

TimeShape time_shape(const Predictor& predictor, bool with_fixed) {
  TimeShape whole;
  for_each_coding(predictor, with_fixed, [&](const Coding& coding) {
    for (int k = 0; k < coding.size(); ++k) {
      const TimeShape shape = coding.time_shape(k);
      whole = {whole.varies || shape.varies, std::max(whole.degree, shape.degree)};
    }
  });
  return whole;
}

TimeBreaks time_breaks(const Predictor& predictor, const Frame& frame, double from, double to,
                       bool with_fixed) {
  TimeBreaks whole;
  for_each_coding(predictor, with_fixed, [&](const Coding& coding) {
    const TimeBreaks breaks = coding.time_breaks(frame, from, to);
    merge(breaks.common, whole.common);
    if (whole.by_row.empty()) whole.by_row.resize(breaks.by_row.size());
    for (size_t row = 0; row < breaks.by_row.size(); ++row)
      merge(breaks.by_row[row], whole.by_row[row]);
  });
  return whole;
}

}  // namespace tenon
