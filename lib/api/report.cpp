#include "api/guard.hpp"
#include "api/handles.hpp"
#include "report/render.hpp"

namespace tenon::api {
namespace {

// Simulated data take the name that their model knows them by.
std::string table_name(const std::string& part) {
  constexpr std::string_view kData = "data[";
  return part.starts_with(kData) ? part.substr(kData.size(), part.size() - kData.size() - 1) : part;
}

tenon_table table_of(const Part& part) {
  Table table(table_name(part.name));
  std::vector<int32_t> types;
  for (const ResultTable::Column& column : part.table().columns) {
    types.push_back(column.style == Style::text ? TENON_TEXT : TENON_NUMBERS);
    if (column.style == Style::text) {
      table.add_text(column.full_name(), cells<const char*>(column.text, [](const auto& cell) {
                       return cell.c_str();
                     }));
    } else {
      table.add_numbers(column.full_name(), column.numbers);
    }
  }
  return {std::move(table), std::move(types)};
}

// Null stands for the whole report.
const Part* find_part(const tenon_report& handle, const char* name) {
  return name != nullptr ? &handle.report.part(name) : nullptr;
}

}  // namespace
}  // namespace tenon::api

using namespace tenon;
using namespace tenon::api;

tenon_status tenon_report_table(const tenon_report* report, const char* part, tenon_table** table,
                                tenon_error** error) {
  return create(table, error, [&] {
    return table_of(required(report, "report").report.part(required_text(part, "part")));
  });
}

tenon_status tenon_report_render(const tenon_report* report, const char* part, const char* format,
                                 const char** text, tenon_error** error) {
  return guard(error, [&] {
    required(text, "text") = nullptr;
    const tenon_report& handle = required(report, "report");
    const Part* found = find_part(handle, part);
    const std::pair<std::string, std::string> key(found != nullptr ? part : "",
                                                  required_text(format, "format"));
    *text =
        handle.renderings.get(key, [&] { return render(handle.report, found, format); }).c_str();
  });
}

tenon_status tenon_report_write(const tenon_report* report, const char* part, const char* format,
                                const char* path, tenon_error** error) {
  return guard(error, [&] {
    const tenon_report& handle = required(report, "report");
    check_output(required_text(path, "path"), handle.inputs);
    write_output(path,
                 render(handle.report, find_part(handle, part), required_text(format, "format")));
  });
}

void tenon_report_free(tenon_report* report) { delete report; }
