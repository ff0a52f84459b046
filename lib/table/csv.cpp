#include "table/csv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"
#include "table/csv_layout.hpp"
#include "table/csv_parser.hpp"
#include "table/encoding.hpp"
#include "table/header.hpp"

namespace tenon {
namespace {

int count_line_ends(std::string_view text) {
  return static_cast<int>(std::count(text.begin(), text.end(), '\n'));
}

Error line_error(const std::string& table, int line, std::string_view message,
                 Status status = Status::invalid_data) {
  return Error(status, fmt::format("{}, line {}: {}", table, line, message),
               {.table = table, .row = line});
}

// Counts lines, and notes what the first row that is not empty ends with.
struct Survey {
  int line;
  size_t fields = 0;
  bool has_text = false;
  std::string last{};
  bool first_row_ended = false;

  void field(std::string_view text) {
    line += count_line_ends(text);
    if (first_row_ended) return;
    ++fields;
    last = trim(text);
    has_text = has_text || !last.empty();
  }
  void end_row() {
    ++line;
    first_row_ended = has_text;
    if (!has_text) fields = 0;
  }
};

Survey survey_first_row(const CsvLayout& layout) {
  constexpr size_t kStep = 256;
  Survey survey{layout.body_line};
  CsvParser parser(survey, layout.separator);
  for (size_t at = 0; at < layout.body.size() && !survey.first_row_ended; at += kStep) {
    parser.feed(layout.body.substr(at, kStep));
  }
  parser.finish();
  return survey;
}

// A stray quotation mark does no harm until it swallows a separator or a line end, as libcsv
// lets it do in `"high" dose,"x"`.
void require_strict_quoting(const CsvLayout& layout, const std::string& table) {
  Survey survey{layout.body_line};
  CsvParser parser(survey, layout.separator, true);
  if (parser.feed(layout.body) && parser.finish()) return;
  throw line_error(table, survey.line,
                   "a quotation mark is unclosed or out of place, so that fields run together. Put "
                   "the whole field in quotes, and double those inside it.");
}

class BodyReader {
 public:
  BodyReader(const CsvLayout& layout, const ReadRequest& request, Origin& origin,
             std::vector<CellColumn>& columns)
      : layout_(layout),
        missing_(request.na),
        origin_(origin),
        columns_(columns),
        has_quotes_(layout.body.find('"') != layout.body.npos),
        has_accents_(may_need_composing(layout.body)),
        line_(layout.body_line) {
    const Survey first = survey_first_row(layout);
    if (first.fields == layout.header.size() + 1 && !first.last.empty()) first_extra_ = first.last;
    targets_.resize(layout.header.size() + has_row_names());

    const size_t rows = std::min<int64_t>(count_line_ends(layout.body) + 1, kMaxRows);
    origin.lines.reserve(rows);
    for (const FoundColumn& found : find_columns(request, layout.header, origin.table)) {
      targets_[found.position + has_row_names()].push_back(columns.size());
      columns.push_back({.name = found.name});
      columns.back().offsets.reserve(rows + 1);
      columns.back().characters.reserve(2 * layout.body.size() / layout.header.size());
    }
  }

  bool has_row_names() const { return !first_extra_.empty(); }
  bool may_run_together() const { return may_run_together_; }

  void field(std::string_view text) {
    if (has_quotes_) note_quoted(text);
    text = trim(text);
    if (has_accents_) text = composed_ = composed(text);
    if (!text.empty()) filled_ = position_ + 1;
    if (position_ >= targets_.size()) {
      if (!text.empty()) throw too_wide(line_, text);
    } else if (!targets_[position_].empty() && !missing_.matches(text)) {
      if (text.front() == '\'' && looks_like_formula(text.substr(1))) text.remove_prefix(1);
      for (const size_t column : targets_[position_]) columns_[column].characters += text;
    }
    ++position_;
  }

