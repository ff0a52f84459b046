// Marks as SVG paths.
#pragma once

#include <string>

#include "report/plot/figure.hpp"
#include "report/plot/ruler.hpp"

namespace tenon {

// A panel's plotting area, whose origin is at its top left.
struct Canvas {
  Ruler across;
  Ruler up;
  double width;
  double height;

  double x(double value) const { return width * across.share(value); }
  double y(double value) const { return height * (1 - up.share(value)); }
};

std::string draw_marks(const Marks& marks, const Canvas& canvas);

}  // namespace tenon
