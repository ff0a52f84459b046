// y successes in a number of trials, each with the probability whose link is eta.
#include <algorithm>
#include <cmath>

#include "family/family_rows.hpp"
#include "family/incomplete.hpp"
#include "family/probability.hpp"
#include "numeric/random.hpp"

namespace tenon {
namespace {

void add_density(FamilyRows& rows) {
  if (std::ranges::count(rows.trials, 1.0) == std::ssize(rows.trials)) {
    const Expression sign = rows.data([](double y, double) { return 2 * y - 1; });
    add_term(log_probability(rows.link, rows.eta, sign));
    return;
  }
  const Expression successes = rows.response();
  const Expression failures = rows.failures();
  const Expression reference = rows.data(saturated_binomial_kernel);
  add_term(log_binomial_kernel(rows.link, rows.eta, successes, failures, reference));
  rows.add_free_term(saturated_binomial);
}

// Y >= k when the k-th smallest of the trials' uniforms, a Beta(k, trials - k + 1), is below p.
Expression log_tail(FamilyRows& rows, Censoring side) {
  const Expression log_p = log_success(rows.link, rows.eta);
  const Expression logit_p = log_p - log_failure(rows.link, rows.eta);
  const Expression log_a = rows.log_first_above(side);
  const Expression log_b = rows.data(
      [side](double y, double trials) { return std::log(trials - first_above(y, side) + 1); });
  return log_beta_tail(log_a, log_b, logit_p, opposite(side));
}

Expression log_zero(FamilyRows& rows) {
  const Expression trials = constant(rows.sheet(), rows.trials);
  return trials * log_failure(rows.link, rows.eta);
}

double draw(const DrawInputs& row, Random& random) { return random.binomial(row.trials, row.mean); }

}  // namespace

extern constexpr Family kBinomial{
    .name = "binomial",
    .domain = Domain::successes,
    .links = kProbabilityLinks,
    .rough_scale = link_of_mean,
    .add_density = add_density,
    .log_tail = log_tail,
    .log_zero = log_zero,
    .mean = [](FamilyRows& rows) { return probability(rows.link, rows.eta); },
    .draw = draw,
};

}  // namespace tenon
