#include "report/render.hpp"
#include "report/row_pattern.hpp"
#include "table/csv_field.hpp"

namespace tenon {

std::string render_csv(const ResultTable& table) {
  const auto append_label = [](std::string& out, const std::string& text) {
    out += csv_label(text);
  };
  RowPattern pattern({append_label, "NA", "inf", "-inf"}, "");
  std::string out;
  for (const ResultTable::Column& column : table.columns) {
    const char after = &column == &table.columns.back() ? '\n' : ',';
    out += csv_label(column.full_name()) + after;
    pattern.add_cell(column);
    pattern.pending() += after;
  }
  pattern.reserve(out, table.rows());
  for (size_t row = 0; row < table.rows(); ++row) pattern.append_row(out, row);
  return out;
}

}  // namespace tenon
