// The two fits' posterior correlations, since equal marginals do not prove an equal joint
// posterior.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "compare/difference.hpp"

namespace tenon {

// The cost grows with the square of this.
inline constexpr size_t kMaxCorrelated = 300;

// Of the parameters that vary in both fits, indicators aside. None if either fit has no draws.
class Dependence {
 public:
  struct Pair {
    size_t row, column;
    std::array<double, 2> sides;
    double difference;
    double mcse;

    Difference as_difference() const {
      return {Difference::Kind::correlation, 0, sides, difference, mcse, difference / mcse};
    }
  };

  Dependence(const Comparison& comparison, const Pairing& pairing);

  const std::vector<std::string>& names() const { return names_; }
  size_t left_out() const { return left_out_; }  // for being past kMaxCorrelated
  Pair pair(size_t row, size_t column) const;    // without its MCSE
  Pair measured_pair(size_t row, size_t column) const;
  // The few pairs whose correlations differ most, the largest first.
  const std::vector<Pair>& largest() const { return largest_; }

 private:
  std::array<std::shared_ptr<const Fit>, 2> fits_;
  std::array<std::vector<std::span<const double>>, 2> draws_;
  std::vector<std::string> names_;
  size_t left_out_ = 0;
  std::array<std::vector<double>, 2> matrices_;
  std::vector<Pair> largest_;
};

}  // namespace tenon
