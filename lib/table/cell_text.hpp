// What the text of one cell can be. Nothing here depends on the locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

// Without outer spaces, tabs, line ends and no-break spaces.
std::string_view trim(std::string_view text);

// The whole text as a number such as 12, +1.5, .5, 1E-3 or Inf; never NaN or a negative zero.
std::optional<double> parse_number(std::string_view text);
// The same for loops over cells, where passing an optional costs as much as reading a short number.
double number_or_nan(std::string_view text);
// The same, with a decimal point or a decimal comma.
std::optional<double> parse_number_with_any_mark(std::string_view text);
// true or false, in any case.
std::optional<bool> parse_logical(std::string_view text);

// Whether a number's decimal mark could as well be grouping its digits, as in 12,500.
bool could_be_grouped(std::string_view number, char mark);

// Whether text that is no number was meant as a quantity: <0.5, 45%, 12 mg, 1,234.5, a date, #REF!.
bool looks_like_quantity(std::string_view text);

// Whether a spreadsheet would evaluate the cell, quoted or not. Such text is written after an
// apostrophe, which reading takes off again.
bool looks_like_formula(std::string_view text);

// A whole number's plain digits; for any other, the shortest text that reads back exactly.
std::string number_label(double value);

// The ways of writing that a value is missing. An empty cell always is.
class MissingValues {
 public:
  explicit MissingValues(const std::optional<std::vector<std::string>>& spellings);

  bool matches(std::string_view text) const;
  bool matches(double value) const;

 private:
  bool usual_;
  std::vector<std::string> words_;  // in lower case
  std::vector<double> numbers_;
};

}  // namespace tenon
