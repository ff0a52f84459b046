// Reports as text.
#pragma once

#include <string>
#include <string_view>

#include "report/report.hpp"

namespace tenon {

// One part or, given null, the whole report, in the format named.
std::string render(const Report& report, const Part* part, std::string_view format);

std::string render_text(const Report& report, const Part* part);
std::string render_json(const Report& report, const Part* part);
std::string render_html(const Report& report, const Part* part);
std::string render_csv(const ResultTable& table);

}  // namespace tenon
