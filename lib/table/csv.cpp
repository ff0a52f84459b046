#include "table/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "numeric/large_vector.hpp"
#include "numeric/parallel.hpp"
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"
#include "table/csv_layout.hpp"
#include "table/csv_parser.hpp"
#include "table/encoding.hpp"
#include "table/header.hpp"

namespace tenon {
namespace {

constexpr size_t kLeastBytesPerThread = 1 << 18;

// In runs whose count fits a byte, which the compiler turns into vector code.
int count_line_ends(std::string_view text) {
  constexpr size_t kRun = 240;
  int count = 0;
  for (; text.size() >= kRun; text.remove_prefix(kRun)) {
    uint8_t in_run = 0;
    for (size_t i = 0; i < kRun; ++i) in_run += text[i] == '\n';
    count += in_run;
  }
  return count + static_cast<int>(std::ranges::count(text, '\n'));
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

// Which fields of a row are kept, and as what.
struct RowPlan {
  RowPlan(const CsvLayout& csv, const ReadRequest& request, const std::string& name)
      : table(name), layout(csv), missing(request.na) {
    const Survey first = survey_first_row(layout);
    if (first.fields == layout.header.size() + 1) first_extra = first.last;
    targets.resize(layout.header.size() + has_row_names());
    for (const FoundColumn& found : find_columns(request, layout.header, table)) {
      targets[found.position + has_row_names()].push_back(columns.size());
      columns.push_back({.name = found.name});
    }
  }

  bool has_row_names() const { return !first_extra.empty(); }

  const std::string& table;
  const CsvLayout& layout;
  const MissingValues missing;
  std::vector<CellColumn> columns;           // without rows
  std::vector<std::vector<size_t>> targets;  // per field of a row, the columns that keep it
  std::string first_extra;                   // the first row's field past the header, if only one
};

// Rows of the body, with their lines numbered as if they were its first.
struct BodyPart {
  std::vector<CellColumn> columns;
  std::vector<int32_t> lines{};
  int line_ends = 0;
  bool has_sound_quotes = true;  // none is left open, and none may have run fields together
};

class BodyReader {
 public:
  // The first part makes room for the others too.
  BodyReader(const RowPlan& plan, std::string_view text)
      : plan_(plan),
        text_(text),
        part_{.columns = plan.columns, .line_ends = count_line_ends(text)},
        has_quotes_(text.find('"') != text.npos),
        has_accents_(may_need_composing(text)),
        line_(plan.layout.body_line) {
    const std::string_view body = plan.layout.body;
    const size_t bytes = text.data() == body.data() ? body.size() : text.size();
    const size_t lines = part_.line_ends + 1;
    const size_t guess = bytes == text.size() ? lines : lines * bytes / text.size() * 9 / 8;
    const size_t rows = std::min<size_t>(guess, kMaxRows);
    reserve_large(part_.lines, rows);
    for (CellColumn& column : part_.columns) {
      reserve_large(column.offsets, rows + 1);
      reserve_large(column.characters, 2 * bytes / plan.layout.header.size());
    }
  }

  BodyPart read() && {
    if (has_quotes_) {
      CsvParser parser(*this, plan_.layout.separator);
      parser.feed(text_);
      if (!parser.finish()) part_.has_sound_quotes = false;
    } else {
      split_unquoted(text_, plan_.layout.separator, *this);
    }
    return std::move(part_);
  }

  void field(std::string_view text) {
    if (has_quotes_) note_quoted(text);
    text = trim(text);
    if (!text.empty()) {
      filled_ = position_ + 1;
      if (position_ >= plan_.targets.size()) throw too_wide(line_, text);
      if (!plan_.targets[position_].empty()) keep_field(text);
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
    if (std::ranges::none_of(text, [](char c) { return c == '\n' || c == '"'; })) return;
    breaks_in_row_ += count_line_ends(text);
    if (breaks_in_row_ > 0 || text.find(plan_.layout.separator) != text.npos) {
      part_.has_sound_quotes = false;
    }
  }

  void keep_field(std::string_view text) {
    if (has_accents_ && may_need_composing(text)) text = composed_ = composed(text);
    if (plan_.missing.matches(text)) return;
    if (text.front() == '\'' && looks_like_formula(text.substr(1))) text.remove_prefix(1);
    for (const size_t column : plan_.targets[position_]) part_.columns[column].characters += text;
  }

  void keep_row() {
    std::vector<int32_t>& lines = part_.lines;
    if (plan_.has_row_names() && filled_ != plan_.targets.size()) {
      throw too_wide(lines.empty() ? line_ : lines.front(), plan_.first_extra);
    }
    if (std::ssize(lines) == kMaxRows) {
      throw line_error(plan_.table, line_, fmt::format("the limit is {} rows.", kMaxRows),
                       Status::limit);
    }
    lines.push_back(line_);
    for (CellColumn& column : part_.columns) {
      column.offsets.push_back(static_cast<uint32_t>(column.characters.size()));
    }
  }

  Error too_wide(int line, std::string_view text) const {
    return line_error(plan_.table, line,
                      fmt::format("{} lies past the {} of the header. If a field holds the "
                                  "separator, as a decimal comma may, put it in quotes.",
                                  in_quotes(text), count_of(plan_.layout.header.size(), "column")));
  }

  const RowPlan& plan_;
  const std::string_view text_;
  BodyPart part_;
  const bool has_quotes_;
  const bool has_accents_;
  std::string composed_;
  int line_;
  int breaks_in_row_ = 0;
  size_t position_ = 0;
  size_t filled_ = 0;  // fields up to the last that is not empty
};

template <class T>
void append_shifted(std::span<const T> more, T shift, std::vector<T>& to) {
  const size_t start = to.size();
  to.insert(to.end(), more.begin(), more.end());
  for (T& value : std::span(to).subspan(start)) value += shift;
}

BodyPart join(std::vector<BodyPart> parts, int threads) {
  BodyPart whole = std::move(parts.front());
  const auto later = std::span(parts).subspan(1);
  for (const BodyPart& part : later) {
    append_shifted<int32_t>(part.lines, whole.line_ends, whole.lines);
    whole.line_ends += part.line_ends;
  }
  parallel_for(static_cast<int>(whole.columns.size()), threads, [&](int k, int) {
    CellColumn& column = whole.columns[k];
    for (BodyPart& part : later) {
      const CellColumn more = std::move(part.columns[k]);
      append_shifted(std::span(more.offsets).subspan(1),
                     static_cast<uint32_t>(column.characters.size()), column.offsets);
      column.characters += more.characters;
    }
  });
  return whole;
}

// Each thread takes some whole lines. A cut may fall inside quotes, so at any doubt or fault this
// gives up, and leaves the verdict to one reader of the whole.
std::optional<BodyPart> read_in_parts(const RowPlan& plan, int threads) {
  std::string_view rest = plan.layout.body;
  const size_t share = std::max(rest.size() / threads, kLeastBytesPerThread);
  std::vector<std::string_view> texts;
  for (; !rest.empty(); rest.remove_prefix(texts.back().size())) {
    texts.push_back(rest.substr(0, std::min(rest.find('\n', share), rest.size()) + 1));
  }
  if (texts.size() < 2) return std::nullopt;
  std::vector<BodyPart> parts(texts.size());
  try {
    parallel_for(static_cast<int>(texts.size()), threads,
                 [&](int k, int) { parts[k] = BodyReader(plan, texts[k]).read(); });
  } catch (const Error&) {
    return std::nullopt;
  }
  if (!std::ranges::all_of(parts, &BodyPart::has_sound_quotes)) return std::nullopt;
  BodyPart whole = join(std::move(parts), threads);
  if (std::ssize(whole.lines) > kMaxRows) return std::nullopt;
  return whole;
}

BodyPart read_body(const RowPlan& plan, int threads) {
  if (std::optional<BodyPart> body = read_in_parts(plan, threads)) return std::move(*body);
  BodyPart body = BodyReader(plan, plan.layout.body).read();
  if (!body.has_sound_quotes) require_strict_quoting(plan.layout, plan.table);
  return body;
}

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
  const RowPlan plan(layout, request, table);
  BodyPart body = read_body(plan, request.threads);
  const auto origin = std::make_shared<const Origin>(Origin{table, true, std::move(body.lines)});
  Cells cells{origin, std::move(body.columns), layout.header, {}};

  const char mark = decimal_mark(cells.columns, layout.separator);
  for (CellColumn& column : cells.columns) {
    column.origin = origin;
    column.decimal_mark = mark;
  }
  if (layout.header_line > 1) {
    cells.notes.push_back(fmt::format("{}: the header is on line {}; what is above it is skipped.",
                                      table, layout.header_line));
  }
  if (plan.has_row_names()) {
    cells.notes.push_back(fmt::format(
        "{}: every row has one field more than the header; the first is taken as R's row name.",
        table));
  }
  return cells;
}

}  // namespace tenon
