#include "report/figures/bands.hpp"

namespace tenon {

void Band::add(const Summary& summary) {
  low.push_back(summary.quantiles[0]);
  median.push_back(summary.quantiles[1]);
  high.push_back(summary.quantiles[2]);
}

void Band::add(const Distribution& distribution) {
  add({.quantiles =
           cells<double>(kBandProbabilities, [&](double p) { return distribution.quantile(p); })});
}

void Band::draw(const Series& series, const std::vector<double>& x, Panel& panel) const {
  panel.ribbon(series, x, low, high);
  panel.line(series, x, median);
}

void Band::outline(const Series& series, const std::vector<double>& x, Panel& panel) const {
  for (const std::vector<double>* edge : {&low, &high}) panel.trace({"", series.style}, x, *edge);
  panel.line(series, x, median);
}

}  // namespace tenon
