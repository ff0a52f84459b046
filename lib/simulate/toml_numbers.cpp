#include "simulate/toml_numbers.hpp"

#include <fmt/core.h>

#include <cmath>

#include "spec/evaluate.hpp"

namespace tenon {

double read_number(const TomlValue& value) {
  if (value.type != TomlValue::Type::text) return value.number();
  return evaluate_constant(parse_expression(value.text(), value.path));
}

double read_positive(const TomlValue& value) {
  const double number = read_number(value);
  if (number <= 0) throw value.error(fmt::format("expected a number above 0, not {}.", number));
  return number;
}

double read_not_negative(const TomlValue& value) {
  const double number = read_number(value);
  if (number < 0) throw value.error(fmt::format("expected 0 or more, not {}.", number));
  return number;
}

double read_share(const TomlValue& value) {
  const double number = read_number(value);
  if (number >= 0 && number < 1) return number;
  throw value.error(
      fmt::format("expected a share from 0 to below 1, as 0.05 for 5%, not {}.", number));
}

double read_probability(const TomlValue& value) {
  return read_share(value) > 0 ? read_share(value) : read_positive(value);
}

int read_count(const TomlValue& value, int most) {
  const double number = read_number(value);
  if (number < 1 || number != std::floor(number)) {
    throw value.error(fmt::format("expected a whole number from 1 up, not {}.", number));
  }
  if (number <= most) return static_cast<int>(number);
  throw Error(Status::limit,
              fmt::format("{}: {} is past the limit of {}.", value.path, number, most),
              {.key = value.path});
}

}  // namespace tenon
