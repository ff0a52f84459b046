#include <cmath>
#include <nlohmann/json.hpp>

#include "report/render.hpp"

namespace tenon {
namespace {

using Json = nlohmann::ordered_json;

// The library writes what is not finite as null.
Json cell(const ResultTable::Column& column, size_t row) {
  if (column.style == Style::text) return column.text[row];
  const double value = column.numbers[row];
  const bool whole = column.style == Style::count && value == std::trunc(value);
  return whole && std::abs(value) <= 0x1p53 ? Json(static_cast<int64_t>(value)) : Json(value);
}

// A group of columns nests as a row of its own, with the same key as the row that holds it.
Json object(const ResultTable& table, size_t row, bool keyed) {
  Json fields = Json::object();
  const ResultTable::Column& key = table.columns.front();
  for (const ResultTable::Column& column : table.columns) {
    Json& owner = column.group.empty() ? fields : fields[column.group];
    if (keyed && owner.is_null()) owner[key.name] = cell(key, row);
    owner[column.name] = cell(column, row);
  }
  return fields;
}

Json value(const Part& part) {
  const ResultTable table = part.table();
  if (part.shape == Part::Shape::record) return object(table, 0, false);
  Json rows = Json::array();
  for (size_t row = 0; row < table.rows(); ++row) {
    rows.push_back(part.shape == Part::Shape::list ? cell(table.columns.front(), row)
                                                   : object(table, row, true));
  }
  return rows;
}

Json whole(const Report& report) {
  Json fields = Json::object();
  for (const Part& part : report.parts()) {
    if (part.shown == Part::Shown::on_request || part.shown == Part::Shown::in_html) continue;
    if (part.shape == Part::Shape::record) {
      fields.update(value(part));
    } else {
      fields[part.name] = value(part);
    }
  }
  return fields;
}

}  // namespace

std::string render_json(const Report& report, const Part* part) {
  const Json json = part != nullptr ? value(*part) : whole(report);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tenon
