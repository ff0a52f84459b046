// Draws from the prior against the density that the engines evaluate. By parts, a density p that
// vanishes at the ends has E[f(x) d log p / dx_i] = -E[df / dx_i] for every f.
#include <fmt/core.h>

#include "simulate/prior_draw.hpp"
#include "support/simulated.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

Table some_rows() {
  Random random(4, 0);
  std::string rows = "id,x,z,y,k,t,e\n";
  for (int i = 0; i < 60; ++i) {
    rows += fmt::format("{},{},{},{},{},{},{}\n", i / 4, 3 + random.normal(), random.normal(),
                        10 + random.normal(), i % 5, random.exponential(), i % 3 > 0 ? 1 : 0);
  }
  return Table::from_csv("d", rows);
}

// Tries f = 1 and f = atan x_j, for each pair of coordinates.
void check_prior(const std::string& text, int draws = 6000) {
  const Table table = some_rows();
  const Model model(Spec::from_text(text), {&table, 1});
  const ParameterMap& map = model.parameter_map();
  const int n = map.size();
  std::vector<double> sums(static_cast<size_t>(n) * (n + 1)), squares(sums.size());
  Random random(2, 0);
  for (int draw = 0; draw < draws; ++draw) {
    const std::vector<double> x = prior_point(model.structure()->layout, random);
    Natural natural = map.make_natural(), adjoint = map.make_natural();
    std::vector<double> gradient(n);
    map.forward(x, natural);
    map.backward(x, natural, adjoint, gradient);
    for (size_t k = 0; k < sums.size(); ++k) {
      const size_t i = k % n, j = k / n;
      const double term = j == x.size()
                              ? gradient[i]
                              : gradient[i] * std::atan(x[j]) + (i == j) / (1 + x[i] * x[i]);
      sums[k] += term;
      squares[k] += term * term;
    }
  }
  for (size_t k = 0; k < sums.size(); ++k) {
    check(std::abs(sums[k]) < 4.5 * std::sqrt(squares[k]),
          fmt::format("identity {} is {} errors off in\n{}", k, sums[k] / std::sqrt(squares[k]),
                      text),
          __FILE__, __LINE__);
  }
}

}  // namespace

TEST(default_priors_with_their_centring) {
  check_prior(outcome("y", "d", "y ~ x + z", "student"));
  check_prior(outcome("y", "d", "Surv(t, e) ~ x", "weibull"));
  check_prior(outcome("y", "d", "k ~ x", "ordinal"));
}

TEST(every_density_on_either_scale) {
  for (const char* prior :
       {"normal(-0.5, 1)", "student(4, 1, 2)", "half_student(3, 1)", "pc(1, 0.1)", "gamma(0.7, 2)",
        "inv_gamma(3, 2)", "lognormal(1, 0.5)"}) {
    check_prior(outcome("y", "d", "y ~ x", "gaussian",
                        fmt::format("[priors]\nsigma2 = '{0}'\n'beta[y,x]' = '{0}'", prior)));
  }
  check_prior(outcome("y", "d", "y ~ 1", "gaussian", "[priors]\nsigma = 'normal(-5, 1)'"), 1000);
}

TEST(covariances) {
  for (const char* prior :
       {"cor = 'lkj(1.5)'", "cov = 'inv_wishart(6, c(1, 2, 4))'", "cor = 'fixed(0.2)'"}) {
    check_prior(outcome("y", "d", "y ~ 1 + (1 + x + z | id)", "gaussian",
                        std::string("[priors]\n") + prior));
  }
}

TEST(random_walks) {
  check_prior(outcome("y", "d", "Surv(t, e) ~ x", "spline",
                      "cuts = [1]\n[priors]\nsmooth_sd = 'gamma(6, 6)'"));
}

TEST(cuts_with_unlike_and_fixed_priors) {
  check_prior(outcome("y", "d", "k ~ x", "ordinal",
                      "[priors]\ncut = 'normal(0, 2)'\n'cut[y,3]' = 'fixed(0.5)'"));
  check_prior(outcome("y", "d", "k ~ x", "ordinal",
                      "[priors]\ncut = 'normal(0, 1)'\n'cut[y,1]' = 'normal(3, 1)'"),
              600);
}

TEST(baskets_are_a_mixture) {
  const Table table = some_rows();
  const Model model(
      Spec::from_text(outcome("y", "d", "y ~ exnex(k)", "gaussian",
                              "[priors]\nmu = 'normal(-10, 1)'\ntau = 'fixed(2)'\nnex = "
                              "'normal(10, 3)'\nex = 'bernoulli(0.3)'")),
      {&table, 1});
  const Simulator simulator(model, {.source = TruthSource::prior});
  const BasketPrior::Basket& basket = model.parameter_map().basket_prior()->baskets[2];
  std::vector<double> ex, scores;
  for (int k = 0; k < 4000; ++k) {
    Random random(1, k);
    const std::vector<double> values = simulator.simulate(random).truth.values;
    const double theta = values[basket.effect_parameter];
    ex.push_back(values[basket.indicator_parameter]);
    scores.push_back(ex.back() == 1 ? std::pow(theta + 10, 2) / 5 : std::pow(theta - 10, 2) / 9);
  }
  CHECK_NEAR(average(ex), 0.3, 0.025);
  CHECK_NEAR(average(scores), 1, 0.08);
}

TEST(default_priors_need_data_to_take_their_scale_from) {
  const std::string study = "from = 'prior'\nsubjects = 20\n";
  CHECK_ERROR(Simulated(outcome("y", "d", "y ~ 1", "gaussian"), study),
              "beta[y,Intercept] and sigma[y]", "learn_from_data");
  const Table table = some_rows();
  CHECK(Simulated(outcome("y", "d", "y ~ 1", "gaussian"), study + "learn_from_data = true",
                  {&table, 1})
            .numbers("y")
            .size() == 20);
  const Simulated data(outcome("y", "d", "y ~ 1", "gaussian",
                               "[priors]\nbeta = 'normal(50, 1)'\nsigma = 'half_normal(9)'"),
                       study + "[parameters]\nsigma = 0.01");
  CHECK_NEAR(data.numbers("y")[3], data.simulation.truth.values[0], 0.05);
  CHECK_NEAR(data.simulation.truth.values[0], 50, 4);
}
