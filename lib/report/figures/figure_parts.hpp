// The figures of a fit or of a comparison, as parts of its report.
#pragma once

#include "report/figures/shown.hpp"
#include "report/report.hpp"

namespace tenon {

// Appends those that suit the fits, and for the page a table of the outcomes that they are of. None
// is drawn until it is rendered.
void add_figures(const std::vector<ShownFit>& fits, std::vector<Part>& parts);

}  // namespace tenon