  void end_row() {
    if (filled_ > 0) keep_row();
    line_ += 1 + breaks_in_row_;
    position_ = filled_ = breaks_in_row_ = 0;
  }

 private:
  void note_quoted(std::string_view text) {
    breaks_in_row_ += count_line_ends(text);
    may_run_together_ |= breaks_in_row_ > 0 ||
                         (text.find('"') != text.npos && text.find(layout_.separator) != text.npos);
  }

  void keep_row() {
    if (has_row_names() && filled_ != targets_.size()) {
      throw too_wide(origin_.lines.front(), first_extra_);
    }
    if (static_cast<int64_t>(origin_.lines.size()) == kMaxRows) {
      throw line_error(origin_.table, line_, fmt::format("the limit is {} rows.", kMaxRows),
                       Status::limit);
    }
    origin_.lines.push_back(line_);
    for (CellColumn& column : columns_) {
      column.offsets.push_back(static_cast<uint32_t>(column.characters.size()));
    }
  }

  Error too_wide(int line, std::string_view text) const {
    return line_error(origin_.table, line,
                      fmt::format("{} lies past the {} of the header. If a field holds the "
                                  "separator, as a decimal comma may, put it in quotes.",
                                  in_quotes(text), count_of(layout_.header.size(), "column")));
  }

  const CsvLayout& layout_;
  const MissingValues missing_;
  Origin& origin_;
  std::vector<CellColumn>& columns_;
  std::vector<std::vector<size_t>> targets_;  // per field of a row, the columns that keep it
  std::string first_extra_;                   // the first row's field past the header, if only one
  const bool has_quotes_;
  const bool has_accents_;
  std::string composed_;
  bool may_run_together_ = false;
  int line_;
  int breaks_in_row_ = 0;
  size_t position_ = 0;
  size_t filled_ = 0;  // fields up to the last that is not empty
};

bool has_plain_decimal(const std::vector<CellColumn>& columns, char mark) {
  for (const CellColumn& column : columns) {
    if (column.characters.find(mark) == std::string::npos) continue;
    for (int row = 0; row < column.rows(); ++row) {
      const std::string_view text = column.text(row);
      if (text.find(mark) == text.npos || could_be_grouped(text, mark)) continue;
      if (parse_number_with_any_mark(text)) return true;
    }
  }
  return false;
}

// Semicolons come from countries that write 1.234 for a thousand, so there a file must show which
// way it writes decimals.
char decimal_mark(const std::vector<CellColumn>& columns, char separator) {
  if (separator == ',') return '.';
  const bool commas = has_plain_decimal(columns, ',');
  if (separator == '\t') return commas ? '\0' : '.';
  if (commas == has_plain_decimal(columns, '.')) return '\0';
  return commas ? ',' : '.';
}

}  // namespace

Cells read_csv(const std::string& table, std::string_view bytes, const ReadRequest& request) {
  std::string storage;
  const CsvLayout layout = find_layout(decode(bytes, request.encoding, table, storage), request);
  const auto origin = std::make_shared<Origin>(Origin{table, true});
  Cells cells{origin, {}, layout.header, {}};

  BodyReader reader(layout, request, *origin, cells.columns);
  CsvParser parser(reader, layout.separator);
  parser.feed(layout.body);
  if (!parser.finish() || reader.may_run_together()) require_strict_quoting(layout, table);

  const char mark = decimal_mark(cells.columns, layout.separator);
  for (CellColumn& column : cells.columns) {
    column.origin = origin;
    column.decimal_mark = mark;
  }
  if (layout.header_line > 1) {
    cells.notes.push_back(fmt::format("{}: the header is on line {}; what is above it is skipped.",
                                      table, layout.header_line));
  }
  if (reader.has_row_names()) {
    cells.notes.push_back(fmt::format(
        "{}: every row has one field more than the header; the first is taken as R's row name.",
        table));
  }
  return cells;
}

}  // namespace tenon
