#include "model/prior/walk.hpp"

#include <cmath>
#include <vector>

namespace tenon {

double reference_variance(int length, int order) {
  const double middle = (length - 1) / 2.0;
  const double trend_norm = length * (static_cast<double>(length) * length - 1) / 12;
  std::vector<double> variance(length), path(length);
  for (int step = order; step < length; ++step) {
    // What one unit step adds to each value, less its projection on the level and the trend.
    double level = 0;
    double trend = 0;
    for (int i = 0; i < length; ++i) {
      path[i] = i < step ? 0 : order == 1 ? 1 : i - step + 1;
      level += path[i] / length;
      if (order == 2) trend += path[i] * (i - middle) / trend_norm;
    }
    for (int i = 0; i < length; ++i)
      variance[i] += std::pow(path[i] - level - trend * (i - middle), 2);
  }
  double mean_log = 0;
  for (const double v : variance) mean_log += std::log(v) / length;
  return std::exp(mean_log);
}

Density default_smoothing_prior(DefaultPriors preset, int length, int order) {
  if (preset != DefaultPriors::inlajoint) return Density::pc(1, 0.05);
  return Density::pc(0.5 / std::sqrt(reference_variance(length, order)), 0.01);
}

}  // namespace tenon
