// The used columns of CSV text.
#pragma once

#include <string>
#include <string_view>

#include "table/table.hpp"

namespace tenon {

Cells read_csv(const std::string& table, std::string_view bytes, const ReadRequest& request);

}  // namespace tenon
