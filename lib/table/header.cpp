#include "table/header.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/wording.hpp"
#include "table/cell_text.hpp"

namespace tenon {

std::vector<int> positions_of(const std::string& name, std::span<const std::string> header) {
  std::vector<int> exact, loose;
  const std::string folded = lower_case(trim(name));
  for (int i = 0; i < static_cast<int>(header.size()); ++i) {
    const std::string_view heading = trim(header[i]);
    if (header[i] == name) exact.push_back(i);
    if (heading.size() == folded.size() && lower_case(heading) == folded) loose.push_back(i);
  }
  return exact.empty() ? loose : exact;
}

std::vector<FoundColumn> find_columns(const ReadRequest& request,
                                      std::span<const std::string> header,
                                      const std::string& table) {
  std::vector<FoundColumn> found;
  const auto look_for = [&](const std::string& name, bool required) {
    if (std::any_of(found.begin(), found.end(), [&](auto& f) { return f.name == name; })) return;
    const std::vector<int> positions = positions_of(name, header);
    if (positions.size() > 1) {
      throw Error(Status::invalid_data,
                  fmt::format("{}: the name {} heads two columns, numbers {} and {}. Rename one.",
                              table, in_quotes(name), positions[0] + 1, positions[1] + 1),
                  {.table = table, .column = name});
    }
    if (positions.empty() && required) throw absent_column(name, header, table);
    if (!positions.empty()) found.push_back({name, positions[0]});
  };
  for (const std::string& name : request.required) look_for(name, true);
  for (const std::string& name : request.optional) look_for(name, false);
  return found;
}

Error absent_column(const std::string& name, std::span<const std::string> header,
                    const std::string& table) {
  std::vector<std::string> named;
  std::copy_if(header.begin(), header.end(), std::back_inserter(named),
               [](const std::string& heading) { return !heading.empty(); });
  return Error(Status::invalid_data,
               fmt::format("{} has no column {}.{}", table, in_quotes(name),
                           named.empty() ? " It is empty." : did_you_mean(name, named)),
               {.table = table, .column = name});
}

}  // namespace tenon
