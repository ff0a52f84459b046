#include "table/table.hpp"

#include <fmt/core.h>

#include <limits>
#include <numeric>

#include "numeric/large_vector.hpp"
#include "numeric/text_file.hpp"
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"
#include "table/csv.hpp"
#include "table/encoding.hpp"
#include "table/header.hpp"

namespace tenon {
namespace {

void require_within(const std::string& table, size_t count, int64_t limit, std::string_view unit) {
  if (count <= static_cast<size_t>(limit)) return;
  throw Error(Status::limit, fmt::format("{} is past the limit of {} {}.", table, limit, unit),
              {.table = table});
}

CellColumn with_missing_blanked(const CellColumn& given, const MissingValues& missing) {
  CellColumn column{.numbers = large_copy(given.numbers), .decimal_mark = given.decimal_mark};
  for (double& value : column.numbers) {
    value = missing.matches(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0;
  }
  reserve_large(column.characters, given.characters.size());
  reserve_large(column.offsets, given.offsets.size());
  for (int row = 0; !given.is_numeric() && row < given.rows(); ++row) {
    column.append(missing.matches(given.text(row)) ? "" : given.text(row));
  }
  return column;
}

std::shared_ptr<const Origin> numbered_rows(const std::string& table, int rows) {
  const auto origin = std::make_shared<Origin>(Origin{table, false, large_vector<int32_t>(rows)});
  std::iota(origin->lines.begin(), origin->lines.end(), 1);
  return origin;
}

}  // namespace

Table::Table(std::string name) : name_(std::move(name)) {}

Table Table::from_csv(std::string name, std::string text) {
  require_within(name, text.size(), kMaxFileBytes, "bytes");
  Table table(std::move(name));
  table.csv_ = std::make_shared<const std::string>(std::move(text));
  return table;
}

Table Table::from_file(std::string name, const std::string& path) {
  return from_csv(std::move(name), read_file(path, kMaxFileBytes));
}

Table Table::from_cells(Cells cells) {
  Table table(cells.origin->table);
  table.origin_ = cells.origin;
  for (CellColumn& column : cells.columns) table.add(std::move(column));
  return table;
}

Table Table::renamed(std::string name) const {
  Table table = *this;
  table.name_ = std::move(name);
  return table;
}

void Table::add_numbers(std::string name, std::span<const double> values) {
  require_within(name_, values.size(), kMaxRows, "rows");
  add({.name = std::move(name), .numbers = large_copy(values)});
}

void Table::add_text(std::string name, std::span<const char* const> values) {
  require_within(name_, values.size(), kMaxRows, "rows");
  CellColumn column{.name = std::move(name)};
  reserve_large(column.offsets, values.size() + 1);
  std::string storage;
  for (const char* value : values) {
    std::string_view text = trim(value ? value : "");
    if (may_need_composing(text)) text = storage = composed(text);
    require_within(name_, column.characters.size() + text.size(), kMaxFileBytes, "bytes a column");
    if (valid_utf8_length(text) < text.size()) {
      const Origin origin{name_, false, {column.rows() + 1}};
      throw origin.error(0, column.name, "the text is not UTF-8.");
    }
    column.append(text);
  }
  add(std::move(column));
}

void Table::add(CellColumn column) {
  const auto refuse = [&](std::string_view reason) {
    return Error(
        Status::invalid_argument,
        fmt::format("Cannot add column {} to {}: {}.", in_quotes(column.name), name_, reason),
        {.table = name_, .column = column.name});
  };
  if (valid_utf8_length(column.name) < column.name.size()) {
    column.name.resize(valid_utf8_length(column.name));
    throw refuse("the rest of its name is not UTF-8");
  }
  column.name = composed(column.name);
  if (csv_) throw refuse("the table is CSV text");
  for (const auto& other : columns_) {
    if (other->name == column.name) throw refuse("it has one of that name");
    if (other->rows() != column.rows()) {
      throw refuse(fmt::format("it has {}, and the table has {}", count_of(column.rows(), "row"),
                               other->rows()));
    }
  }
  columns_.push_back(std::make_shared<const CellColumn>(std::move(column)));
}

Cells Table::read(const ReadRequest& request) const {
  if (csv_) return read_csv(name_, *csv_, request);

  const auto origin =
      origin_ ? origin_ : numbered_rows(name_, columns_.empty() ? 0 : columns_.front()->rows());
  Cells cells{origin, {}, {}, {}};
  for (const auto& column : columns_) cells.header.push_back(column->name);

  const MissingValues missing(request.na);
  for (const FoundColumn& found : find_columns(request, cells.header, name_)) {
    cells.columns.push_back(with_missing_blanked(*columns_[found.position], missing));
    cells.columns.back().name = found.name;
    cells.columns.back().origin = origin;
  }
  return cells;
}

}  // namespace tenon
