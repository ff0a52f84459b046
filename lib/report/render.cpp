#include "report/render.hpp"

#include <fmt/core.h>

#include "numeric/error.hpp"
#include "numeric/wording.hpp"
#include "report/plot/svg.hpp"

namespace tenon {
namespace {

std::string svg_of(const Report& report, const Part* part) {
  if (part != nullptr && part->figure) return render_svg(part->figure(), part->title);
  std::vector<std::string> names;
  for (const Part& each : report.parts()) {
    if (each.figure) names.push_back(each.name);
  }
  throw Error(Status::invalid_argument, names.empty()
                                            ? "SVG holds one figure, and this report has none"
                                            : "SVG holds one figure; name one of this report's: " +
                                                  list_of(names, names.size()));
}

}  // namespace

std::string render(const Report& report, const Part* part, std::string_view format) {
  if (format == "text") return render_text(report, part);
  if (format == "json") return render_json(report, part);
  if (format == "html") return render_html(report, part);
  if (format == "svg") return svg_of(report, part);
  if (format != "csv") {
    throw Error(
        Status::invalid_argument,
        fmt::format("there is no format {}; use text, json, csv, html or svg", in_quotes(format)));
  }
  if (part == nullptr) {
    throw Error(Status::invalid_argument, "CSV holds one table; name the part to render");
  }
  return render_csv(part->table());
}

}  // namespace tenon
