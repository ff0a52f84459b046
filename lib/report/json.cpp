// JSON is written as it goes, one row to a line. The library only quotes text: its documents
// allocate while they are destroyed, which would end the host when memory runs out.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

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
    fmt::format_to(std::back_inserter(out), "{}", column.numbers[row]);
  } else {
    out += "null";
  }
}

void append_key(std::string& out, const std::string& key) {
  if (out.back() != '{') out += ", ";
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

void append_value(std::string& out, const Field& field, size_t row) {
  if (field.columns.back()->group.empty()) return append_cell(out, *field.columns.back(), row);
  out += '{';
  for (const ResultTable::Column* column : field.columns) {
    append_key(out, column->name);
    append_cell(out, *column, row);
  }
  out += '}';
}

void append_row(std::string& out, const std::vector<Field>& fields, size_t row) {
  out += '{';
  for (const Field& field : fields) {
    append_key(out, *field.name);
    append_value(out, field, row);
  }
  out += '}';
}

std::string rows_of(const Part& part, std::string_view indent) {
  const ResultTable table = part.table();
  if (table.rows() == 0) return "[]";
  const std::vector<Field> fields = fields_of(table, true);
  std::string out;
  for (size_t row = 0; row < table.rows(); ++row) {
    out.append(row == 0 ? "[\n  " : ",\n  ") += indent;
    if (part.shape == Part::Shape::list) {
      append_cell(out, table.columns.front(), row);
    } else {
      append_row(out, fields, row);
    }
  }
  (out += '\n').append(indent) += ']';
  return out;
}

// The outermost object. A key that comes again replaces its earlier value.
class Document {
 public:
  void add(const Part& part) {
    if (part.shape != Part::Shape::record) {
      value_of(part.name) = rows_of(part, "  ");
      return;
    }
    const ResultTable table = part.table();
    for (const Field& field : fields_of(table, false))
      append_value(value_of(*field.name), field, 0);
  }

  std::string text() const {
    std::string out;
    for (const auto& [key, value] : members_) {
      out += out.empty() ? "{\n  " : ",\n  ";
      append_text(out, key);
      out.append(": ") += value;
    }
    out += out.empty() ? "{}\n" : "\n}\n";
    return out;
  }

 private:
  std::string& value_of(const std::string& key) {
    std::erase_if(members_, [&](const auto& member) { return member.first == key; });
    return members_.emplace_back(key, "").second;
  }

  std::vector<std::pair<std::string, std::string>> members_;
};

}  // namespace

std::string render_json(const Report& report, const Part* part) {
  if (part != nullptr && part->shape != Part::Shape::record) return rows_of(*part, "") + "\n";
  Document document;
  for (const Part& each : report.parts()) {
    const bool shown = each.shown == Part::Shown::always || each.shown == Part::Shown::in_json;
    if (part != nullptr ? &each == part : shown) document.add(each);
  }
  return document.text();
}

}  // namespace tenon
