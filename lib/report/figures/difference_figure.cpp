// How far a fit lies from its reference, row by row.
#include <fmt/core.h>

#include <cmath>

#include "report/figures/shown.hpp"

namespace tenon {
namespace {

constexpr double kLeastReach = 0.12;  // of an axis, so that slight differences look slight

void centre_axis(double centre, Panel& panel) {
  double reach = kLeastReach;
  for (const Marks& marks : panel.marks) {
    for (const std::vector<double>* values : {&marks.x, &marks.low, &marks.high}) {
      for (const double x : *values) {
        if (std::isfinite(x)) reach = std::max(reach, 1.05 * std::abs(x - centre));
      }
    }
  }
  panel.x.from = centre - reach;
  panel.x.to = centre + reach;
  panel.marks.insert(panel.marks.begin(), {Marks::Kind::vertical_rule, {"", kDataStyle}, {centre}});
}

}  // namespace

Figure difference_figure(ShownFits fits, RowList rows) {
  Panel means{"Difference of means", {fmt::format("in sds of {}", fits[1].series.label)}};
  Panel sds{"Ratio of sds",
            {fmt::format("{} over {}", fits[0].series.label, fits[1].series.label)}};
  std::vector<double> shift, low, high, ratio;
  const auto known = [](double error) { return std::isnan(error) ? 0 : error; };
  for (const int row : rows) {
    const Summary& first = fits[0].summaries[row];
    const Summary& second = fits[1].summaries[row];
    const double error = std::hypot(known(first.mcse_mean), known(second.mcse_mean)) / second.sd;
    means.y.categories.push_back(second.name);
    shift.push_back((first.mean - second.mean) / second.sd);
    low.push_back(shift.back() - 2 * error);
    high.push_back(shift.back() + 2 * error);
    ratio.push_back(first.sd / second.sd);
  }
  if (rows.empty()) return {};
  const int count = static_cast<int>(rows.size());
  means.spans({}, shift, evenly_spaced(0, count - 1, count), low, high);
  sds.points({}, ratio, evenly_spaced(0, count - 1, count));
  sds.y.categories.resize(count);
  centre_axis(0, means);
  centre_axis(1, sds);
  return {fmt::format("The mean from {} less that from {}, with two Monte Carlo standard errors on "
                      "each side: a line that crosses zero is a difference that sampling noise "
                      "could explain.",
                      fits[0].series.label, fits[1].series.label),
          {std::move(means), std::move(sds)}};
}

}  // namespace tenon
