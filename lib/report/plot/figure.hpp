// A figure as plain values: panels of marks in the data's own units. Limits, ticks, colours and the
// legend are worked out when it is drawn.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/result_table.hpp"

namespace tenon {

// Styles 0, 1, 2, ... each have a colour, a dash and a symbol of their own, so that they can be
// told apart in grey. They repeat after kDistinctStyles.
constexpr int kDistinctStyles = 6;
constexpr int kDataStyle = -1;   // black: what was observed
constexpr int kGuideStyle = -2;  // grey and dotted: a prior, a target, a diagonal
constexpr int kAlarmStyle = -3;  // black crosses: what went wrong

// Marks with one label share an entry of the legend; those without a label have none.
struct Series {
  std::string label{};
  int style = 0;
};

struct Marks {
  enum class Kind {
    ribbon,
    bars,
    horizontal_rule,
    vertical_rule,
    line,
    steps,
    trace,
    intervals,
    spans,
    cloud,
    points,
  };

  Kind kind;
  Series series;
  std::vector<double> x{};
  std::vector<double> y{};
  std::vector<double> low{};
  std::vector<double> high{};
};

struct Axis {
  std::string label{};
  // A limit that is not given follows the marks. Marks are cut off at one that is.
  std::optional<double> from{};
  std::optional<double> to{};
  bool logarithmic = false;
  bool whole_numbers = false;
  bool ticks = true;
  // Names of the positions 0, 1, 2, ..., from the left or from the top.
  std::vector<std::string> categories{};
};

// Marks are drawn in the order of the calls. A value that is not finite leaves a gap.
struct Panel {
  using Numbers = std::vector<double>;

  std::string title{};
  Axis x{};
  Axis y{};
  std::vector<Marks> marks{};  // with none, the panel is a blank in the grid

  void line(Series series, Numbers xs, Numbers ys);
  // Each y holds from its x until the next.
  void steps(Series series, Numbers xs, Numbers ys);
  // A thin solid line, for one that is too jagged for dashes.
  void trace(Series series, Numbers xs, Numbers ys);
  void ribbon(Series series, Numbers xs, Numbers low, Numbers high);
  void points(Series series, Numbers xs, Numbers ys);
  // Small translucent dots, for hundreds of points.
  void cloud(Series series, Numbers xs, Numbers ys);
  // Points with upright lines from low to high. With no ys, the lines alone.
  void intervals(Series series, Numbers xs, Numbers ys, Numbers low, Numbers high);
  // The same lying down, as in a forest plot: low and high are values of x.
  void spans(Series series, Numbers xs, Numbers ys, Numbers low, Numbers high);
  // From 0 up to each y, centred on x, and as wide as the smallest gap between the xs allows.
  void bars(Series series, Numbers xs, Numbers ys);
  void horizontal_rule(double at, Series series = {"", kGuideStyle});
  void vertical_rule(double at, Series series = {"", kGuideStyle});
};

struct Figure {
  std::string caption{};        // how to read it, and what it leaves out
  std::vector<Panel> panels{};  // row by row; with none, a page leaves the figure out
  int columns = 0;              // 0: up to four, as suits the number of panels
  double aspect = 0;            // a panel's height over its width; 0: as suits its content
};

// `count` equally spaced numbers, both ends included.
std::vector<double> evenly_spaced(double from, double to, int count);

// The numbers behind a figure: panel, series, mark, x, y, low and high.
ResultTable figure_table(const Figure& figure);

}  // namespace tenon
