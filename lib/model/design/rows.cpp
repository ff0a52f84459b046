#include "model/design/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "numeric/wording.hpp"
#include "spec/evaluate.hpp"

namespace tenon {

// Gathers each column that an evaluation asks for, once.
class Rows::Lookup {
 public:
  explicit Lookup(const Rows& rows) : rows_(rows) {}

  Operand operator()(const Expr& variable) {
    if (rows_.replaces(variable.name)) return {rows_.times_};
    const Column& column = rows_.frame().column(variable.name);
    if (rows_.time_.empty() && rows_.index_.empty()) {
      return {column.numbers, column.codes, column.labels};
    }
    const auto entry = gathered_.try_emplace(&column);
    Column& copy = entry.first->second;
    if (entry.second) {
      copy.numbers = gather(column.numbers, rows_.index_);
      copy.codes = gather(column.codes, rows_.index_);
    }
    return {copy.numbers, copy.codes, column.labels};
  }

 private:
  const Rows& rows_;
  std::map<const Column*, Column> gathered_;
};

std::vector<double> Rows::evaluate(const Expr& expr) const {
  if (size_ == 0) return {};
  return tenon::evaluate(expr, size_, Lookup(*this));
}

std::vector<double> Rows::differentiate(const Expr& expr, std::string_view variable) const {
  if (size_ == 0) return {};
  return tenon::differentiate(expr, variable, size_, Lookup(*this));
}

Expr Rows::freeze_scales(const Expr& expr) const {
  return tenon::freeze_scales(expr, size_, Lookup(*this));
}

void Rows::require_finite(const Expr& expr, std::span<const double> values) const {
  const auto bad =
      std::find_if_not(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
  if (bad == values.end()) return;
  const size_t i = bad - values.begin();
  const int32_t row = frame_row(i);

  std::vector<std::string> cells;
  std::string blamed;
  for (const std::string& name : expr.variables()) {
    if (replaces(name)) {
      cells.push_back(fmt::format("{} is {}", name, times_[i]));
      continue;
    }
    const Column& column = frame_->column(name);
    if (column.numbers.empty()) continue;
    cells.push_back(fmt::format("{} is {}", name, column.numbers[row]));
    if (blamed.empty()) blamed = name;
  }
  throw frame_->origin.error(row, blamed,
                             fmt::format("{} is not finite{}{}.", expr.to_string(),
                                         cells.empty() ? "" : " where ", list_of(cells)));
}

}  // namespace tenon
