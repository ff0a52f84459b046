#include "report/figures/panel_limit.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tenon {

std::string first_of(size_t shown, size_t all, std::string_view things) {
  return shown < all ? fmt::format(" These are the first {} of {} {}.", shown, all, things) : "";
}

void cap_panels(Figure& figure, std::string_view things) {
  const size_t all = figure.panels.size();
  figure.panels.resize(std::min(all, kMostPanels));
  figure.caption += first_of(figure.panels.size(), all, things);
}

}  // namespace tenon
