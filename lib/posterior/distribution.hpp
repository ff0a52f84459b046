// The posterior of one number, however it was found.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/parameter.hpp"
#include "numeric/grid_density.hpp"

namespace tenon {

class Distribution {
 public:
  virtual ~Distribution() = default;

  virtual double mean() const = 0;
  virtual double sd() const = 0;
  virtual double mode() const = 0;
  virtual double density(double x) const = 0;  // a discrete distribution gives the probability of x
  virtual double cdf(double x) const = 0;
  virtual double quantile(double probability) const = 0;
};

using ScalarFunction = std::function<double(double)>;

// `second` with the probability given, and otherwise `first`.
std::unique_ptr<Distribution> two_point_distribution(double first, double second,
                                                     double probability);

// That of g(Z), where Z has the density given, which must outlive the result. g is monotone.
std::unique_ptr<Distribution> monotone_distribution(const GridDensity& density, ScalarFunction g);

// The same for any g. Null unless g is strictly monotone, or takes only the values 0 and 1.
std::unique_ptr<Distribution> exact_distribution(const GridDensity& density,
                                                 const ScalarFunction& g);

// That of finite draws. Its density is a Gaussian kernel estimate on the nearly normal scale.
std::unique_ptr<Distribution> sample_distribution(std::vector<double> draws, Support support);

}  // namespace tenon
