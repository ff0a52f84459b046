#include <algorithm>
#include <cmath>

#include "compare/findings.hpp"
#include "numeric/normal.hpp"
#include "support/outside.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

struct Compared {
  Compared(std::shared_ptr<const Fit> fit, std::shared_ptr<const Fit> reference)
      : comparison(std::move(fit), std::move(reference)),
        pairing(pair_quantities(comparison, {})),
        rows(compare_rows(comparison, pairing, std::vector{0.025})),
        dependence(comparison, pairing),
        sentences(findings(comparison, rows, dependence)) {}

  Comparison comparison;
  Pairing pairing;
  std::vector<ComparedRow> rows;
  Dependence dependence;
  std::vector<std::string> sentences;
};

double largest_gap(const std::vector<double>& a, const std::vector<double>& b) {
  const auto cdf = [](const std::vector<double>& draws, double x) {
    return mean_of(draws, [x](double draw) { return draw <= x ? 1.0 : 0.0; });
  };
  double gap = 0;
  for (const auto* draws : {&a, &b}) {
    for (const double x : *draws) gap = std::max(gap, std::abs(cdf(a, x) - cdf(b, x)));
  }
  return gap;
}

// Standard normal, with a correlation of r with the first.
NamedDraws correlated(uint64_t seed, double r) {
  const std::vector<double> x = normals(seed);
  std::vector<double> y = normals(seed + 1);
  for (size_t k = 0; k < y.size(); ++k) y[k] = r * x[k] + std::sqrt(1 - r * r) * y[k];
  return {{"x", x}, {"y", y}, {"z", normals(seed + 2)}};
}

}  // namespace

TEST(bare_summaries_match_hand_calculations) {
  const Compared c(outside({"name,mean,sd\na,0.72,0.23\nb,0.42,0.31\nc,0.31,0.12\nd,1,1\n"}),
                   outside({"name,mean,sd,mcse\na,0.68,0.24,0.012\nb,0.30,0.27,0.018\n"
                            "c,0.30,0.13,0.006\n"}));
  const double expected[][2] = {{3.33, 0.120}, {6.67, 0.292}, {1.67, 0.0565}};
  for (int k = 0; k < 3; ++k) {
    CHECK_NEAR(c.rows[k].mean().in_mcse, expected[k][0], 0.005);
    CHECK_NEAR(c.rows[k].mean().scaled, expected[k][1], k < 2 ? 0.0005 : 0.00005);
  }
  CHECK(says(c.sentences[0], "cannot verify") && says(c.pairing.notes[0], "name: d."));
  CHECK(says(c.sentences[2], "most for b (") && says(c.sentences[2], "by 0.292"));
}

TEST(monte_carlo_errors_combine_and_may_be_absent) {
  CHECK_NEAR(difference({.mean = 1, .mcse_mean = 0.3}, {.mean = 0, .mcse_mean = 0.4}).in_mcse, 2,
             1e-12);
  CHECK(std::isnan(difference({.mean = 1, .sd = 1}, {.mean = 0, .sd = 1}).in_mcse));
  CHECK(std::isnan(difference({.mean = 1, .sd = 0}, {.mean = 1, .sd = 0}).scaled));
}

TEST(each_statistic_has_the_mcse_of_independent_normal_draws) {
  const Compared c(outside_chains({{"x", normals(1)}}), outside_chains({{"x", normals(2)}}));
  const std::vector<Difference>& found = c.rows[0].differences;
  const auto of_quantile = [](double p) {
    return std::sqrt(p * (1 - p) * 2 * M_PI) * std::exp(std::pow(normal_quantile(p), 2) / 2);
  };
  const std::vector<std::string> names = {"mean", "sd", "median", "q2.5", "P(>0)"};
  const double expected[] = {1, std::sqrt(0.5), of_quantile(0.5), of_quantile(0.025), 0.5};
  CHECK(found.size() == names.size());
  for (size_t k = 0; k < found.size(); ++k) {
    CHECK(found[k].statistic() == names[k] && std::abs(found[k].in_mcse) < 4);
    CHECK_NEAR(found[k].mcse / std::sqrt(2 / 4000.0) / expected[k], 1, 0.3);
  }
}

TEST(the_cdf_gap_matches_brute_force) {
  std::vector<double> counts = normals(3, 0.3);
  for (double& x : counts) x = std::round(x);
  const std::vector<double> base = normals(4);
  for (const auto& other : {normals(5), normals(6, 0.4, 2), normals(7, 50), counts, base}) {
    const Compared c(outside_chains({{"x", other}}), outside_chains({{"x", base}}));
    CHECK_NEAR(c.rows[0].gap.size, largest_gap(other, base), kCdfPrecision);
  }
}

