#include <algorithm>

#include "compare/assignments.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/chain_warnings.hpp"
#include "support/outside.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

bool holds(const Fit& fit, int variable, const std::vector<double>& expected) {
  return std::ranges::equal(fit.draws().values.of(variable), expected);
}

std::vector<Summary> rows_of(const Fit& fit) {
  return summarise(fit, Catalogue(fit).reported({}), std::vector{0.025, 0.5});
}

const std::string kStanHeader =
    "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,b.1.2,tau\n";

std::string stan_file(const std::string& last_tau) {
  return "# model = it's \"odd\n# method = sample (Default)\n#     save_warmup = 1\n"
         "#         max_depth = 3\n" +
         kStanHeader +
         "-9,0.1,2,1,1,1,20,99,99\n# Adaptation terminated\n# 1, 2\n"
         "-1,0.9,0.5,2,3,0,4,1.5,1e-2\n-2,0.7,0.5,3,7,1,6,2.5," +
         last_tau + "\n# \n#  Elapsed Time: 0.1 seconds\n\n";
}

}  // namespace

TEST(cmdstan_files_lose_comments_warmup_and_sampler_columns) {
  const auto fit = outside({stan_file("3"), stan_file("4")});
  CHECK(fit->parameters.size() == 2 && fit->parameters[0].name == "b[1,2]");
  CHECK(fit->options.chains == 2 && fit->options.draws == 2 && fit->options.max_depth == 3);
  CHECK(holds(*fit, 1, {0.01, 3, 0.01, 4}));
  CHECK(divergences(fit->chains[1]) == 1 && fit->chains[1].step_size == 0.5);
  CHECK(fit->chains[0].energy == std::vector<double>{4, 6});
  CHECK(says(fit->notes[0], "2 rows of warm-up"));
  CHECK(says(chain_warnings(*fit, rows_of(*fit)).back(), "2 of 4 transitions reached"));
}

TEST(warmup_without_adaptation_is_counted_from_the_settings) {
  const std::string settings = "# num_warmup = 3\n# thin = 2\n# save_warmup = ";
  CHECK(holds(*outside({settings + "true\nx\n1\n2\n3\n4"}), 0, {3, 4}));
  CHECK(holds(*outside({settings + "0 (Default)\nx\n1\n2\n3\n4"}), 0, {1, 2, 3, 4}));
}

TEST(rows_are_put_in_order_of_chain_and_draw) {
  const auto fit =
      outside({"\xEF\xBB\xBF\"\",.chain,draw,\"beta[y,x]\"\r\n"
               "1,2,2,4\r\n2,1,2,2\r\n3,2,1,3\r\n4,1,1,1\r\n"});
  CHECK(fit->parameters.size() == 1 && fit->parameters[0].name == "beta[y,x]");
  CHECK(fit->options.chains == 2 && holds(*fit, 0, {1, 2, 3, 4}) && fit->chains.empty());
  CHECK(holds(*outside({"a\tb\n1\t2\n", "b;a\n4;3\n"}), 1, {2, 4}));
}

TEST(names_are_mapped) {
  const auto fit =
      outside({stan_file("3")}, {"# a map\nb.1.2 = beta[y,drug=a#1]  # the drug\n", "tau=tau[os]"});
  CHECK(fit->parameters[0].name == "beta[y,drug=a#1]" && fit->parameters[1].name == "tau[os]");
  CHECK_ERROR(outside({stan_file("3")}, {"taus = x"}), "no parameter", "Did you mean \"tau\"");
  CHECK_ERROR(outside({stan_file("3")}, {"b[1,2] = tau"}), "two parameters");
  CHECK_ERROR(outside({stan_file("3")}, {"tau = a; tau = b"}), "twice");
  CHECK_ERROR(outside({stan_file("3")}, {"tau"}), "THEIRS = OURS");
}

TEST(assignments_split_only_outside_brackets) {
  const auto pairs = read_assignments("\"sd[id,a=b]\" = \"gamma(1, 2)\", mu=normal(0,1);", "");
  CHECK(pairs.size() == 2 && pairs[0].left == "sd[id,a=b]" && pairs[0].right == "gamma(1, 2)");
}

TEST(one_stuck_chain_warns_and_a_constant_does_not) {
  std::vector<double> stuck = normals(1);
  std::fill_n(stuck.begin(), 1000, 0.1);
  const std::vector<double> constant(4000, 2);
  const auto fit = outside_chains({{"a", normals(2)}, {"b", stuck}, {"c", constant}});
  const std::vector<Summary> rows = rows_of(*fit);
  CHECK(!rows[0].stuck && rows[1].stuck && !rows[2].stuck && rows[2].sd == 0);
  CHECK(says(chain_warnings(*fit, rows)[0], "stuck") && says(fit->notes[0], "fixed"));
  CHECK(rows_of(*outside_chains({{"c", constant}}))[0].stuck);
}

TEST(draws_that_are_not_finite_warn) {
  const auto fit = outside({"a,b\n1,nan\n2,inf\n3,1\n4,-nan\n"});
  CHECK(says(fit->warnings[0], "of b") && rows_of(*fit)[0].mean == 2.5);
}

TEST(bare_summaries_are_read_under_other_programs_headings) {
  const auto fit =
      outside({"name,Mean,MCSE,StdDev,2.5%,median,R_hat,note\n"
               "lp__,-3,1,1,-5,-3,1,\n\"b[1,2]\",0.68,0.012,0.24,0.2,0.7,1.2,ok\n"});
  const std::vector<Summary> rows = rows_of(*fit);
  CHECK(!fit->has_draws() && rows.size() == 1 && rows[0].mcse_mean == 0.012);
  CHECK(rows[0].quantiles == std::vector{0.2, 0.7} && failed_diagnostic(rows[0]) == "R-hat");
  CHECK_ERROR(fit->draws(), "only summaries");
  CHECK(outside({"\"\",mean,sd\n1,0.5,1\n2,0.6,2\n"})->has_draws());
}

TEST(bad_files_are_refused_with_their_place) {
  CHECK_ERROR(outside({""}), "file1", "no rows");
  CHECK_ERROR(outside({"a,b\n1,2\n3\n"}), "line 3", "cut short");
  CHECK_ERROR(outside({"# c\na,b\n1,x\n"}), "line 3", "\"b\"", "\"x\" is not a number");
  CHECK_ERROR(outside({"a\n1\n2\n", "a\n1\n"}), "file2", "equally long");
  CHECK_ERROR(outside({"a\n1\n", "b\n1\n"}), "file2", "\"a\"");
  CHECK_ERROR(outside({"a,a\n1,2\n"}), "two columns");
  CHECK_ERROR(outside({"draw,a\n1,2\n1,3\n"}), "twice");
  CHECK_ERROR(outside({"chain,a\nNA,2\n"}), "missing");
  CHECK_ERROR(outside({"chain,draw\n1,1\n"}), "no column");
  CHECK_ERROR(outside({"a\n\"1\n"}), "never closed");
  CHECK_ERROR(outside({"# method = variational\na\n1\n"}), "not of Markov chains");
  CHECK_ERROR(outside({"name,mean\na,1\n"}), "\"sd\"");
  CHECK_ERROR(outside({"name,mean,sd\na,1,-1\n"}), "negative");
  CHECK_ERROR(outside({"name,mean,sd\na,1,1\n", "a\n1\n"}), "pooled");
}
