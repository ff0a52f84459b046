#include "report/report.hpp"

#include <fmt/core.h>

#include <utility>

#include "numeric/error.hpp"
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"

namespace tenon {

Part ready_part(std::string name, std::string title, ResultTable table, Part::Shown shown) {
  return {std::move(name), std::move(title), [table = std::move(table)] { return table; },
          Part::Shape::table, shown};
}

Part optional_part(std::string name, std::string title, std::function<ResultTable()> table) {
  return {std::move(name), std::move(title), std::move(table), Part::Shape::table,
          Part::Shown::on_request};
}

Part figure_part(std::string name, std::string title, std::function<Figure()> figure,
                 Part::Shown shown) {
  const auto table = [figure] { return figure_table(figure()); };
  return {std::move(name), std::move(title), table, Part::Shape::figure, shown, std::move(figure)};
}

Part list_part(std::string name, std::string title, std::string item,
               std::vector<std::string> sentences) {
  ResultTable table;
  table.add_text(std::move(item), std::move(sentences));
  Part part = ready_part(std::move(name), std::move(title), std::move(table));
  part.shape = Part::Shape::list;
  return part;
}

Part run_part(ResultTable fields) {
  fields.columns.insert(fields.columns.begin(), {"version", Style::text, {}, {TENON_VERSION}});
  Part part = ready_part("run", "Version and settings", std::move(fields), Part::Shown::in_json);
  part.shape = Part::Shape::record;
  return part;
}

Report::Report(std::string headline, std::vector<Part> parts, const ReportOptions& options)
    : headline_(std::move(headline)), parts_(std::move(parts)) {
  ResultTable contents;
  contents.add_text("part", cells<std::string>(parts_, &Part::name));
  contents.add_text("title", cells<std::string>(parts_, &Part::title));
  contents.add_text("kind", cells<std::string>(parts_, [](const Part& part) {
                      return part.figure ? "figure" : "table";
                    }));
  parts_.push_back(
      ready_part("contents", "Parts of this report", std::move(contents), Part::Shown::on_request));

  for (const std::string& name : options.hide) {
    // Other renderings may leave warnings to another channel, but a page travels alone.
    parts_[index_of(name)].shown =
        name == "warnings" ? Part::Shown::in_html : Part::Shown::on_request;
  }
  for (const std::string& name : options.show) {
    Part& part = parts_[index_of(name)];
    part.shown = part.figure ? Part::Shown::in_html : Part::Shown::always;
    part.asked_for = true;
  }
}

size_t Report::index_of(std::string_view name) const {
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (same_text(parts_[i].name, name)) return i;
  }
  throw Error(Status::invalid_argument,
              fmt::format("this report has no part {}; its parts are {}", in_quotes(name),
                          list_of(cells<std::string>(parts_, &Part::name), parts_.size())));
}

}  // namespace tenon
