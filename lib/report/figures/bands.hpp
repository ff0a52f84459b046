// What the figures of a model's curves share.
#pragma once

#include <array>
#include <vector>

#include "posterior/summary.hpp"
#include "report/plot/figure.hpp"

namespace tenon {

inline constexpr std::array kBandProbabilities = {0.025, 0.5, 0.975};

// Medians and 95% intervals.
struct Band {
  std::vector<double> low;
  std::vector<double> median;
  std::vector<double> high;

  // Its quantiles are those of kBandProbabilities.
  void add(const Summary& summary);
  void add(const Distribution& distribution);
  void draw(const Series& series, const std::vector<double>& x, Panel& panel) const;
  // With thin edges in place of shading, to go over another band.
  void outline(const Series& series, const std::vector<double>& x, Panel& panel) const;
};

}  // namespace tenon
