#include "table/interpret.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "numeric/large_vector.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

// How the cells of a column use a point or a comma.
struct MarkUse {
  const Cell* first = nullptr;
  bool plainly_decimal = false;

  void note(const Cell& cell, std::string_view text, char mark) {
    if (plainly_decimal || std::find(text.begin(), text.end(), mark) == text.end()) return;
    if (!first) first = &cell;
    plainly_decimal = cell.column->decimal_mark == mark || !could_be_grouped(text, mark);
  }
};

// What reading every cell as a number finds.
struct Reading {
  std::vector<double> numbers;
  size_t number_count = 0, text_count = 0, logical_count = 0;
  const Cell* first_number = nullptr;
  const Cell* first_text = nullptr;  // true and false are text too
  MarkUse points{}, commas{};

  bool is_logical() const { return logical_count == text_count && text_count && !number_count; }
};

int8_t take_bound(std::string_view& text) {
  if (text.front() != '<' && text.front() != '>') return 0;
  const int8_t side = text.front() == '<' ? -1 : 1;
  text = trim(text.substr(text.substr(1).starts_with('=') ? 2 : 1));
  return side;
}

// With either decimal mark, whose use is noted. NaN for text.
double read_number(const Cell& cell, std::string_view text, Reading& reading) {
  const double number = number_or_nan(text);
  if (!std::isnan(number)) {
    reading.points.note(cell, text, '.');
  } else if (std::ranges::count(text, ',') == 1) {
    const std::optional<double> with_comma = parse_number_with_any_mark(text);
    if (with_comma) reading.commas.note(cell, text, ',');
    return with_comma.value_or(number);
  }
  return number;
}

Reading read_numbers(std::span<const Cell> cells, std::vector<int8_t>* bounds) {
  Reading reading{large_vector(cells.size(), std::numeric_limits<double>::quiet_NaN())};
  if (bounds) bounds->assign(cells.size(), 0);
  for (size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i];
    if (cell.missing()) continue;
    if (cell.column->is_numeric()) {
      reading.numbers[i] = cell.column->numbers[cell.row];
    } else {
      std::string_view text = cell.column->text(cell.row);
      if (bounds) (*bounds)[i] = take_bound(text);
      reading.numbers[i] = read_number(cell, text, reading);
      if (std::isnan(reading.numbers[i])) {
        if (reading.text_count++ == 0) reading.first_text = &cell;
        const std::optional<bool> logical = parse_logical(text);
        reading.logical_count += logical.has_value();
        reading.numbers[i] = logical.value_or(false);
        continue;
      }
    }
    if (reading.number_count++ == 0) reading.first_number = &cell;
  }
  return reading;
}

void require_one_reading(const Reading& reading) {
  const Cell* point = reading.points.first;
  const Cell* comma = reading.commas.first;
  if (point && comma && point->column == comma->column) {
    throw comma->error(fmt::format(
        "{} has a comma, but {} in the same column has a decimal point. Use one decimal mark, and "
        "no digit grouping.",
        in_quotes(comma->label()), in_quotes(point->label())));
  }
  for (const MarkUse& use : {reading.points, reading.commas}) {
    if (!use.first || use.plainly_decimal) continue;
    throw use.first->error(fmt::format(
        "{} could be read two ways, with a decimal mark or with digit grouping. Save the file "
        "without grouping, or with another number of decimals.",
        in_quotes(use.first->label())));
  }
}

std::string advice_for(const Cell& cell, const std::string& name, const ColumnUse& use) {
  const std::string text = cell.label();
  if (text.starts_with('<') || text.starts_with('>')) {
    return fmt::format(
        "If it is a censored response, set censor_below or censor_above; if a category, write "
        "factor({}) or list it under [levels].",
        name);
  }
  return fmt::format(
      "Write plain numbers, without units, dates or digit grouping, and list under `na` whatever "
      "means missing.{}",
      use.number ? "" : fmt::format(" For categories, write factor({}) or use [levels].", name));
}

Error not_a_number(const Cell& cell, const std::string& name, const ColumnUse& use) {
  return cell.error(
      fmt::format("{} is not a number. {}", in_quotes(cell.label()), advice_for(cell, name, use)));
}

