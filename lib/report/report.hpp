// Results as named parts, each of them a table or a figure.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "report/plot/figure.hpp"
#include "report/result_table.hpp"

namespace tenon {

struct ReportOptions {
  std::vector<double> probabilities = {0.025, 0.5, 0.975};
  std::vector<std::string> quantities;
  // Parts to add to, and to leave out of, the rendering of the whole.
  std::vector<std::string> show;
  std::vector<std::string> hide;
};

struct Part {
  enum class Shape {
    table,
    list,    // one column of sentences
    record,  // one row; JSON gives its cells as fields of the whole
    figure,  // its table holds the numbers that are drawn
  };
  // Which renderings of the whole report hold it. The HTML page holds all but the last kind.
  enum class Shown { always, in_json, in_html, on_request };

  std::string name;
  std::string title;
  std::function<ResultTable()> table;  // safe to call from many threads
  Shape shape = Shape::table;
  Shown shown = Shown::always;
  std::function<Figure()> figure{};  // where that is its shape; as safe as `table`
  bool asked_for = false;            // by name, which lets a page show the subjects' labels in it
};

// A part whose table is already made.
Part ready_part(std::string name, std::string title, ResultTable table,
                Part::Shown shown = Part::Shown::always);
// One that is computed and shown only on request.
Part optional_part(std::string name, std::string title, std::function<ResultTable()> table);
// A figure, which is drawn only when it is rendered. Its name should end in "_plot".
Part figure_part(std::string name, std::string title, std::function<Figure()> figure,
                 Part::Shown shown = Part::Shown::in_html);
// `item` names the one column.
Part list_part(std::string name, std::string title, std::string item,
               std::vector<std::string> sentences);
// The part "run": the library's version, then these fields.
Part run_part(ResultTable fields);

class Report {
 public:
  // Adds the part "contents", and applies the options' `show` and `hide`.
  Report(std::string headline, std::vector<Part> parts, const ReportOptions& options);

  const std::string& headline() const { return headline_; }
  const std::vector<Part>& parts() const { return parts_; }
  const Part& part(std::string_view name) const { return parts_[index_of(name)]; }

 private:
  size_t index_of(std::string_view name) const;

  std::string headline_;
  std::vector<Part> parts_;
};

}  // namespace tenon
