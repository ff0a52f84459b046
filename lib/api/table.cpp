#include <fmt/core.h>

#include <algorithm>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "numeric/text_file.hpp"
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"

namespace tenon::api {
namespace {

// A table whose columns can be added to and looked into.
template <typename Handle>
Handle& in_memory(Handle* table) {
  if (required(table, "table").file) {
    refuse(fmt::format("the table {} is a file, whose columns only the call that reads it knows",
                       in_quotes(table->table.name())));
  }
  return *table;
}

int64_t count_rows(const Table& table) {
  return table.columns().empty() ? 0 : table.columns().front()->rows();
}

// The column that is to be copied out, once its type and the caller's room have been checked.
size_t column_to_get(const tenon_table& handle, const char* name, int32_t type, int64_t capacity) {
  std::vector<std::string> names;
  for (const auto& column : handle.table.columns()) names.push_back(column->name);
  const size_t index =
      std::ranges::find(names, composed(required_text(name, "column"))) - names.begin();
  if (index == names.size()) {
    refuse(fmt::format("the table {} has no column {}.{}", in_quotes(handle.table.name()),
                       in_quotes(name), did_you_mean(name, names)));
  }
  if (handle.types[index] != type) {
    refuse(fmt::format("the column {} holds {}", in_quotes(name),
                       type == TENON_TEXT ? "numbers, not text" : "text, not numbers"));
  }
  if (capacity < count_rows(handle.table)) {
    refuse(fmt::format("the column {} has {}, but there is room for only {}", in_quotes(name),
                       count_of(count_rows(handle.table), "row"), capacity));
  }
  return index;
}

std::string terminate_cells(const CellColumn& column) {
  std::string text;
  text.reserve(column.characters.size() + column.rows());
  for (int row = 0; row < column.rows(); ++row) text.append(column.text(row)) += '\0';
  return text;
}

// Room for the type is made first, so that a failure leaves the table as it was.
template <typename Add>
void add_column(tenon_table* table, int32_t type, Add add) {
  tenon_table& handle = in_memory(table);
  handle.types.reserve(handle.types.size() + 1);
  add(handle.table);
  handle.types.push_back(type);
}

}  // namespace

std::span<const tenon_table* const> given_tables(const tenon_table* const* tables, int64_t count,
                                                 InputFiles& inputs) {
  const std::span<const tenon_table* const> given = required_array(tables, count, "tables");
  for (const tenon_table* table : given) {
    add_inputs(inputs, required(table, "an element of tables").inputs);
  }
  return given;
}

std::vector<Table> model_tables(const tenon_table* const* tables, int64_t count,
                                InputFiles& inputs) {
  std::vector<Table> named;
  for (const tenon_table* given : given_tables(tables, count, inputs)) {
    const Table& table = given->table;
    named.push_back(given->file ? Table::from_csv(table.name(), given->file->text) : table);
  }
  return named;
}

}  // namespace tenon::api

using namespace tenon;
using namespace tenon::api;

tenon_status tenon_table_new(const char* name, tenon_table** table, tenon_error** error) {
  return create(table, error, [&] { return tenon_table{Table(required_text(name, "name"))}; });
}

tenon_status tenon_table_read(const char* name, const char* path, tenon_table** table,
                              tenon_error** error) {
  return create(table, error, [&] {
    Table named(required_text(name, "name"));
    InputFiles inputs;
    add_input(inputs, required_text(path, "path"));
    return tenon_table{.table = std::move(named),
                       .file = tenon_table::File{path, read_file(path, kMaxFileBytes)},
                       .inputs = std::move(inputs)};
  });
}

tenon_status tenon_table_add_numbers(tenon_table* table, const char* column, const double* values,
                                     int64_t rows, tenon_error** error) {
  return guard(error, [&] {
    add_column(table, TENON_NUMBERS, [&](Table& to) {
      to.add_numbers(required_text(column, "column"), required_array(values, rows, "values"));
    });
  });
}

tenon_status tenon_table_add_text(tenon_table* table, const char* column, const char* const* values,
                                  int64_t rows, tenon_error** error) {
  return guard(error, [&] {
    add_column(table, TENON_TEXT, [&](Table& to) {
      to.add_text(required_text(column, "column"), required_array(values, rows, "values"));
    });
  });
}

tenon_status tenon_table_size(const tenon_table* table, int64_t* rows, int64_t* columns,
                              tenon_error** error) {
  return guard(error, [&] {
    const Table& contents = in_memory(table).table;
    if (rows != nullptr) *rows = count_rows(contents);
    if (columns != nullptr) *columns = std::ssize(contents.columns());
  });
}

tenon_status tenon_table_column(const tenon_table* table, int64_t index, const char** name,
                                int32_t* type, tenon_error** error) {
  return guard(error, [&] {
    if (name != nullptr) *name = nullptr;
    const auto& columns = in_memory(table).table.columns();
    if (index < 0 || index >= std::ssize(columns)) {
      refuse(fmt::format("there is no column {}: the table has {}, numbered from 0", index,
                         columns.size()));
    }
    if (name != nullptr) *name = columns[index]->name.c_str();
    if (type != nullptr) *type = table->types[index];
  });
}

tenon_status tenon_table_get_numbers(const tenon_table* table, const char* column, double* values,
                                     int64_t capacity, tenon_error** error) {
  return guard(error, [&] {
    const size_t index = column_to_get(in_memory(table), column, TENON_NUMBERS, capacity);
    const std::vector<double>& numbers = table->table.columns()[index]->numbers;
    std::copy(numbers.begin(), numbers.end(), required_array(values, capacity, "values").begin());
  });
}

tenon_status tenon_table_get_text(const tenon_table* table, const char* column, const char** values,
                                  int64_t capacity, tenon_error** error) {
  return guard(error, [&] {
    const size_t index = column_to_get(in_memory(table), column, TENON_TEXT, capacity);
    const std::span<const char*> out = required_array(values, capacity, "values");
    const CellColumn& source = *table->table.columns()[index];
    const std::string& text = table->terminated.get(index, [&] { return terminate_cells(source); });
    for (int row = 0; row < source.rows(); ++row) {
      out[row] = source.text(row).empty() ? nullptr : text.data() + source.offsets[row] + row;
    }
  });
}

void tenon_table_free(tenon_table* table) { delete table; }
