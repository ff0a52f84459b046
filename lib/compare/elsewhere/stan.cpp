#include "compare/elsewhere/stan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/wording.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

// The value in a comment such as `thin = 1 (Default)`; empty if there is none.
std::string_view setting(const NumberTable& table, std::string_view key) {
  for (const NumberTable::Comment& comment : table.comments) {
    const std::string_view text = comment.text;
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos || trim(text.substr(0, equals)) != key) continue;
    const std::string_view value = trim(text.substr(equals + 1));
    return value.substr(0, value.find(' '));
  }
  return {};
}

int as_count(double value) { return value > 0 ? static_cast<int>(std::min(value, 1e9)) : 0; }

int count_setting(const NumberTable& table, std::string_view key, int otherwise) {
  return as_count(parse_number(setting(table, key)).value_or(otherwise));
}

template <class Cell, class Convert>
bool read_series(const NumberTable& table, std::string_view name, std::span<const int> rows,
                 std::vector<Cell>& series, Convert convert) {
  const NumberTable::Column* column = table.find_numbers({name});
  if (column == nullptr) return false;
  for (const int row : rows) series.push_back(convert(column->values[row]));
  return true;
}

}  // namespace

std::string with_brackets(std::string_view name) {
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos || name.ends_with('.') ||
      name.find_first_not_of(".0123456789", dot) != std::string_view::npos) {
    return std::string(name);
  }
  std::string indices(name.substr(dot + 1));
  std::replace(indices.begin(), indices.end(), '.', ',');
  return fmt::format("{}[{}]", name.substr(0, dot), indices);
}

int warmup_rows(const NumberTable& table) {
  const std::string_view method = setting(table, "method");
  for (const char* other : {"optimize", "variational", "pathfinder", "laplace"}) {
    if (method != other) continue;
    throw table.error(
        fmt::format("it is the output of the method {}, not of Markov chains.", in_quotes(method)));
  }
  for (const NumberTable::Comment& comment : table.comments) {
    if (comment.text == "Adaptation terminated") return comment.rows_before;
  }
  const std::string_view saved = setting(table, "save_warmup");
  if ((saved != "1" && saved != "true") || setting(table, "algorithm") == "fixed_param") return 0;
  const int thin = std::max(count_setting(table, "thin", 1), 1);
  return std::min((count_setting(table, "num_warmup", 0) + thin - 1) / thin, table.rows());
}

void read_stan_settings(const NumberTable& table, FitOptions& options) {
  options.max_depth = count_setting(table, "max_depth", options.max_depth);
  options.target_accept = parse_number(setting(table, "delta")).value_or(options.target_accept);
}

std::optional<ChainRecord> sampler_record(const NumberTable& table, std::span<const int> rows) {
  const auto same = [](double x) { return x; };
  ChainRecord record;
  bool any = read_series(table, "treedepth__", rows, record.tree_depth, as_count);
  any |= read_series(table, "n_leapfrog__", rows, record.gradients, as_count);
  any |= read_series(table, "divergent__", rows, record.divergent, [](double x) { return x > 0; });
  any |= read_series(table, "energy__", rows, record.energy, same);
  any |= read_series(table, "accept_stat__", rows, record.accept, same);
  const NumberTable::Column* step = table.find_numbers({"stepsize__"});
  record.step_size = step != nullptr ? step->values[rows.back()] : NAN;
  return any ? std::optional(record) : std::nullopt;
}

}  // namespace tenon
