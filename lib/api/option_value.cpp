#include "api/option_value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "numeric/wording.hpp"
#include "report/common_parts.hpp"
#include "table/cell_text.hpp"

namespace tenon::api {
namespace {

constexpr size_t kMaxListLength = 10'000;

// NaN unless the whole text, outer spaces aside, is one finite number.
double read_number(std::string_view text) {
  const std::optional<double> value = parse_number(trim(text));
  return value && std::isfinite(*value) ? *value : kUndefined;
}

}  // namespace

int64_t OptionValue::whole(int64_t least, int64_t most) const {
  const double value = read_number(text_);
  const std::string expected = fmt::format("a whole number from {} to {}", least, most);
  if (value != std::trunc(value) || value < static_cast<double>(least)) reject(expected);
  if (value > static_cast<double>(most)) reject(expected, Status::limit);
  return static_cast<int64_t>(value);
}

double OptionValue::number() const {
  const double value = read_number(text_);
  if (std::isnan(value)) reject("a number");
  return value;
}

double OptionValue::positive() const {
  const double value = read_number(text_);
  if (!(value > 0)) reject("a number above 0");
  return value;
}

double OptionValue::fraction() const {
  const double value = read_number(text_);
  if (!(value > 0 && value < 1)) reject("a number above 0 and below 1");
  return value;
}

bool OptionValue::is(std::string_view first, std::string_view second) const {
  if (text_ != first && text_ != second) reject(fmt::format("{} or {}", first, second));
  return text_ == first;
}

std::vector<double> OptionValue::numbers() const {
  std::vector<double> values;
  for (size_t start = 0; start <= text_.size();) {
    const size_t end = std::min(text_.find(',', start), text_.size());
    append(read_number(text_.substr(start, end - start)), values);
    if (std::isnan(values.back())) reject("numbers separated by commas");
    start = end + 1;
  }
  return values;
}

std::vector<double> OptionValue::probabilities() const {
  std::vector<double> values = numbers();
  std::set<std::string> names;
  for (const double value : values) {
    if (value > 0 && value < 1 && names.insert(quantile_name(value)).second) continue;
    reject("a list of different probabilities above 0 and below 1, such as 0.05,0.5,0.95");
  }
  return values;
}

std::pair<OptionValue, OptionValue> OptionValue::split(char separator,
                                                       std::string_view form) const {
  const size_t at = text_.find(separator);
  if (at == 0 || at == std::string_view::npos) reject(form);
  return {{key_, text_.substr(0, at)}, {key_, text_.substr(at + 1)}};
}

void OptionValue::require_room(size_t used) const {
  if (used < kMaxListLength) return;
  throw Error(Status::limit,
              fmt::format("the option {} takes at most {} values", key_, kMaxListLength));
}

void OptionValue::reject(std::string_view expected, Status status) const {
  throw Error(status,
              fmt::format("the option {} must be {}, not {}", key_, expected, in_quotes(text_)));
}

}  // namespace tenon::api