Error mixture(const Reading& reading, const std::string& name, const ColumnUse& use) {
  if (use.number || reading.number_count >= reading.text_count ||
      looks_like_quantity(reading.first_text->label())) {
    return not_a_number(*reading.first_text, name, use);
  }
  return reading.first_number->error(fmt::format(
      "{} is a number among text such as {}. {}", in_quotes(reading.first_number->label()),
      in_quotes(reading.first_text->label()), advice_for(*reading.first_text, name, use)));
}

const Cell& first_with(std::string_view label, std::span<const Cell> cells) {
  return *std::find_if(cells.begin(), cells.end(), [&](Cell c) { return c.label() == label; });
}

void read_labels(Column& column, std::span<const Cell> cells, const ColumnUse& use) {
  LabelIndex index;
  column.codes = large_vector<int32_t>(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) column.codes[i] = index.code(cells[i]);
  if (!use.declared && are_sorted_levels(index.labels())) {
    column.labels = std::move(index).labels();
    return;
  }
  column.labels = use.declared ? *use.declared : index.labels();
  if (!use.declared) sort_levels(column.labels);

  const std::vector<int32_t> places = index.places_in(column.labels);
  for (size_t i = 0; i < cells.size(); ++i) {
    if (column.codes[i] < 0 || (column.codes[i] = places[column.codes[i]]) >= 0) continue;
    throw cells[i].error(fmt::format("{} is not among its [levels], which are {}.",
                                     in_quotes(cells[i].label()), quoted_list(column.labels, 20)));
  }
}

// A column that says TRUE in one place and true in another has two levels all the same.
void read_logical_labels(Column& column, std::span<const Cell> cells) {
  for (const double value : {0.0, 1.0}) {
    std::string spelling;
    column.codes.resize(cells.size(), -1);
    for (size_t i = 0; i < cells.size(); ++i) {
      if (column.numbers[i] != value) continue;
      column.codes[i] = static_cast<int32_t>(column.labels.size());
      const std::string label = cells[i].label();
      if (spelling.empty() || label < spelling) spelling = label;
    }
    if (!spelling.empty()) column.labels.push_back(spelling);
  }
}

void require_distinct_spelling(const Column& column, std::span<const Cell> cells) {
  const std::vector<std::string> pair = lookalike_labels(column.labels);
  if (pair.empty()) return;
  throw first_with(pair[1], cells)
      .error(fmt::format("the levels {} differ only in case, spacing or an ending such as \".0\". "
                         "Spell them alike, or list "
                         "both under [levels]. The levels are {}.",
                         quoted_list(pair), quoted_list(column.labels, 20)));
}

}  // namespace

Column interpret(std::string name, std::span<const Cell> cells, const ColumnUse& use,
                 std::vector<int8_t>* bounds) {
  Column column{.name = std::move(name), .is_factor = true};
  const bool judged = use.number || (use.alone && !use.declared);
  bool logical = false;
  if (judged) {
    Reading reading = read_numbers(cells, bounds);
    logical = reading.is_logical();
    if (reading.text_count == 0 || logical) {
      require_one_reading(reading);
      column.numbers = std::move(reading.numbers);
      column.is_factor = logical || use.declared;
    } else if (use.number || reading.number_count > 0) {
      throw mixture(reading, column.name, use);
    }
  }
  if (logical && !use.declared && !use.levels) {
    read_logical_labels(column, cells);
  } else if (column.is_factor || use.levels || use.labels) {
    read_labels(column, cells, use);
  }
  if (use.declared) return column;

  if (judged && column.numbers.empty()) {
    for (const std::string& label : column.labels) {
      if (looks_like_quantity(label))
        throw not_a_number(first_with(label, cells), column.name, use);
    }
  }
  if ((judged && column.is_factor) || use.levels) require_distinct_spelling(column, cells);
  return column;
}

bool same_value(Cell a, Cell b, bool as_numbers) {
  const bool numeric_a = a.column->is_numeric(), numeric_b = b.column->is_numeric();
  if (numeric_a && numeric_b) return a.column->numbers[a.row] == b.column->numbers[b.row];
  if (!numeric_a && !numeric_b && a.column->text(a.row) == b.column->text(b.row)) return true;
  const std::string label_a = a.label(), label_b = b.label();
  if (label_a == label_b) return true;
  const std::optional<double> number = parse_number_with_any_mark(label_a);
  return as_numbers && number && number == parse_number_with_any_mark(label_b);
}

}  // namespace tenon
