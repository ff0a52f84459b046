// JSON is written as it goes, one row to a line. The library only quotes text: its documents
// allocate while they are destroyed, which would end the host when memory runs out.
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "numeric/large_vector.hpp"
#include "report/render.hpp"

namespace tenon {
namespace {

void append_text(std::string& out, const std::string& text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::all_of(text.begin(), text.end(), is_plain)) {
    ((out += '"') += text) += '"';
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

void append_cell(std::string& out, const ResultTable::Column& column, size_t row) {
  if (column.style == Style::text) return append_text(out, column.text[row]);
  if (std::isfinite(column.numbers[row])) {
    std::array<char, 32> digits;
    const char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), column.numbers[row]);
    out.append(digits.data(), end - digits.data());
  } else {
    out += "null";
  }
}

void append_key(std::string& out, const std::string& key) {
  if (!out.ends_with('{')) out += ", ";
  append_text(out, key);
  out += ": ";
}

// A lone column, or a group of them that nests as an object.
struct Field {
  const std::string* name;
  std::vector<const ResultTable::Column*> columns;
};

// In a table of rows, each group repeats the first column, which names the row.
std::vector<Field> fields_of(const ResultTable& table, bool keyed) {
  std::vector<Field> fields;
  for (const ResultTable::Column& column : table.columns) {
    const std::string& name = column.group.empty() ? column.name : column.group;
    auto field = std::find_if(fields.begin(), fields.end(),
                              [&](const Field& earlier) { return *earlier.name == name; });
    if (field == fields.end()) {
      field = fields.insert(field, {&name, {}});
      if (keyed && !column.group.empty()) field->columns.push_back(&table.columns.front());
    }
    field->columns.push_back(&column);
  }
  return fields;
}

// What all rows have in common: the text before each of their cells, and after the last.
class RowPattern {
 public:
  explicit RowPattern(std::string start) : pending_(std::move(start)) {}

  void add_value(const Field& field) {
    if (field.columns.back()->group.empty()) return add_cell(*field.columns.back());
    pending_ += '{';
    for (const ResultTable::Column* column : field.columns) {
      append_key(pending_, column->name);
      add_cell(*column);
    }
    pending_ += '}';
  }

  void add_object(const std::vector<Field>& fields) {
    pending_ += '{';
    for (const Field& field : fields) {
      append_key(pending_, *field.name);
      add_value(field);
    }
    pending_ += '}';
  }

  void append_row(std::string& out, size_t row) {
    for (Cell& cell : cells_) {
      if (row > 0 && repeats(*cell.column, row)) {
        out.append(out, cell.place, cell.length);
        continue;
      }
      cell.place = out.size();
      append_cell(out += cell.before, *cell.column, row);
      cell.length = out.size() - cell.place;
    }
    out += pending_;
  }

  // About the most that a row takes, unless its texts are long.
  size_t width() const {
    constexpr size_t kCellWidth = 20;
    size_t sum = pending_.size();
    for (const Cell& cell : cells_) sum += cell.before.size() + kCellWidth;
    return sum;
  }

 private:
  struct Cell {
    std::string before;
    const ResultTable::Column* column;
    size_t place = 0, length = 0;  // where both were last written
  };

  static bool repeats(const ResultTable::Column& column, size_t row) {
    if (column.style == Style::text) return column.text[row] == column.text[row - 1];
    return std::bit_cast<uint64_t>(column.numbers[row]) ==
           std::bit_cast<uint64_t>(column.numbers[row - 1]);
  }

  void add_cell(const ResultTable::Column& column) {
    cells_.push_back({std::exchange(pending_, {}), &column});
  }

  std::vector<Cell> cells_;
  std::string pending_;
};

void append_rows(std::string& out, const Part& part, const std::string& indent) {
  constexpr size_t kRoomForTheRest = 1 << 16;
  const ResultTable table = part.table();
  if (table.rows() == 0) {
    out += "[]";
    return;
  }
  const std::vector<Field> fields = fields_of(table, true);
  RowPattern pattern("\n  " + indent);
  if (part.shape == Part::Shape::list) {
    pattern.add_value(fields.front());
  } else {
    pattern.add_object(fields);
  }
  const size_t size = out.size() + table.rows() * pattern.width();
  if (size > out.capacity()) reserve_large(out, size + kRoomForTheRest);
  for (size_t row = 0; row < table.rows(); ++row)
    pattern.append_row(out += row == 0 ? '[' : ',', row);
  (out += '\n').append(indent) += ']';
}

// The outermost object. A key that comes again replaces its earlier value.
class Document {
 public:
  // The part must outlive it.
  void add(const Part& part) {
    if (part.shape != Part::Shape::record) {
      member(part.name).rows = &part;
      return;
    }
    const ResultTable table = part.table();
    for (const Field& field : fields_of(table, false)) {
      RowPattern pattern("");
      pattern.add_value(field);
      pattern.append_row(member(*field.name).value, 0);
    }
  }

  std::string text() const {
    std::string out;
    for (const Member& member : members_) {
      out += out.empty() ? "{\n  " : ",\n  ";
      append_text(out, member.key);
      out.append(": ") += member.value;
      if (member.rows != nullptr) append_rows(out, *member.rows, "  ");
    }
    out += out.empty() ? "{}\n" : "\n}\n";
    return out;
  }

 private:
  struct Member {
    std::string key;
    std::string value{};
    const Part* rows = nullptr;  // in its place
  };

  Member& member(const std::string& key) {
    std::erase_if(members_, [&](const Member& earlier) { return earlier.key == key; });
    return members_.emplace_back(Member{key});
  }

  std::vector<Member> members_;
};

}  // namespace

std::string render_json(const Report& report, const Part* part) {
  if (part != nullptr && part->shape != Part::Shape::record) {
    std::string out;
    append_rows(out, *part, "");
    out += '\n';
    return out;
  }
  Document document;
  for (const Part& each : report.parts()) {
    const bool shown = each.shown == Part::Shown::always || each.shown == Part::Shown::in_json;
    if (part != nullptr ? &each == part : shown) document.add(each);
  }
  return document.text();
}

}  // namespace tenon
