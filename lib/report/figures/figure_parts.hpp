// The figures of a fit or of a comparison, as parts of its report.
#pragma once

#include "report/figures/shown.hpp"
#include "report/report.hpp"

namespace tenon {

// Appends those that suit the fits. None is drawn until it is rendered.
void add_figures(const std::vector<ShownFit>& fits, std::vector<Part>& parts);

}  // namespace tenon
