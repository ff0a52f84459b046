#include "compare/elsewhere/number_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "posterior/sample_statistics.hpp"
#include "table/cell_text.hpp"
#include "table/csv_parser.hpp"
#include "table/encoding.hpp"

namespace tenon {
namespace {

constexpr size_t kMaxNumberColumns = 1'000'000;

const NumberTable::Column* label_column(const NumberTable& table) {
  return table.find({"name", "variable", "parameter", ""});
}

// Files the cells of a table whose columns are known.
class CellReader {
 public:
  explicit CellReader(NumberTable& table) : table_(table), labels_(label_column(table)) {}

  void add(size_t column, std::string_view text) {
    NumberTable::Column& to = table_.columns[column];
    if (&to == labels_) table_.labels.push_back(composed(text));
    const std::optional<double> number = parse_number(text);
    to.values.push_back(number.value_or(kUndefined));
    if (number || to.first_text || missing_.matches(text) || text == "-nan") return;
    to.first_text = table_.origin.error(static_cast<int>(to.values.size()) - 1, to.name,
                                        in_quotes(text) + " is not a number.");
  }

 private:
  NumberTable& table_;
  const NumberTable::Column* labels_;
  MissingValues missing_{std::nullopt};
};

// Takes the header, and then rows of the same width.
class RowSink {
 public:
  explicit RowSink(NumberTable& table) : table_(table) {}

  int line = 0;

  void field(std::string_view text) {
    if (!cells_) {
      if (width_ == kMaxNumberColumns) {
        throw Error(Status::limit, fmt::format("{} has more than {} columns.", table_.origin.table,
                                               kMaxNumberColumns));
      }
      table_.columns.push_back({composed(trim(text))});
    } else {
      if (width_ == 0) table_.origin.lines.push_back(line);
      if (width_ < table_.columns.size()) cells_->add(width_, trim(text));
    }
    ++width_;
  }

  void end_row() {
    if (width_ == 0) return;
    if (!cells_) cells_.emplace(table_);
    if (width_ != table_.columns.size()) {
      throw table_.origin.error(
          table_.rows() - 1, "",
          fmt::format("the row has {}, and the header has {}. Was the file cut short?",
                      count_of(static_cast<int64_t>(width_), "field"), table_.columns.size()));
    }
    width_ = 0;
  }

 private:
  NumberTable& table_;
  std::optional<CellReader> cells_;
  size_t width_ = 0;
};

// The first that stands outside quotation marks and brackets.
char separator_of(std::string_view header) {
  bool quoted = false;
  int depth = 0;
  for (const char c : header) {
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    depth += (c == '[') - (c == ']');
    if (depth == 0 && (c == ',' || c == ';' || c == '\t')) return c;
  }
  return ',';
}

void read_text(std::string_view bytes, NumberTable& table) {
  std::string storage;
  std::string_view text = decode(bytes, "", table.origin.table, storage);
  RowSink sink(table);
  std::optional<CsvParser<RowSink>> parser;
  bool in_quotation = false;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    ++sink.line;
    if (!in_quotation && line.front() == '#') {
      table.comments.push_back({std::string(trim(line.substr(1))), table.rows()});
    } else if (in_quotation || line.find_first_not_of(",;\t\n ") != line.npos) {
      if (!parser) parser.emplace(sink, separator_of(line));
      parser->feed(line);
      in_quotation ^= std::count(line.begin(), line.end(), '"') % 2 == 1;
    }
  }
  if (parser && !parser->finish()) throw table.error("a quotation mark is never closed.");
}

void read_columns(const Table& source, NumberTable& table) {
  for (const auto& column : source.columns()) table.columns.push_back({column->name});
  const int rows = source.columns().empty() ? 0 : source.columns().front()->rows();
  for (int row = 1; row <= rows; ++row) table.origin.lines.push_back(row);
  CellReader cells(table);
  for (size_t k = 0; k < table.columns.size(); ++k) {
    const CellColumn& column = *source.columns()[k];
    table.columns[k].values = column.numbers;
    for (int row = 0; row < rows && !column.is_numeric(); ++row) cells.add(k, column.text(row));
  }
}

}  // namespace

NumberTable::NumberTable(const Table& table) : origin{table.name(), table.csv() != nullptr} {
  if (origin.is_file) {
    read_text(*table.csv(), *this);
  } else {
    read_columns(table, *this);
  }
  if (rows() == 0) throw error("it has no rows; it needs a header and then draws or summaries.");
}

const NumberTable::Column* NumberTable::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    for (const Column& column : columns) {
      if (column.name.size() == name.size() && lower_case(column.name) == name) return &column;
    }
  }
  return nullptr;
}

const NumberTable::Column* NumberTable::find_numbers(
    std::initializer_list<std::string_view> names) const {
  const Column* column = find(names);
  if (column != nullptr && column->first_text) throw Error(*column->first_text);
  return column;
}

Error NumberTable::error(std::string_view message) const {
  return {Status::invalid_data, fmt::format("{}: {}", origin.table, message), {origin.table}};
}

}  // namespace tenon
