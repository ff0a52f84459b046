// Figures as SVG.
#pragma once

#include <string>
#include <string_view>

#include "report/plot/figure.hpp"

namespace tenon {

// One element, with no identifiers, styles or links, so that it can stand alone as a file or be
// placed in any page. The title and the caption are its description, and are not drawn.
std::string render_svg(const Figure& figure, std::string_view title);

}  // namespace tenon
