#include "report/stripes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

#include "numeric/large_vector.hpp"
#include "report/lettering.hpp"

namespace tenon {
namespace {

constexpr int kScaleDigits = 3;  // significant digits of a row's scale
constexpr int kMostDecimals = 8;
constexpr double kLargestPlainNumber = 1e10;
constexpr int kNoScale = INT_MAX;

// Those that a row's estimates get; below zero for a scale in the thousands.
int decimals_for(double scale) {
  if (!(scale > 0) || !std::isfinite(scale)) return kNoScale;
  return kScaleDigits - 1 - static_cast<int>(std::floor(std::log10(scale)));
}

// Writes the digits of a whole number, which is several times quicker than the library. That is
// left the numbers that are large, or so near to a tie that scaling them could tip it.
void add_with_decimals(double value, int decimals, Stripe& stripe) {
  static constexpr std::array<double, kMostDecimals + 1> kPowers{1,   1e1, 1e2, 1e3, 1e4,
                                                                 1e5, 1e6, 1e7, 1e8};
  const double scaled = std::abs(value) * kPowers[decimals];
  auto whole = static_cast<int64_t>(std::min(scaled, 1e12));
  const double fraction = scaled - static_cast<double>(whole);
  if (scaled >= 1e12 || (scaled >= 0.5 && std::abs(fraction - 0.5) < 1e-3))
    return stripe.add(fmt::format("{:.{}f}", value, decimals));
  whole += fraction > 0.5;
  const bool negative = value < 0 && whole > 0;
  std::array<char, 16> digits;
  char* const end = digits.data() + digits.size();
  char* first = end;
  for (int place = -decimals; place <= 0 || whole > 0; ++place, whole /= 10) {
    if (place == 0 && decimals > 0) *--first = '.';
    *--first = static_cast<char>('0' + whole % 10);
  }
  if (negative) *--first = '-';
  stripe.add({first, end});
}

// Turns a table's cells into text.
class CellPrinter {
 public:
  explicit CellPrinter(const ResultTable& table)
      : scale_(table.scale), decimals_(cells<int>(table.scale, decimals_for)) {}

  void add(const ResultTable::Column& column, size_t row, Stripe& stripe) {
    if (column.style == Style::text) {
      if (column.text[row] != text_) printed_ = printable(text_ = column.text[row]);
      return stripe.add(printed_);
    }
    const double value = column.numbers[row];
    if (!std::isfinite(value))
      return stripe.add(std::isnan(value) ? "-" : value > 0 ? "inf" : "-inf");
    if (column.style == Style::count) return add_with_decimals(value, 0, stripe);
    if (column.style == Style::hundredths) return add_with_decimals(value, 2, stripe);
    if (column.style == Style::thousandths) return add_with_decimals(value, 3, stripe);
    add_estimate(value, row, stripe);
  }

 private:
  void add_estimate(double value, size_t row, Stripe& stripe) const {
    const int decimals = scale_.empty() ? kNoScale : decimals_[row];
    if (decimals == kNoScale) return stripe.add(fmt::format("{:.6g}", value));
    if (decimals <= kMostDecimals && std::abs(value) < kLargestPlainNumber)
      return add_with_decimals(value, std::max(decimals, 0), stripe);
    const double magnitude = std::floor(std::log10(std::max(std::abs(value), scale_[row])));
    stripe.add(
        fmt::format("{:.{}e}", value, static_cast<int>(std::min(magnitude + decimals, 16.0))));
  }

  const std::vector<double>& scale_;
  std::vector<int> decimals_;
  std::string_view text_;  // the last one
  std::string printed_;
};

std::vector<std::string> groups_of(const ResultTable& table) {
  std::vector<std::string> groups;
  for (const ResultTable::Column& column : table.columns) {
    if (column.group.empty() || std::count(groups.begin(), groups.end(), column.group) > 0)
      continue;
    groups.push_back(column.group);
  }
  return groups;
}

// What a stripe shows on each of a row's lines: a column's cells or its group, or nothing.
struct StripePlan {
  std::string heading;
  bool numeric;
  bool of_groups;
  std::vector<const ResultTable::Column*> lines;
};

std::vector<StripePlan> plan_stripes(const ResultTable& table, bool with_details) {
  const std::vector<std::string> groups = groups_of(table);
  std::vector<StripePlan> plans;
  const auto plan_for = [&](const std::string& heading, bool numeric,
                            bool of_groups) -> StripePlan& {
    const auto found = std::ranges::find(plans, heading, &StripePlan::heading);
    if (!groups.empty() && found != plans.end()) return *found;
    plans.push_back({heading, numeric, of_groups, {}});
    plans.back().lines.resize(std::max<size_t>(groups.size(), 1));
    return plans.back();
  };
  for (const ResultTable::Column& column : table.columns) {
    if (column.detail && !with_details) continue;
    size_t line = 0;
    if (!column.group.empty()) {
      line = std::ranges::find(groups, column.group) - groups.begin();
      plan_for("", false, true).lines[line] = &column;
    }
    const std::string& heading = column.heading.empty() ? column.name : column.heading;
    plan_for(printable(heading), column.style != Style::text, false).lines[line] = &column;
  }
  return plans;
}

}  // namespace

void Stripe::reserve(size_t lines) {
  constexpr size_t kUsualWidth = 10;
  reserve_large(text_, lines * kUsualWidth);
  reserve_large(starts_, lines + 1);
}

std::vector<Stripe> stripes_of(const ResultTable& table, bool with_details) {
  CellPrinter printer(table);
  const size_t rows = table.rows();
  std::vector<Stripe> stripes;
  for (const StripePlan& plan : plan_stripes(table, with_details)) {
    Stripe& stripe = stripes.emplace_back(plan.numeric);
    stripe.reserve(1 + rows * plan.lines.size());
    stripe.add(plan.heading);
    for (size_t row = 0; row < rows; ++row) {
      for (const ResultTable::Column* column : plan.lines) {
        if (column == nullptr) {
          stripe.add("");
        } else if (plan.of_groups) {
          stripe.add(column->group);
        } else {
          printer.add(*column, row, stripe);
        }
      }
    }
  }
  return stripes;
}

std::vector<Stripe> record_stripes(const ResultTable& table) {
  CellPrinter printer(table);
  Stripe names(false), values(false);
  for (const ResultTable::Column& column : table.columns) {
    names.add(printable(column.full_name()));
    printer.add(column, 0, values);
  }
  return {names, values};
}

}  // namespace tenon
