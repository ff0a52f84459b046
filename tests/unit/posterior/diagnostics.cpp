#include "posterior/diagnostics.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <sstream>

#include "numeric/random.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

std::vector<double> read_numbers(std::istream& file) {
  std::string line;
  std::getline(file >> std::ws, line);
  std::istringstream words(line);
  std::vector<double> numbers;
  for (std::string word; words >> word;) numbers.push_back(std::stod(word));
  return numbers;
}

// In the order of generate.R.
std::vector<double> results(std::span<const double> draws, int chains) {
  const ChainDiagnostics d(draws, chains);
  const std::vector<double> rho = autocorrelations(draws, chains, 3);
  return {d.mean(),
          d.sd(),
          d.quantile(0.025),
          d.quantile(0.5),
          d.quantile(0.9),
          d.rhat(),
          d.ess_bulk(),
          d.ess_tail(),
          d.ess_mean(),
          d.ess_quantile(0.025),
          d.ess_quantile(0.5),
          d.ess_quantile(0.9),
          d.ess_quantile(1),
          d.mcse_mean(),
          d.mcse_sd(),
          d.mcse_quantile(0.025),
          d.mcse_quantile(0.5),
          d.mcse_quantile(0.9),
          d.mcse_probability(0.5),
          rho[1],
          rho[2],
          rho[3],
          simple_ess(draws, chains)};
}

std::vector<double> normal_draws(int count) {
  std::vector<double> draws(count);
  Random(1, 0).fill_normal(draws);
  return draws;
}

}  // namespace

TEST(agrees_with_the_posterior_package) {
  std::ifstream file(test::source_path("tests/data/chains/cases.txt"));
  std::string name;
  int cases = 0;
  for (int chains = 0; file >> name >> chains; ++cases) {
    const std::vector<double> actual = results(read_numbers(file), chains);
    const std::vector<double> expected = read_numbers(file);
    CHECK(actual.size() == expected.size());
    for (size_t i = 0; i < actual.size(); ++i) {
      if (std::isnan(actual[i]) && std::isnan(expected[i])) continue;
      test::check_near(actual[i], expected[i], 1e-8 * std::min(std::abs(expected[i]), 1e3),
                       fmt::format("result {} of {}", i, name), __FILE__, __LINE__);
    }
  }
  CHECK(cases == 16);
}

TEST(running_means_energy_and_cdf_match_hand_calculations) {
  const std::vector<double> series = {1, 3, 2, 6};
  CHECK(running_means(series) == std::vector<double>{1, 2, 2, 3});
  CHECK_NEAR(energy_fraction(series), (4 + 1 + 16) / 14.0, 1e-14);
  const ChainDiagnostics d(series, 1);
  CHECK(d.cdf(0.5) == 0 && d.cdf(2) == 0.5 && d.cdf(5.9) == 0.75 && d.cdf(6) == 1);
}

TEST(units_do_not_matter) {
  const std::vector<double> draws = normal_draws(400);
  std::vector<double> tiny, offset;
  for (const double x : draws) {
    tiny.push_back(x * 1e-30);
    offset.push_back(x + 1e6);
  }
  const ChainDiagnostics plain(draws, 2);
  CHECK_NEAR(ChainDiagnostics(tiny, 2).ess_mean(), plain.ess_mean(), 1e-8);
  CHECK_NEAR(ChainDiagnostics(offset, 2).ess_mean(), plain.ess_mean(), 1e-5);
  CHECK_NEAR(ChainDiagnostics(offset, 2).sd(), plain.sd(), 1e-9);
}

TEST(a_constant_has_exactly_no_spread) {
  const std::vector<double> draws(4000, 0.1);
  const ChainDiagnostics d(draws, 4);
  CHECK(d.mean() == 0.1 && d.sd() == 0 && d.quantile(0.3) == 0.1 && std::isnan(d.rhat()));
}

TEST(what_is_undefined_is_nan) {
  for (const double bad : {NAN, INFINITY, -INFINITY}) {
    std::vector<double> draws = normal_draws(400);
    draws[7] = bad;
    const ChainDiagnostics d(draws, 4);
    CHECK(std::isnan(d.rhat()) && std::isnan(d.ess_bulk()) && std::isnan(d.ess_tail()));
    CHECK(std::isnan(d.mcse_mean()) && std::isnan(d.mcse_sd()) && std::isnan(d.mcse_quantile(0.5)));
    CHECK(std::isnan(d.quantile(0.5)) == std::isnan(bad));
  }
  for (int length = 0; length < 4; ++length) {
    const std::vector<double> draws = normal_draws(2 * length);
    const ChainDiagnostics d(draws, 2);
    CHECK(std::isnan(d.rhat()) && std::isnan(d.ess_bulk()) && std::isnan(d.mcse_mean()));
    CHECK(std::isnan(d.quantile(0.5)) == (length == 0));
  }
}

TEST(unequal_chains_are_refused) {
  CHECK_ERROR(ChainDiagnostics(normal_draws(10), 3), "equal length");
  CHECK_ERROR(simple_ess(normal_draws(10), 0), "equal length");
}
