// The names that the parts of reports have, so that a slip is refused before a long fit.
#pragma once

#include <string_view>

namespace tenon::api {

// Refuses a name that no report's part can have.
void require_part_name(std::string_view name);

}  // namespace tenon::api
