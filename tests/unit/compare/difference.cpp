#include <cmath>

#include "compare/comparison.hpp"
#include "support/test.hpp"

using namespace tenon;

TEST(differences_match_hand_calculations) {
  const Difference first =
      difference({.mean = 0.72, .sd = 0.23}, {.mean = 0.68, .sd = 0.24, .mcse_mean = 0.012});
  CHECK_NEAR(first.in_mcse, 3.33, 0.005);
  CHECK_NEAR(first.scaled, 0.120, 0.0005);

  const Difference reversed =
      difference({.mean = 0.30, .sd = 0.27, .mcse_mean = 0.018}, {.mean = 0.42, .sd = 0.31});
  CHECK_NEAR(reversed.in_mcse, -6.67, 0.005);
  CHECK_NEAR(reversed.scaled, 0.292, 0.0005);
}

TEST(monte_carlo_errors_combine_and_may_be_absent) {
  CHECK_NEAR(difference({.mean = 1, .mcse_mean = 0.3}, {.mean = 0, .mcse_mean = 0.4}).in_mcse, 2,
             1e-12);
  CHECK(std::isnan(difference({.mean = 1, .sd = 1}, {.mean = 0, .sd = 1}).in_mcse));
  CHECK(std::isnan(difference({.mean = 1, .sd = 0}, {.mean = 1, .sd = 0}).scaled));
}
