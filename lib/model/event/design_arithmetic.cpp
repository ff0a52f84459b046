#include "model/event/design_arithmetic.hpp"

#include <algorithm>
#include <utility>

namespace tenon {
namespace {

bool all_zero(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return value == 0; });
}

constexpr auto kHasNoEffect = [](const auto& column) { return all_zero(column.values); };

void subtract(std::vector<double>& a, const std::vector<double>& b, double factor) {
  for (size_t row = 0; row < a.size(); ++row) a[row] = factor * (a[row] - b[row]);
}

template <class Column>
void subtract(std::vector<Column>& a, const std::vector<Column>& b, double factor) {
  for (size_t k = 0; k < a.size(); ++k) subtract(a[k].values, b[k].values, factor);
}

Design::Column accumulate(const Design::Column& column, const RunningSums& sums) {
  Design::Column result{column.index, {}};
  result.values.reserve(sums.steps.size());
  double sum = 0;
  size_t row = 0;
  for (const RunningSums::Step& step : sums.steps) {
    if (!step.continues) sum = 0;
    for (; row < step.end; ++row) sum += sums.weight[row] * column.values[row];
    result.values.push_back(sum);
  }
  return result;
}

// A sum over rows that pick different entries needs a lookup for each of them.
void accumulate(const Design::Lookup& lookup, const RunningSums& sums,
                std::vector<Design::Lookup>& results) {
  const size_t first = results.size();
  const size_t steps = sums.steps.size();
  std::vector<std::pair<int32_t, double>> running;
  size_t row = 0;
  for (size_t step = 0; step < steps; ++step) {
    if (!sums.steps[step].continues) running.clear();
    for (; row < sums.steps[step].end; ++row) {
      auto entry =
          std::ranges::find(running, lookup.index[row], &std::pair<int32_t, double>::first);
      if (entry == running.end()) entry = running.insert(entry, {lookup.index[row], 0.0});
      entry->second += sums.weight[row] * lookup.values[row];
    }
    for (size_t k = 0; k < running.size(); ++k) {
      if (first + k == results.size()) {
        results.push_back({std::vector<int32_t>(steps), std::vector<double>(steps)});
      }
      results[first + k].index[step] = running[k].first;
      results[first + k].values[step] = running[k].second;
    }
  }
}

}  // namespace

Expression add_design(Sheet& sheet, Design design) {
  if (all_zero(design.offset)) design.offset.clear();
  std::erase_if(design.fixed, kHasNoEffect);
  std::erase_if(design.lookup, kHasNoEffect);
  std::erase_if(design.subject, kHasNoEffect);
  std::erase_if(design.cluster, kHasNoEffect);
  return {&sheet, sheet.add(std::move(design))};
}

bool is_zero(const Design& design) {
  using std::ranges::all_of;
  return all_zero(design.offset) && all_of(design.fixed, kHasNoEffect) &&
         all_of(design.lookup, kHasNoEffect) && all_of(design.subject, kHasNoEffect) &&
         all_of(design.cluster, kHasNoEffect);
}

Design scaled_difference(Design a, const Design& b, double factor) {
  subtract(a.offset, b.offset, factor);
  subtract(a.fixed, b.fixed, factor);
  subtract(a.lookup, b.lookup, factor);
  subtract(a.subject, b.subject, factor);
  subtract(a.cluster, b.cluster, factor);
  return a;
}

Design accumulate(const Design& design, const RunningSums& sums) {
  Design result;
  for (const auto& column : design.fixed) result.fixed.push_back(accumulate(column, sums));
  for (const auto& column : design.subject) result.subject.push_back(accumulate(column, sums));
  for (const auto& lookup : design.lookup) accumulate(lookup, sums, result.lookup);
  for (const auto& lookup : design.cluster) accumulate(lookup, sums, result.cluster);
  return result;
}

}  // namespace tenon
