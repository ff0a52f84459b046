#include "table/cell_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "numeric/wording.hpp"

namespace tenon {
namespace {

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

int ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix.front()) || !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool skip_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](auto p) { return skip(text, p); });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

// In any case. Most cells are short words or numbers, so this makes no copy.
bool is_word(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, {}, ascii_lower);
}

bool is_usual_missing(std::string_view text) {
  static constexpr std::string_view kWords[] = {"na", "nan", "n/a", "#n/a", "null", "missing", "."};
  const int first = ascii_lower(text.front());
  if (first != 'n' && first != 'm' && first != '#' && first != '.') return false;
  const bool from_sas = text.size() == 2 && text[0] == '.' && ascii_lower(text[1]) >= 'a' &&
                        ascii_lower(text[1]) <= 'z';
  return from_sas ||
         std::ranges::any_of(kWords, [&](std::string_view word) { return is_word(text, word); });
}

// Up to 15 digits are an exact integer, and dividing it by an exact power of ten rounds correctly.
double parse_short_decimal(std::string_view text) {
  static constexpr std::array<double, 15> kPowers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (text.empty() || text.size() > kPowers.size() || text == ".") return kNoNumber;
  int64_t digits = 0;
  size_t point = text.size();
  for (size_t i = 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      digits = 10 * digits + (text[i] - '0');
    } else if (text[i] == '.' && point == text.size()) {
      point = i;
    } else {
      return kNoNumber;
    }
  }
  const auto value = static_cast<double>(digits);
  return point == text.size() ? value : value / kPowers[text.size() - point - 1];
}

double parse_unsigned(std::string_view text) {
  if (const double value = parse_short_decimal(text); !std::isnan(value)) return value;
  if (text.empty() || !(is_digit(text[0]) || text[0] == '.' || ascii_lower(text[0]) == 'i')) {
    return kNoNumber;
  }
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return kNoNumber;
  return value;
}

// The text with each run of digits as "9", of letters as "a", and of anything else as "-".
std::string pattern_of(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    const char kind = is_digit(c) ? '9' : c >= 'a' && c <= 'z' ? 'a' : '-';
    if (pattern.empty() || pattern.back() != kind) pattern += kind;
  }
  return pattern;
}

// 2020-01-05, 5/1/20 10:30, 05JAN2020, 5-Jan-20 or Jan 5, 2020.
bool looks_like_date(std::string_view lower) {
  const std::string pattern = pattern_of(lower);
  if (pattern.starts_with("9-9-9")) return true;
  if (!is_one_of(pattern, {"9a9", "9a9-9-9-9", "9-a-9", "a-9-9"})) return false;
  std::string_view month = lower.substr(lower.find_first_of("abcdefghijklmnopqrstuvwxyz"));
  return skip_any(
      month, {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"});
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c <= '~'; };
  while (!text.empty() && !(is_plain(text.front()) && is_plain(text.back()))) {
    if (is_space(text.front())) {
      text.remove_prefix(1);
    } else if (is_space(text.back())) {
      text.remove_suffix(1);
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else if (!skip(text, kNoBreakSpace)) {
      break;
    }
  }
  return text;
}

double number_or_nan(std::string_view text) {
  if (text.empty() || (text[0] >= '.' && text[0] <= '~')) return parse_unsigned(text);
  if (text[0] == '-') return 0.0 - parse_unsigned(text.substr(1));
  if (skip(text, kMinusSign)) return 0.0 - parse_unsigned(text);
  skip(text, "+");
  return parse_unsigned(text);
}

std::optional<double> parse_number(std::string_view text) {
  const double value = number_or_nan(text);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

std::optional<double> parse_number_with_any_mark(std::string_view text) {
  if (const double value = number_or_nan(text); !std::isnan(value)) return value;
  const size_t comma = text.find(',');
  if (comma == text.npos) return std::nullopt;
  std::string with_point(text);
  with_point[comma] = '.';
  return parse_number(with_point);
}

std::optional<bool> parse_logical(std::string_view text) {
  if (is_word(text, "true")) return true;
  return is_word(text, "false") ? std::optional(false) : std::nullopt;
}

bool could_be_grouped(std::string_view number, char mark) {
  skip_any(number, {"-", "+", kMinusSign});
  const size_t at = number.find(mark);
  return at >= 1 && at <= 3 && number.size() == at + 4 && number.front() != '0' &&
         std::all_of(number.begin() + at + 1, number.end(), is_digit);
}

bool looks_like_quantity(std::string_view text) {
  const std::string lower = lower_case(text);
  const bool failed_formula = text.starts_with('#') && (text.ends_with('!') || lower == "#name?");
  if (failed_formula || looks_like_date(lower)) return true;

  std::string_view rest = lower;
  const bool marked = skip_any(rest, {"<", ">", "~", "$", "€", "£"});
  rest = trim(rest);
  skip_any(rest, {"-", "+", kMinusSign});
  const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789.,:'"));
  if (std::none_of(number.begin(), number.end(), is_digit)) return false;
  rest.remove_prefix(number.size());
  if (marked || rest.empty() || trim(rest) != rest) return true;
  if (skip_any(rest, {"%", "€", "°", "µ", "μ", "\xE2\x80\xAF"})) return true;
  return is_one_of(
      rest.substr(0, rest.find('/')),
      {"g",    "kg", "mg", "mcg", "ug",   "ng", "pg",  "l",    "dl",    "ml",     "mmol",
       "umol", "iu", "mm", "cm",  "mmhg", "gy", "min", "days", "weeks", "months", "years"});
}

bool looks_like_formula(std::string_view text) {
  const size_t start = text.find_first_not_of(' ');
  if (start == std::string_view::npos || text == "+" || text == "-") return false;
  if (std::string_view("=+-@\t\r").find(text[start]) == std::string_view::npos) return false;
  double number = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data() + start, end, number).ptr != end || !std::isfinite(number);
}

std::string number_label(double value) {
  if (value != std::trunc(value)) return fmt::format("{}", value);
  // As an integer where it fits, which is much quicker.
  if (std::abs(value) < 0x1p63) return std::to_string(static_cast<int64_t>(value));
  return fmt::format("{:.0f}", value);
}

MissingValues::MissingValues(const std::optional<std::vector<std::string>>& spellings)
    : usual_(!spellings) {
  if (usual_) return;
  for (const std::string& spelling : *spellings) {
    words_.push_back(lower_case(trim(spelling)));
    if (const auto number = parse_number(words_.back())) numbers_.push_back(*number);
  }
}

bool MissingValues::matches(std::string_view text) const {
  if (text.empty()) return true;
  if (usual_) return is_usual_missing(text);
  const std::string lower = lower_case(text);
  if (std::find(words_.begin(), words_.end(), lower) != words_.end()) return true;
  const auto number = numbers_.empty() ? std::nullopt : parse_number_with_any_mark(text);
  return number && matches(*number);
}

bool MissingValues::matches(double value) const {
  return std::isnan(value) || std::find(numbers_.begin(), numbers_.end(), value) != numbers_.end();
}

}  // namespace tenon
