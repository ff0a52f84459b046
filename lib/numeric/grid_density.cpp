#include "numeric/grid_density.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tenon {
namespace {

// The integral of exp(start + rise * s) over s from 0 to 1, without overflow.
double cell_mass(double start, double rise) {
  const double fall = -std::abs(rise);
  return std::exp(start + std::max(rise, 0.0)) * (fall < 0 ? std::expm1(fall) / fall : 1);
}

// The i for which sorted[i] <= x < sorted[i + 1], or the nearest cell.
size_t cell_of(const std::vector<double>& sorted, double x) {
  size_t first = 0;
  for (size_t count = sorted.size() - 1; count > 1; count -= count / 2) {
    first += sorted[first + count / 2] <= x ? count / 2 : 0;  // no branch to mispredict
  }
  return first;
}

}  // namespace

GridDensity::GridDensity(std::vector<double> nodes, std::vector<double> log_density)
    : nodes_(std::move(nodes)), log_density_(std::move(log_density)), cdf_(nodes_.size()) {
  const double peak = *std::max_element(log_density_.begin(), log_density_.end());
  for (size_t i = 0; i + 1 < nodes_.size(); ++i) {
    const double rise = log_density_[i + 1] - log_density_[i];
    cdf_[i + 1] = cdf_[i] + (nodes_[i + 1] - nodes_[i]) * cell_mass(log_density_[i] - peak, rise);
  }
  const double mass = cdf_.back();
  const double log_mass = peak + std::log(mass);
  for (double& value : cdf_) value /= mass;
  for (double& value : log_density_) value -= log_mass;
}

GridDensity::GridDensity(std::vector<double> nodes, std::vector<double> log_density,
                         std::vector<double> cdf)
    : nodes_(std::move(nodes)), log_density_(std::move(log_density)), cdf_(std::move(cdf)) {}

double GridDensity::log_density(double x) const {
  if (x < nodes_.front() || x > nodes_.back()) return -std::numeric_limits<double>::infinity();
  const size_t i = cell_of(nodes_, x);
  const double share = (x - nodes_[i]) / (nodes_[i + 1] - nodes_[i]);
  return log_density_[i] + share * (log_density_[i + 1] - log_density_[i]);
}

double GridDensity::cdf(double x) const {
  if (x <= nodes_.front()) return 0;
  if (x >= nodes_.back()) return 1;
  const size_t i = cell_of(nodes_, x);
  const double rise = log_density(x) - log_density_[i];
  return std::min(1.0, cdf_[i] + (x - nodes_[i]) * cell_mass(log_density_[i], rise));
}

double GridDensity::quantile(double probability) const {
  if (probability <= 0) return nodes_.front();
  if (probability >= 1) return nodes_.back();
  const size_t i = cell_of(cdf_, probability);
  const double mass_share = (probability - cdf_[i]) / (cdf_[i + 1] - cdf_[i]);
  const double rise = log_density_[i + 1] - log_density_[i];
  // Inverted from the cell's higher end, where nothing overflows.
  const double fall = -std::abs(rise);
  const double from_top = rise > 0 ? 1 - mass_share : mass_share;
  const double distance =
      fall < 0 ? std::min(1.0, std::log1p(from_top * std::expm1(fall)) / fall) : from_top;
  return nodes_[i] + (rise > 0 ? 1 - distance : distance) * (nodes_[i + 1] - nodes_[i]);
}

}  // namespace tenon
