// An input is CSV text with the columns a and b and perhaps c, which are put to every use.
#include <vector>

#include "fuzz.hpp"
#include "table/interpret.hpp"
#include "table/table.hpp"

namespace tenon::fuzz {
namespace {

void try_column(const CellColumn& column) {
  std::vector<Cell> cells;
  for (int row = 0; row < column.rows(); ++row) cells.push_back({&column, row});
  const std::vector<std::string> declared{"1", "x"};
  for (const ColumnUse& use :
       {ColumnUse{.alone = true}, ColumnUse{.number = true}, ColumnUse{.levels = true},
        ColumnUse{.labels = true}, ColumnUse{.alone = true, .declared = &declared}}) {
    try {
      std::vector<int8_t> bounds;
      interpret(column.name, cells, use, use.number ? &bounds : nullptr);
    } catch (const Error& error) {
      require(error.status() == Status::invalid_data);
    }
  }
}

}  // namespace

void try_input(std::string_view input) {
  const char* encoding = input.starts_with("\xFF\xFE") ? "UTF-16"
                         : input.starts_with('#')      ? "windows-1252"
                                                       : "";
  const Cells cells = Table::from_csv("input", std::string(input))
                          .read({.required = {"a", "b"}, .optional = {"c"}, .encoding = encoding});
  for (const CellColumn& column : cells.columns) {
    require(column.rows() == cells.rows());
    try_column(column);
  }
}

}  // namespace tenon::fuzz
