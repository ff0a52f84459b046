// Reports for a terminal: aligned columns, and only the digits that mean something.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/render.hpp"

namespace tenon {
namespace {

constexpr size_t kSentenceWidth = 98;
constexpr int kScaleDigits = 3;  // significant digits of a row's scale
constexpr int kMostDecimals = 8;
constexpr double kLargestPlainNumber = 1e10;

// Characters, not bytes.
size_t width_of(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; });
}

// A label may hold anything, but must not steer the terminal or break a row.
std::string printable(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < 0x20 || code == 0x7F) {
      out += fmt::format("\\x{:02x}", code);
    } else {
      out += c;
    }
  }
  return out;
}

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

// A printed column: its heading, then its cells.
struct Stripe {
  std::vector<std::string> cells;
  bool numeric;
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

// Where columns repeat for several fits, a row takes one line per fit, so that like sits over like.
std::vector<Stripe> stripes_of(const ResultTable& table) {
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
    if (column.detail) continue;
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

void pad(Stripe& stripe) {
  size_t width = 0;
  for (const std::string& text : stripe.cells) width = std::max(width, width_of(text));
  for (std::string& text : stripe.cells) {
    text.insert(stripe.numeric ? 0 : text.size(), width - width_of(text), ' ');
  }
}

std::string lay_out(std::vector<Stripe> stripes) {
  for (Stripe& stripe : stripes) pad(stripe);
  std::string out;
  for (size_t line = 0; line < stripes.front().cells.size(); ++line) {
    for (const Stripe& stripe : stripes) out.append("  ").append(stripe.cells[line]);
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

std::string record(const ResultTable& table) {
  Stripe names{{}, false};
  Stripe values{{}, false};
  for (const ResultTable::Column& column : table.columns) {
    names.cells.push_back(column.full_name());
    values.cells.push_back(cell(table, column, 0));
  }
  return lay_out({names, values});
}

std::string bullet(std::string_view sentence) {
  std::string out = "  -";
  size_t width = out.size();
  while (!sentence.empty()) {
    const std::string_view word = sentence.substr(0, sentence.find(' '));
    if (width > 3 && width + 1 + width_of(word) > kSentenceWidth) {
      out += "\n   ";
      width = 3;
    }
    out.append(" ").append(word);
    width += 1 + width_of(word);
    sentence.remove_prefix(std::min(word.size() + 1, sentence.size()));
  }
  return out + "\n";
}

std::string section(const Part& part) {
  const ResultTable table = part.table();
  if (table.rows() == 0) return "";
  std::string out = part.title + "\n";
  if (part.shape == Part::Shape::table) return out + lay_out(stripes_of(table));
  if (part.shape == Part::Shape::record) return out + record(table);
  for (const std::string& sentence : table.columns.front().text) out += bullet(printable(sentence));
  return out;
}

}  // namespace

std::string render_text(const Report& report, const Part* part) {
  if (part != nullptr) return section(*part);
  std::string out = report.headline() + "\n";
  for (const Part& each : report.parts()) {
    if (each.shown != Part::Shown::always) continue;
    const std::string text = section(each);
    if (!text.empty()) out.append("\n").append(text);
  }
  return out;
}

}  // namespace tenon
