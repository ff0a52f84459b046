// The numbers that figures draw, against closed forms.
#include <algorithm>

#include "inla/inla.hpp"
#include "mcmc/mcmc.hpp"
#include "posterior/catalogue.hpp"
#include "report/figures/curve_figures.hpp"
#include "report/figures/population.hpp"
#include "report/figures/shown.hpp"
#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

std::vector<ShownFit> fitted(const std::string& text, Method method = Method::inla) {
  const auto model = std::make_shared<const Model>(model_of(text));
  const FitOptions options{.method = method, .draws = 500};
  const auto fit = std::make_shared<const Fit>(
      method == Method::inla ? fit_inla(model, options, {}) : fit_mcmc(model, options, {}));
  const std::vector<Quantity> quantities = Catalogue(*fit).reported({});
  return {{fit, {"fit"}, quantities, summarise(*fit, quantities, {})}};
}

const Marks& marks_of(const Panel& panel, Marks::Kind kind, std::string_view label) {
  const auto found = std::find_if(panel.marks.begin(), panel.marks.end(), [&](const Marks& marks) {
    return marks.kind == kind && marks.series.label == label;
  });
  return panel.marks.at(found - panel.marks.begin());
}

template <class Hazard>
void check_hazard(const std::string& family, const std::string& own, Hazard expected) {
  const Figure figure =
      hazard_figure(fitted(outcome("d", "Surv(years, dead) ~ dose", family) + "[priors]\n" + own +
                           " = 'fixed(2)'\n'beta[d,Intercept]' = 'fixed(1)'"));
  const Marks& line = marks_of(figure.panels.at(0), Marks::Kind::line, "fit");
  for (size_t i = 0; i < line.x.size(); ++i) CHECK_NEAR(line.y[i] / expected(line.x[i]), 1, 1e-8);
}

}  // namespace

TEST(baseline_hazards) {
  check_hazard("weibull", "shape", [](double t) { return 2 * t * M_E; });
  check_hazard("lognormal", "sigma", [](double t) {
    const double survival = std::erfc((std::log(t) - 1) / 2 / M_SQRT2) / 2;
    return std::exp(log_normal(std::log(t), 1, 2)) / t / survival;
  });
}

// With sigma known and no censoring, a basket on its own is a conjugate normal.
TEST(baskets_without_borrowing) {
  const Figure figure =
      basket_figure(fitted(outcome("d", "Surv(years) ~ exnex(centre)", "lognormal") +
                           "[priors]\nsigma = 'fixed(2)'\nnex = 'normal(-1, 0.5)'"));
  const Marks& alone = marks_of(figure.panels.at(0), Marks::Kind::spans, "without borrowing");
  for (int centre = 0; centre < 3; ++centre) {
    double precision = 4;
    double shift = -4;
    for (const Visit& visit : trial()) {
      if (visit.centre != centre) continue;
      precision += 0.25;
      shift += 0.25 * std::log(visit.years);
    }
    const double sd = 1 / std::sqrt(precision);
    CHECK_NEAR(alone.x[centre], shift / precision, 0.05 * sd);
    CHECK_NEAR(alone.low[centre], shift / precision - 1.96 * sd, 0.05 * sd);
    CHECK_NEAR(alone.high[centre], shift / precision + 1.96 * sd, 0.05 * sd);
  }
}

// The response is its own abscissa, so a bin's mean is where the bin is.
TEST(bins_hide_single_rows) {
  const auto shown = fitted(kKeys + outcome("y", "time ~ 1 + (1 | id)"));
  const Figure figure = trajectory_figure(*shown[0].fit, {}, {});
  const Marks& bins = marks_of(figure.panels.at(0), Marks::Kind::intervals, "observed mean");
  CHECK(bins.x.size() > 3 && bins.x.size() <= trial().size() / 5);
  for (size_t i = 0; i < bins.x.size(); ++i) CHECK_NEAR(bins.y[i], bins.x[i], 1e-12);
}

TEST(traces_keep_extremes_and_ranks_add_up) {
  const auto shown = fitted(outcome("y", "y ~ 1"), Method::mcmc);
  const std::vector<double> draws = shown[0].quantities[0].draws(*shown[0].fit);
  const Figure traces = trace_figure(shown[0], std::vector{0});
  CHECK(std::ranges::max(marks_of(traces.panels[0], Marks::Kind::trace, "chain 1").y) ==
        *std::max_element(draws.begin(), draws.begin() + 500));

  const Figure ranks = rank_figure(shown[0], std::vector{0});
  std::vector<double> totals;
  for (const Marks& marks : ranks.panels[0].marks) {
    totals.resize(marks.y.size());
    for (size_t bin = 0; bin < totals.size(); ++bin) totals[bin] += marks.y[bin];
  }
  for (const double total : totals) CHECK_NEAR(total, 4, 1e-9);
}

// Everybody enters at time 10, and Kaplan-Meier can only start there.
TEST(survival_starts_at_the_earliest_entry) {
  const auto shown = fitted(outcome("d", "Surv(10, 10 + years, dead) ~ 1", "exponential") +
                            "[priors]\nbeta = 'normal(-1, 1e-6)'");
  const Figure figure =
      survival_figure(*shown[0].fit, {"fit"}, ShownPopulation(shown[0].fit).predictions());
  const Marks& line = marks_of(figure.panels.at(0), Marks::Kind::line, "fit");
  CHECK(line.x.front() == 10);
  CHECK_NEAR(line.y.back(), std::exp(-(line.x.back() - 10) / M_E), 1e-5);
}
