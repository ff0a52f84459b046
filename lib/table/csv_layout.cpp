#include "table/csv_layout.hpp"

#include <algorithm>
#include <tuple>

#include "numeric/unicode.hpp"
#include "table/cell_text.hpp"
#include "table/csv_parser.hpp"
#include "table/header.hpp"

namespace tenon {
namespace {

constexpr int kLinesPerHeader = 100;  // a heading may hold line breaks, in quotes
constexpr size_t kLongestHeader = 4'000'000;
// Lines searched after one that has every required column, which a title could have too.
constexpr int kLinesAfterMatch = 20;

struct FirstRow {
  std::vector<std::string> fields;
  bool ended = false;

  void field(std::string_view text) { fields.push_back(composed(text)); }
  void end_row() { ended = true; }
};

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

// With the header taken to be the row that `text` starts with.
CsvLayout layout_at(std::string_view text, int line, char separator) {
  FirstRow row;
  CsvParser parser(row, separator);
  int next = line;
  for (size_t length = 0; !row.ended && !text.empty() && next < line + kLinesPerHeader; ++next) {
    const std::string_view part = take_line(text);
    if ((length += part.size()) > kLongestHeader) return {};
    parser.feed(part);
  }
  if (!row.ended && !(text.empty() && parser.finish())) return {};
  return {separator, std::move(row.fields), line, next, text};
}

size_t count_held(const std::vector<std::string>& names, const CsvLayout& layout) {
  return std::count_if(names.begin(), names.end(), [&](const std::string& name) {
    return !positions_of(name, layout.header).empty();
  });
}

// One heading shows no separator. Below it, `"1",2.5` is R's row name and a value, but 1,5 is a
// number, which a semicolon leaves whole.
char separator_for_one_column(std::string_view body) {
  const std::string_view line = take_line(body);
  if (line.find('\t') != line.npos) return '\t';
  return line.starts_with('"') && line.find("\",") != line.npos ? ',' : ';';
}

}  // namespace

CsvLayout find_layout(std::string_view text, const ReadRequest& request) {
  CsvLayout best;
  size_t most_required = 0, most_optional = 0;
  int last_line = kMaxHeaderLine;
  for (int line = 1; line <= last_line && !text.empty(); ++line) {
    const std::string_view rest = text;
    if (trim(take_line(text)).empty()) continue;
    for (const char separator : {',', ';', '\t'}) {
      CsvLayout layout = layout_at(rest, line, separator);
      const size_t required = count_held(request.required, layout);
      const size_t optional = count_held(request.optional, layout);
      const auto held = std::tie(required, optional);
      const auto most = std::tie(most_required, most_optional);
      // Among rows that hold nothing, the widest gives the most useful message.
      const bool comparable = line == best.header_line || required + optional == 0;
      if (held > most ||
          (held == most && comparable && layout.header.size() > best.header.size())) {
        best = std::move(layout);
        most_required = required;
        most_optional = optional;
      }
    }
    if (most_required < request.required.size()) continue;
    if (most_optional == request.optional.size()) break;
    last_line = std::min(last_line, best.header_line + kLinesAfterMatch);
  }
  if (best.header.size() == 1) best.separator = separator_for_one_column(best.body);
  return best;
}

}  // namespace tenon
