#include <cmath>

#include "numeric/random.hpp"
#include "report/figures/kaplan_meier.hpp"
#include "report/lettering.hpp"
#include "report/plot/contour.hpp"
#include "report/plot/ruler.hpp"
#include "report/plot/svg.hpp"
#include "report/render.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

bool has(const std::string& text, std::string_view piece) { return text.find(piece) != text.npos; }

std::string labels_of(const Axis& axis, int at_most) {
  const Panel panel{"", axis};
  std::string labels;
  for (const Tick& tick : Ruler(panel, Ruler::Direction::across).ticks(at_most)) {
    labels += tick.label + " ";
  }
  return labels;
}

Figure with_every_mark(const std::vector<double>& values, const std::string& text) {
  Panel panel{text, {text}, {text}};
  const Series series{text};
  panel.line(series, values, values);
  panel.steps(series, values, values);
  panel.trace(series, values, values);
  panel.ribbon(series, values, values, values);
  panel.points(series, values, values);
  panel.cloud(series, values, values);
  panel.intervals(series, values, values, values, values);
  panel.spans(series, values, {values}, values, values);
  panel.bars(series, values, values);
  for (const double value : values) panel.horizontal_rule(value);
  Panel logarithmic = panel;
  logarithmic.x.logarithmic = logarithmic.y.logarithmic = true;
  Panel named = panel;
  named.y.categories = {text, text};
  return {text, {panel, logarithmic, named}};
}

}  // namespace

TEST(ticks_are_round_and_distinct) {
  CHECK(labels_of({.from = -0.3, .to = 0.7}, 5) == "-0.2 0.0 0.2 0.4 0.6 ");
  CHECK(labels_of({.from = 0, .to = 1000}, 3) == "0 500 1000 ");
  CHECK(labels_of({.from = 1000.001, .to = 1000.003}, 2) == "1000.001 1000.002 1000.003 ");
  CHECK(labels_of({.from = 0, .to = 2e-9}, 2) == "0 1e-09 2e-09 ");
  CHECK(labels_of({.from = 0, .to = 2, .whole_numbers = true}, 8) == "0 1 2 ");
  CHECK(labels_of({.from = 0.1, .to = 10, .logarithmic = true}, 6) == "0.1 0.2 0.5 1 2 5 10 ");
}

TEST(any_numbers_can_be_drawn) {
  const std::vector<std::vector<double>> cases = {
      {}, {0}, {3, 3}, {NAN, 1, HUGE_VAL, 2}, {-1e308, 1e308}, {1e-320, 2e-320}, {1, 1 + 3e-16}};
  for (const std::vector<double>& values : cases) {
    const std::string svg = render_svg(with_every_mark(values, "x"), "");
    CHECK(svg.ends_with("</svg>\n") && !has(svg, "nan") && !has(svg, "inf"));
  }
}

TEST(text_stays_text) {
  const std::string hostile = "<b onclick='x' title=\"y\">&\x01\xEF\xBF\xBF";
  ResultTable table;
  table.add_text(hostile, {hostile});
  const Report report(hostile,
                      {figure_part(hostile, hostile,
                                   [&] {
                                     return with_every_mark({1, 2}, hostile);
                                   }),
                       ready_part("table", hostile, table), list_part("list", "", "", {hostile})},
                      {});
  const std::string page = render(report, nullptr, "html");
  for (const char* piece : {"<b ", "'x'", "\"y\"", "\x01", "\xEF\xBF\xBF"})
    CHECK(!has(page, piece));
  CHECK(has(page, "&#60;b onclick=&#39;x&#39;"));
  CHECK(shortened("\xC3\xA9"
                  "bcdefg"
                  "\xC3\xA9",
                  5) ==
        "\xC3\xA9"
        "b…g"
        "\xC3\xA9");
}

TEST(a_figure_is_a_part) {
  Panel panel{"one"};
  panel.line({"a"}, {1, 2}, {3, 4});
  const Report report("", {figure_part("a_plot", "A", [=] { return Figure{"", {panel}}; })}, {});
  CHECK(render(report, &report.part("a_plot"), "csv") ==
        "panel,title,series,mark,x,y,low,high\n1,one,a,line,1,3,NA,NA\n1,one,a,line,2,4,NA,NA\n");
  CHECK(render(report, nullptr, "json") == "{}\n");
  CHECK_ERROR(render(report, &report.part("contents"), "svg"), "a_plot");
}

TEST(a_page_withholds_subjects_labels_until_asked) {
  const std::vector<Part> parts = {
      list_part("notes", "", "note",
                {R"(Dropped subjects "P1", "P"2" and "P3" for "age".)", R"(subject "P4".)"})};
  const std::string page = render(Report("", parts, {}), nullptr, "html");
  CHECK(has(page, "Dropped subjects (withheld) for &#34;age&#34;.") && !has(page, "P4"));
  ReportOptions options;
  options.show = {"notes"};
  CHECK(has(render(Report("", parts, options), nullptr, "html"), "P4"));
}

// A normal's region of probability p lies within the Mahalanobis distance sqrt(-2 log(1 - p)).
TEST(contours_of_a_normal_are_its_ellipses) {
  Random random(1, 0);
  std::vector<double> x(50'000);
  std::vector<double> y(x.size());
  for (size_t i = 0; i < x.size(); ++i) {
    x[i] = random.normal();
    y[i] = 7 + 30 * x[i] + 0.5 * random.normal();
  }
  for (const double share : {0.5, 0.9}) {
    const Outline outline = density_contours(x, y, {&share, 1});
    CHECK(outline.x.size() > 30 && outline.x.front() == outline.x[outline.x.size() - 2]);
    for (size_t i = 0; i + 1 < outline.x.size(); ++i) {
      CHECK_NEAR(std::hypot(outline.x[i], (outline.y[i] - 7 - 30 * outline.x[i]) / 0.5),
                 std::sqrt(-2 * std::log(1 - share)), 0.1);
    }
  }
  CHECK(density_contours(x, x, std::vector{0.5}).x.empty());
}

// At time 1, one of four has cause 0; at 3, one of three (with a late entrant, and one censored
// then) has cause 1; at 4, the last has cause 0.
TEST(observed_curves_follow_the_risk_sets) {
  const std::vector<AtRisk> spells = {{0, 1, 0}, {0, 2, -1}, {0, 3, 1}, {0, 3, -1}, {1, 4, 0}};
  const ObservedCurves curves = observed_curves(spells, 2, std::vector{0.0, 1.0, 3.5, 4.0, 5.0});
  const std::vector<double> survival = {1, 0.75, 0.5, 0};
  for (size_t i = 0; i < survival.size(); ++i) {
    CHECK_NEAR(curves.survival[i], survival[i], 1e-15);
    CHECK_NEAR(curves.incidence[0][i] + curves.incidence[1][i], 1 - survival[i], 1e-15);
  }
  CHECK_NEAR(curves.incidence[1][2], 0.25, 1e-15);
  const double error = std::sqrt(1.0 / (4 * 3)) / -std::log(0.75);
  CHECK_NEAR(std::log(-std::log(curves.low[1])), std::log(-std::log(0.75)) + 1.959964 * error,
             1e-6);
  CHECK(std::isnan(curves.survival[4]));
}
