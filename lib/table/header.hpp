// Finds the columns that a model names among those that a table has.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "table/table.hpp"

namespace tenon {

// Where `name` is in the header: its exact matches if any, and else those but for case and spaces.
std::vector<int> positions_of(const std::string& name, std::span<const std::string> header);

struct FoundColumn {
  std::string name;  // as requested
  int position;
};

// The requested columns that the header has. One that is there twice is an error, as is a required
// one that is absent.
std::vector<FoundColumn> find_columns(const ReadRequest& request,
                                      std::span<const std::string> header,
                                      const std::string& table);

// Says that a table lacks a column, suggests the nearest, and lists those that it has.
Error absent_column(const std::string& name, std::span<const std::string> header,
                    const std::string& table);

}  // namespace tenon
