// Subjects' effects, drawn given each of a fit's draws.
#include "posterior/drawn_effects.hpp"

#include "posterior/sample_statistics.hpp"
#include "support/prediction_case.hpp"

using namespace tenon;
using namespace tenon::test;

// One event each hardly tells a wide frailty with a rising hazard from neither.
TEST(effects_follow_an_sd_that_is_poorly_known) {
  constexpr int kSubjects = 150, kEvents = 36, kDraws = 4096;
  const auto time_of = [](int i) { return i < kEvents ? (i + 0.5) / kEvents : 1; };
  std::string rows = "id,time,event\n";
  for (int i = 0; i < kSubjects; ++i)
    rows += std::to_string(i) + "," + std::to_string(time_of(i)) + (i < kEvents ? ",1\n" : ",0\n");
  const std::string text =
      "subject = 'id'\n" + outcome("y", "d", "Surv(time, event) ~ (1 | id)", "weibull");
  const Fit fit = fit_inla(csv_model(text, rows), {}, {});
  // A log density's slope has mean zero. Subjects share nodes, so its error is found over draws.
  std::vector<double> slopes(kDraws);  // of those without the event, whose tails are the longest
  DrawnEffects(fit, 1).visit(spread_draws(fit, kDraws), [&](int d, auto effects, int) {
    const ParametersAt p{fit, d};
    const double level = p("beta[y,Intercept]"), sd = p("sd[id,y.Intercept]");
    for (int i = kEvents; i < kSubjects; ++i)
      slopes[d] -= sd * std::exp(level + effects[i]) + effects[i] / sd;
  });
  CHECK_NEAR(mean_of(slopes), 0, 4 * sd_of(slopes) / std::sqrt(kDraws));
}
