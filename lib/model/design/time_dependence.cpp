#include "model/design/time_dependence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/lists.hpp"

namespace tenon {
namespace {

constexpr int kAny = TimeShape::kNotPolynomial;

bool calls_any(const Expr& expr, std::initializer_list<std::string_view> names) {
  return std::any_of(names.begin(), names.end(), [&](auto name) { return expr.is_call(name); });
}

bool is_comparison(const Expr& expr) { return calls_any(expr, {"<", "<=", ">", ">=", "==", "!="}); }

bool is_switch(const Expr& expr) {
  return is_comparison(expr) || calls_any(expr, {"abs", "pmin", "pmax"});
}

bool has_switch(const Expr& expr, const std::string& time) {
  if (is_switch(expr)) return expr.uses(time);
  return std::any_of(expr.arguments.begin(), expr.arguments.end(),
                     [&](const Expr& argument) { return has_switch(argument, time); });
}

int degree_of_power(int base, const Expr& exponent) {
  const double power = exponent.without_parentheses().number;
  const bool whole = power >= 1 && power < kAny && power == std::trunc(power);
  return whole ? std::min(kAny, base * static_cast<int>(power)) : kAny;
}

int degree_in(const Expr& expr, const std::string& time) {
  if (expr.kind != Expr::Kind::call) return expr.is_variable() && expr.name == time;
  if (is_comparison(expr) || calls_any(expr, {"!", "&", "&&", "|", "||", "%in%"})) return 0;
  std::vector<int> degrees;
  int highest = 0;
  for (const Expr& argument : expr.arguments) {
    highest = std::max(highest, degrees.emplace_back(degree_in(argument, time)));
  }
  if (highest == 0) return 0;
  if (calls_any(expr, {"(", "I", "+", "-", "scale", "abs", "pmin", "pmax", "ifelse"}))
    return highest;
  if (expr.is_call("*")) return std::min(kAny, degrees[0] + degrees[1]);
  if (expr.is_call("/") && degrees[1] == 0) return degrees[0];
  if (expr.is_call("^")) return degree_of_power(degrees[0], expr.arguments[1]);
  return kAny;
}

}  // namespace

TimeShape time_shape_of(const Expr& expr, const std::string& time) {
  return {expr.uses(time), degree_in(expr, time)};
}

void BreakFinder::add_switches(const Expr& expr) {
  if (!expr.uses(time_)) return;
  for (const Expr& argument : expr.arguments) add_switches(argument);
  if (!is_switch(expr)) return;
  Expr difference{.kind = Expr::Kind::call, .name = "-", .arguments = expr.arguments};
  add_crossings(difference, std::vector{0.0});
}

void BreakFinder::add_crossings(const Expr& expr, std::span<const double> levels) {
  if (!expr.uses(time_) || levels.empty()) return;
  // If time is its only variable, one row stands for all.
  std::vector<int32_t> rows(expr.variables().size() == 1 ? 1 : frame_.rows());
  std::iota(rows.begin(), rows.end(), 0);
  if (degree_in(expr, time_) == 1 && !has_switch(expr, time_))
    return solve_line(expr, rows, levels);
  for (const double level : levels) search(expr, rows, level);
}

TimeBreaks BreakFinder::finish() {
  sort_distinct(breaks_.common);
  for (std::vector<double>& times : breaks_.by_row) sort_distinct(times);
  return std::move(breaks_);
}

std::vector<double> BreakFinder::at(const Expr& expr, std::span<const int32_t> rows,
                                    std::span<const double> times) const {
  return Rows(frame_, rows, time_, times).evaluate(expr);
}

void BreakFinder::solve_line(const Expr& expr, std::span<const int32_t> rows,
                             std::span<const double> levels) {
  std::vector<double> times(rows.size());
  const std::vector<double> start = at(expr, rows, times);
  const std::vector<double> slope = Rows(frame_, rows, time_, times).differentiate(expr, time_);
  for (const double level : levels) {
    for (size_t i = 0; i < rows.size(); ++i) times[i] = (level - start[i]) / slope[i];
    record(expr, rows, times);
  }
}

// Brackets each change of side on a grid, and then halves all the brackets together.
void BreakFinder::search(const Expr& expr, std::span<const int32_t> rows, double level) {
  constexpr int kSteps = 256, kHalvings = 80;
  constexpr double kFarthest = 1e9;
  const double first = std::isfinite(from_) ? from_ : -kFarthest;
  const double last = std::isfinite(to_) ? to_ : kFarthest;

  std::vector<int32_t> owners;
  std::vector<double> above, below;  // the ends of each bracket, by the side that they are on
  std::vector<double> previous;
  for (int step = 0; step <= kSteps; ++step) {
    const double now = std::lerp(first, last, static_cast<double>(step) / kSteps);
    const double before = std::lerp(first, last, static_cast<double>(step - 1) / kSteps);
    std::vector<double> values = at(expr, rows, std::vector<double>(rows.size(), now));
    for (size_t i = 0; i < previous.size(); ++i) {
      if ((values[i] > level) == (previous[i] > level)) continue;
      owners.push_back(rows[i]);
      above.push_back(values[i] > level ? now : before);
      below.push_back(values[i] > level ? before : now);
    }
    previous = std::move(values);
  }
  std::vector<double> middle(owners.size());
  for (int halving = 0; halving < kHalvings; ++halving) {
    for (size_t i = 0; i < middle.size(); ++i) middle[i] = std::midpoint(above[i], below[i]);
    const std::vector<double> values = at(expr, owners, middle);
    for (size_t i = 0; i < middle.size(); ++i) (values[i] > level ? above : below)[i] = middle[i];
  }
  record(expr, owners, below);
}

void BreakFinder::record(const Expr& expr, std::span<const int32_t> rows,
                         std::span<const double> times) {
  const bool common = expr.variables().size() == 1;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!(times[i] > from_ && times[i] < to_)) continue;
    if (!common) breaks_.by_row.resize(frame_.rows());
    (common ? breaks_.common : breaks_.by_row[rows[i]]).push_back(times[i]);
  }
}

}  // namespace tenon
