#include "report/plot/figure.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace tenon {
namespace {

constexpr std::array kKindNames = {"ribbon", "bars",  "horizontal_rule", "vertical_rule",
                                   "line",   "steps", "trace",           "intervals",
                                   "spans",  "cloud", "points"};

}  // namespace

void Panel::line(Series series, Numbers xs, Numbers ys) {
  marks.push_back({Marks::Kind::line, std::move(series), std::move(xs), std::move(ys)});
}

void Panel::steps(Series series, Numbers xs, Numbers ys) {
  marks.push_back({Marks::Kind::steps, std::move(series), std::move(xs), std::move(ys)});
}

void Panel::trace(Series series, Numbers xs, Numbers ys) {
  marks.push_back({Marks::Kind::trace, std::move(series), std::move(xs), std::move(ys)});
}

void Panel::ribbon(Series series, Numbers xs, Numbers low, Numbers high) {
  marks.push_back(
      {Marks::Kind::ribbon, std::move(series), std::move(xs), {}, std::move(low), std::move(high)});
}

void Panel::points(Series series, Numbers xs, Numbers ys) {
  marks.push_back({Marks::Kind::points, std::move(series), std::move(xs), std::move(ys)});
}

void Panel::cloud(Series series, Numbers xs, Numbers ys) {
  marks.push_back({Marks::Kind::cloud, std::move(series), std::move(xs), std::move(ys)});
}

void Panel::intervals(Series series, Numbers xs, Numbers ys, Numbers low, Numbers high) {
  marks.push_back({Marks::Kind::intervals, std::move(series), std::move(xs), std::move(ys),
                   std::move(low), std::move(high)});
}

void Panel::spans(Series series, Numbers xs, Numbers ys, Numbers low, Numbers high) {
  marks.push_back({Marks::Kind::spans, std::move(series), std::move(xs), std::move(ys),
                   std::move(low), std::move(high)});
}

void Panel::bars(Series series, Numbers xs, Numbers ys) {
  marks.push_back({Marks::Kind::bars, std::move(series), std::move(xs), std::move(ys)});
}

void Panel::horizontal_rule(double at, Series series) {
  marks.push_back({Marks::Kind::horizontal_rule, std::move(series), {}, {at}});
}

void Panel::vertical_rule(double at, Series series) {
  marks.push_back({Marks::Kind::vertical_rule, std::move(series), {at}});
}

std::vector<double> evenly_spaced(double from, double to, int count) {
  std::vector<double> values(count, to);
  for (int i = 0; i + 1 < count; ++i) values[i] = from + (to - from) * i / (count - 1);
  return values;
}

ResultTable figure_table(const Figure& figure) {
  ResultTable table;
  table.add_numbers("panel", Style::count, {});
  for (const char* name : {"title", "series", "mark"}) table.add_text(name, {});
  for (const char* name : {"x", "y", "low", "high"}) table.add_numbers(name, Style::estimate, {});
  for (size_t p = 0; p < figure.panels.size(); ++p) {
    for (const Marks& marks : figure.panels[p].marks) {
      const size_t rows = table.rows() + std::max(marks.x.size(), marks.y.size());
      auto column = table.columns.begin();
      (column++)->numbers.resize(rows, static_cast<double>(p + 1));
      (column++)->text.resize(rows, figure.panels[p].title);
      (column++)->text.resize(rows, marks.series.label);
      (column++)->text.resize(rows, kKindNames.at(static_cast<size_t>(marks.kind)));
      for (const std::vector<double>* values : {&marks.x, &marks.y, &marks.low, &marks.high}) {
        std::vector<double>& numbers = (column++)->numbers;
        numbers.insert(numbers.end(), values->begin(), values->end());
        numbers.resize(rows, std::numeric_limits<double>::quiet_NaN());
      }
    }
  }
  return table;
}

}  // namespace tenon