TEST(the_cdf_gap_to_a_marginal_matches_its_closed_form) {
  std::vector<double> nodes, log_density;
  for (int k = -800; k <= 800; ++k) {
    nodes.push_back(k / 100.0);
    log_density.push_back(-nodes.back() * nodes.back() / 2);
  }
  Fit exact;
  exact.parameters = {{"x"}};
  exact.marginals = {{Marginal::Continuous{Support::real, GridDensity(nodes, log_density)}}};
  std::vector<double> shifted;
  for (int k = 0; k < 4000; ++k) shifted.push_back(1 + normal_quantile((k + 0.5) / 4000));
  const auto sampled = outside_chains({{"x", shifted}});
  const Quantity x("x", {{Stored::Kind::parameter, 0}});
  const CdfGap gap = cdf_gap(Estimate(*sampled, x), Estimate(exact, x));
  CHECK_NEAR(gap.size, 2 * normal_cdf(0.5) - 1, 2 * kCdfPrecision);
  CHECK_NEAR(gap.at, 0.5, 0.1);
}

TEST(equal_marginals_do_not_hide_another_dependence) {
  const Compared c(outside_chains(correlated(10, 0)), outside_chains(correlated(20, 0.8)));
  const Dependence::Pair& pair = c.dependence.largest().front();
  CHECK(pair.row == 0 && pair.column == 1 && says(c.sentences.back(), "between x and y"));
  CHECK_NEAR(pair.difference, -0.8, 0.06);
  // A normal sample's correlation has the standard error (1 - r^2) / sqrt(n).
  CHECK_NEAR(pair.mcse * std::sqrt(4000.0), std::hypot(1, 1 - 0.64), 0.15);
}

TEST(a_difference_of_correlations_persists) {
  const Compared c(outside_chains(correlated(10, 0)), outside_chains(correlated(20, 0.8)));
  const Compared again(outside_chains(correlated(30, 0)), outside_chains(correlated(40, 0.8)));
  const auto fates = persistence(c.rows, again.rows, c.dependence, again.dependence);
  CHECK(fates[0].name == "x and y" && fates[0].again.statistic() == "correlation");
  CHECK(fates[0].fate == Persistence::Fate::persists);
}

TEST(failed_chains_come_first_and_mark_their_rows) {
  std::vector<double> apart = normals(1);
  std::for_each_n(apart.begin(), 1000, [](double& x) { x += 2; });
  const Compared c(outside_chains({{"x", normals(2)}, {"y", normals(3)}}),
                   outside_chains({{"x", apart}, {"y", normals(4)}}));
  CHECK(says(c.sentences[0], "reference chains fail their diagnostics"));
  CHECK(c.rows[0].failure() == "R-hat" && c.rows[1].failure().empty());
  CHECK(judge({.scaled = 9}, c.rows, true).outcome == "inconclusive");
}

TEST(only_a_users_tolerance_judges) {
  const Compared c(outside({"name,mean,sd\na,0.72,0.23\n"}),
                   outside({"name,mean,sd\na,0.68,0.24"}));
  const auto outcome = [&](const char* text) {
    return judge(Tolerances::parse(text), c.rows, false).outcome;
  };
  CHECK(judge({}, c.rows, true).outcome == "none");
  CHECK(outcome("0.13") == "within" && outcome("0.12") == "exceeded");
  CHECK(outcome("scaled=1, sd=0.05") == "within" && outcome("scaled=1,sd=0.04") == "exceeded");
  CHECK(outcome("cdf=0.1") == "inconclusive");
  CHECK_ERROR(Tolerances::parse("-1"), "above 0");
  CHECK_ERROR(Tolerances::parse("mean=1"), "scaled", "\"mean\"");
}

TEST(a_rerun_sorts_differences_by_their_fate) {
  const auto rows = [](const std::vector<double>& values) {
    std::vector<ComparedRow> made(values.size());
    for (size_t k = 0; k < values.size(); ++k) {
      made[k].sides[0].name = std::to_string(k);
      made[k].differences = {difference({.mean = values[k]}, {.mean = 0, .mcse_mean = 1})};
    }
    return made;
  };
  std::string fates;
  const auto bare = outside({"name,mean,sd\na,1,1"});
  const Dependence none = Compared(bare, bare).dependence;
  for (const Persistence& each :
       persistence(rows({1, 4, 20, 1, -5}), rows({2, 1, 4, 5, -4}), none, none)) {
    fates += each.name + " " + each.fate_name() + " ";
  }
  CHECK(fates == "4 persists 3 emerges 2 shrinks 1 fades ");
}
