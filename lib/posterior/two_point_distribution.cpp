#include <cmath>

#include "posterior/distribution.hpp"

namespace tenon {
namespace {

class TwoPoint final : public Distribution {
 public:
  TwoPoint(double low, double high, double high_probability)
      : low_(low), high_(high), p_(high_probability) {}

  double mean() const override { return low_ + p_ * (high_ - low_); }
  double sd() const override { return std::sqrt(p_ * (1 - p_)) * (high_ - low_); }
  double mode() const override { return p_ > 0.5 ? high_ : low_; }
  double density(double x) const override {
    return (x == low_ ? 1 - p_ : 0) + (x == high_ ? p_ : 0);
  }
  double cdf(double x) const override {
    if (x >= high_) return 1;
    return x >= low_ ? 1 - p_ : 0;
  }
  double quantile(double probability) const override {
    return p_ < 1 && probability <= 1 - p_ ? low_ : high_;
  }

 private:
  double low_;
  double high_;
  double p_;
};

}  // namespace

std::unique_ptr<Distribution> two_point_distribution(double first, double second,
                                                     double probability) {
  if (first > second) return std::make_unique<TwoPoint>(second, first, 1 - probability);
  return std::make_unique<TwoPoint>(first, second, probability);
}

}  // namespace tenon
