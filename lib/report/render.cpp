#include "report/render.hpp"

#include <fmt/core.h>

#include "numeric/error.hpp"
#include "numeric/wording.hpp"

namespace tenon {

std::string render(const Report& report, const Part* part, std::string_view format) {
  if (format == "text") return render_text(report, part);
  if (format == "json") return render_json(report, part);
  if (format != "csv") {
    throw Error(Status::invalid_argument,
                fmt::format("there is no format {}; use text, json or csv", in_quotes(format)));
  }
  if (part == nullptr) {
    throw Error(Status::invalid_argument, "CSV holds one table; name the part to render");
  }
  return render_csv(part->table());
}

}  // namespace tenon
