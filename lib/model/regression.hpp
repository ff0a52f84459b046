// Quick least squares and moment estimates, for starting values and to find collinear columns.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tenon {

struct Moments {
  double mean = 0;
  double sd = 0;  // exactly zero if the values are constant but for rounding
};
Moments moments_of(std::span<const double> values);

class LeastSquares {
 public:
  // With an intercept, which is not among the columns, they are taken about their means.
  LeastSquares(std::vector<std::vector<double>> columns, bool intercept);

  const std::vector<Moments>& moments() const { return moments_; }
  // The first column that the intercept and earlier columns determine, after those that it depends
  // on. Empty if there is none.
  const std::vector<int>& collinear() const { return collinear_; }

  // Returns the slopes and leaves the residuals. With an intercept, the response has mean zero.
  std::vector<double> fit(std::span<double> response) const;

 private:
  // From L^-1 b to (L L')^-1 b, over as many columns as `x` is long.
  void back_substitute(std::vector<double>& x) const;

  std::vector<std::vector<double>> columns_;  // of length one
  std::vector<Moments> moments_;
  std::vector<double> lengths_;
  std::vector<std::vector<double>> factor_;  // the rows of the cross-products' Cholesky factor L
  std::vector<int> collinear_;
};

// What one random effect explains of some residuals, level by level.
struct Explained {
  double squares = 0;      // the fall in the residuals' sum of squares
  double information = 0;  // the column's sum of squares
  int levels = 0;          // that it could be fitted in

  // The analysis-of-variance estimate of the effect's variance, which may be negative.
  double variance(double noise) const { return (squares - levels * noise) / information; }
};

// Fits the column within each level, about the level's mean if `centred`, and leaves the residuals.
// Rows whose level is -1 are left out.
Explained fit_within_levels(std::span<const double> column, bool centred,
                            std::span<const int32_t> level, std::span<double> residuals);

}  // namespace tenon
