// A density on an interval whose logarithm is linear between nodes.
#pragma once

#include <vector>

namespace tenon {

class GridDensity {
 public:
  // Nodes ascend; the log density is finite and need not be normalised.
  GridDensity(std::vector<double> nodes, std::vector<double> log_density);
  // From what the three accessors below gave, so that it is the same to the last bit.
  GridDensity(std::vector<double> nodes, std::vector<double> log_density, std::vector<double> cdf);

  double log_density(double x) const;  // minus infinity outside the nodes
  double cdf(double x) const;
  double quantile(double probability) const;

  const std::vector<double>& nodes() const { return nodes_; }
  const std::vector<double>& node_log_density() const { return log_density_; }  // normalised
  const std::vector<double>& node_cdf() const { return cdf_; }

 private:
  std::vector<double> nodes_;
  std::vector<double> log_density_;
  std::vector<double> cdf_;
};

}  // namespace tenon
