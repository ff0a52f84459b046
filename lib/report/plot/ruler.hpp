// An axis with its limits settled: where values fall, and where the ticks go.
#pragma once

#include <string>
#include <vector>

#include "report/plot/figure.hpp"

namespace tenon {

struct Tick {
  double value;
  std::string label;
};

class Ruler {
 public:
  enum class Direction { across, up };

  // The panel must outlive it.
  Ruler(const Panel& panel, Direction direction);

  // 0 at the left or the bottom, and 1 at the other end; not finite if the axis cannot show it.
  double share(double value) const;
  // Round numbers, about as many as asked for at most; or the categories.
  std::vector<Tick> ticks(int at_most) const;

 private:
  double transformed(double value) const;

  const Axis* axis_;
  double start_;  // transformed, as is the end
  double end_;
};

// The smallest distance between neighbouring bars; 1 for a lone bar.
double bar_pitch(const Marks& bars);

}  // namespace tenon
