#include "report/stripes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/lettering.hpp"

namespace tenon {
namespace {

constexpr int kScaleDigits = 3;  // significant digits of a row's scale
constexpr int kMostDecimals = 8;
constexpr double kLargestPlainNumber = 1e10;

std::string with_decimals(double value, int decimals) {
  const bool rounds_to_zero = std::abs(value) < 0.5 * std::pow(10.0, -decimals);
  return fmt::format("{:.{}f}", rounds_to_zero ? 0.0 : value, decimals);
}

std::string estimate(double value, double scale) {
  if (!(scale > 0) || !std::isfinite(scale)) return fmt::format("{:.6g}", value);
  const int decimals = kScaleDigits - 1 - static_cast<int>(std::floor(std::log10(scale)));
  if (decimals <= kMostDecimals && std::abs(value) < kLargestPlainNumber) {
    return with_decimals(value, std::max(decimals, 0));
  }
  const double magnitude = std::floor(std::log10(std::max(std::abs(value), scale)));
  return fmt::format("{:.{}e}", value, static_cast<int>(std::min(magnitude + decimals, 16.0)));
}

std::string cell(const ResultTable& table, const ResultTable::Column& column, size_t row) {
  if (column.style == Style::text) return printable(column.text[row]);
  const double value = column.numbers[row];
  if (std::isnan(value)) return "-";
  if (std::isinf(value)) return fmt::format("{}", value);
  if (column.style == Style::count) return with_decimals(value, 0);
  if (column.style == Style::hundredths) return with_decimals(value, 2);
  if (column.style == Style::thousandths) return with_decimals(value, 3);
  return estimate(value, table.scale.empty() ? 0 : table.scale[row]);
}

std::vector<std::string> groups_of(const ResultTable& table) {
  std::vector<std::string> groups;
  for (const ResultTable::Column& column : table.columns) {
    if (column.group.empty() || std::count(groups.begin(), groups.end(), column.group) > 0)
      continue;
    groups.push_back(column.group);
  }
  return groups;
}

}  // namespace

std::vector<Stripe> stripes_of(const ResultTable& table, bool with_details) {
  const std::vector<std::string> groups = groups_of(table);
  const size_t lines = std::max<size_t>(groups.size(), 1);
  std::vector<Stripe> stripes;
  const auto stripe_for = [&](const std::string& heading, bool numeric) -> Stripe& {
    for (Stripe& stripe : stripes) {
      if (!groups.empty() && stripe.cells.front() == heading) return stripe;
    }
    stripes.push_back({std::vector<std::string>(1 + table.rows() * lines), numeric});
    stripes.back().cells.front() = heading;
    return stripes.back();
  };
  for (const ResultTable::Column& column : table.columns) {
    if (column.detail && !with_details) continue;
    size_t line = 0;
    if (!column.group.empty()) {
      line = std::find(groups.begin(), groups.end(), column.group) - groups.begin();
      Stripe& labels = stripe_for("", false);
      for (size_t row = 0; row < table.rows(); ++row) {
        labels.cells[1 + row * lines + line] = column.group;
      }
    }
    const std::string& heading = column.heading.empty() ? column.name : column.heading;
    Stripe& stripe = stripe_for(printable(heading), column.style != Style::text);
    for (size_t row = 0; row < table.rows(); ++row) {
      stripe.cells[1 + row * lines + line] = cell(table, column, row);
    }
  }
  return stripes;
}

std::vector<Stripe> record_stripes(const ResultTable& table) {
  Stripe names{{}, false};
  Stripe values{{}, false};
  for (const ResultTable::Column& column : table.columns) {
    names.cells.push_back(printable(column.full_name()));
    values.cells.push_back(cell(table, column, 0));
  }
  return {names, values};
}

}  // namespace tenon
