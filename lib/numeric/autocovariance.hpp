// The autocovariances of several series of one length, computed as far as they are asked for.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tenon {

class Autocovariance {
 public:
  // Takes one series after another, none of them empty.
  Autocovariance(std::vector<double> values, size_t series);

  size_t length() const { return length_; }
  std::span<const double> means() const { return means_; }

  // The mean over series of sum (x[t] - mean) (x[t + lag] - mean) / length, for lag < length.
  double at(size_t lag);

 private:
  void transform_all_lags();

  size_t length_;
  std::vector<double> centred_;
  std::vector<double> means_;
  std::vector<double> all_lags_;  // empty until a distant lag is wanted
};

}  // namespace tenon
