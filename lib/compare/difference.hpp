// How far apart two fits put each quantity.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "compare/pairing.hpp"
#include "posterior/estimate.hpp"

namespace tenon {

// Of one statistic: the first fit's minus the second's.
struct Difference {
  enum class Kind { mean, sd, quantile, probability, correlation };

  Kind kind = Kind::mean;
  double at = 0;  // a quantile's probability, or the t of P(x > t)
  std::array<double, 2> sides{};
  double value = kUndefined;
  double mcse = kUndefined;     // of the fits that have one, taken as independent
  double in_mcse = kUndefined;  // value / mcse
  double scaled = kUndefined;  // |value| / sqrt(first sd^2 + second sd^2); where it has their units

  // "mean", "sd", "median", "q2.5", "P(>0)" or "correlation".
  std::string statistic() const;
};

// That of a difference of independent estimates, either of which may have none.
double combined_mcse(double first, double second);

// Of the means.
Difference difference(const Summary& first, const Summary& second);

// The largest distance between two distribution functions, to within kCdfPrecision.
inline constexpr double kCdfPrecision = 2e-4;
struct CdfGap {
  double size = kUndefined;
  double at = kUndefined;
  double mcse = kUndefined;  // of the difference at that one point
};

CdfGap cdf_gap(const Estimate& first, const Estimate& second);

struct ComparedRow {
  std::array<Summary, 2> sides;
  // The mean; and unless the quantity is binary, the sd, the median, the other quantiles and the
  // tail probabilities, as far as both fits give them.
  std::vector<Difference> differences;
  CdfGap gap;

  const std::string& name() const { return sides[0].name; }
  const Difference& mean() const { return differences.front(); }
  // The first fit's over the second's; undefined for a binary quantity.
  double sd_ratio() const;
  // The diagnostic that either fit's chains fail for it, or nothing.
  std::string_view failure() const;
};

std::vector<ComparedRow> compare_rows(const Comparison& comparison, const Pairing& pairing,
                                      std::span<const double> probabilities);

std::vector<Summary> side_of(std::span<const ComparedRow> rows, int side);

}  // namespace tenon
