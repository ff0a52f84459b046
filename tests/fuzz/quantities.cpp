// An input is a quantity of a saved joint model.
#include <array>

#include "fuzz.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/saved_fit.hpp"
#include "posterior/summary.hpp"

void tenon::fuzz::try_input(std::string_view input) {
  static const Fit fit = load_fit_file(sample_path("joint-with-data-v1.fit"));
  static const Catalogue catalogue(fit);
  summarise(fit, std::array{catalogue.parse(std::string(input))}, std::array{0.025, 0.5});
}
