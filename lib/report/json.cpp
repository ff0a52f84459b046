// JSON is written as it goes, one row to a line. The library only quotes text: its documents
// allocate while they are destroyed, which would end the host when memory runs out.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/render.hpp"
#include "report/row_pattern.hpp"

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

constexpr RowPattern::Format kJsonCells{append_text, "null", "null", "null"};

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

void add_value(const Field& field, RowPattern& pattern) {
  if (field.columns.back()->group.empty()) return pattern.add_cell(*field.columns.back());
  pattern.pending() += '{';
  for (const ResultTable::Column* column : field.columns) {
    append_key(pattern.pending(), column->name);
    pattern.add_cell(*column);
  }
  pattern.pending() += '}';
}

void add_object(const std::vector<Field>& fields, RowPattern& pattern) {
  pattern.pending() += '{';
  for (const Field& field : fields) {
    append_key(pattern.pending(), *field.name);
    add_value(field, pattern);
  }
  pattern.pending() += '}';
}

void append_rows(std::string& out, const Part& part, const std::string& indent) {
  const ResultTable table = part.table();
  if (table.rows() == 0) {
    out += "[]";
    return;
  }
  const std::vector<Field> fields = fields_of(table, true);
  RowPattern pattern(kJsonCells, "\n  " + indent);
  if (part.shape == Part::Shape::list) {
    add_value(fields.front(), pattern);
  } else {
    add_object(fields, pattern);
  }
  pattern.reserve(out, table.rows());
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
      RowPattern pattern(kJsonCells, "");
      add_value(field, pattern);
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
