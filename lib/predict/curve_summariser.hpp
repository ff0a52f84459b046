// Summarises a curve's draws at one time after another.
//
// Draws change places slowly along a curve. So the few that stood around a quantile at the last
// time mark out a narrow window at the next, and one pass counts the draws below it and picks out
// those within. The counts tell how to move or narrow a window that will not do; failing that, a
// full selection finds the quantile. Either way the result is that of summarise_per_draw().
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "predict/per_draw.hpp"

namespace tenon {

// The probabilities must outlive it.
class CurveSummariser {
 public:
  CurveSummariser(std::span<const double> probabilities, int draws);

  // Writes the mean, the sd and then the quantiles.
  void summarise(const PerDraw& values, std::span<double> row);

 private:
  static constexpr int kTracers = 10;

  struct Window {
    int rank;  // the quantile lies from this one of the sorted draws to the next
    double fraction;
    std::array<int, kTracers> tracers{};
    bool traced = false;
    std::optional<double> tie{};  // the last value at that rank, if whole numbers crowd there
  };

  // Starts from these bounds. NaN if a few tries do not find it.
  double search(const PerDraw& values, double low, double high, Window& window);
  // Steps through the whole numbers from this one. NaN likewise.
  double step_from(double tie, const PerDraw& values, Window& window);
  double follow(const PerDraw& values, Window& window);
  void select_missing(const PerDraw& values, std::span<double> quantiles);

  std::span<const double> probabilities_;
  std::vector<Window> windows_;
  std::vector<uint64_t> marks_;
};

}  // namespace tenon
