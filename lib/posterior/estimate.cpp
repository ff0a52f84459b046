#include "posterior/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tenon {
namespace {

// Probabilities that went through a column's name, such as q2.5, are equal only to rounding.
constexpr double kSameProbability = 1e-9;

bool is_constant(std::span<const double> values) {
  return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end();
}

bool are_whole(std::span<const double> values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return x == std::trunc(x); });
}

double inla_error(const Fit& fit, const Quantity& quantity) {
  if (!quantity.is_plain() || fit.integration.error.empty()) return kUndefined;
  const Stored stored = quantity.inputs().front();
  return stored.kind == Stored::Kind::parameter ? fit.integration.error[stored.index] : kUndefined;
}

}  // namespace

Estimate::Estimate(const Fit& fit, const Quantity& quantity) : fit_(fit), quantity_(quantity) {
  if (!fit.has_draws() && quantity.is_plain()) {
    given_ = &fit.elsewhere.summaries[quantity.inputs().front().index];
    return;
  }
  const bool has_chains = is_sampled(fit) && !quantity.is_fixed(fit);
  if (!has_chains || quantity.is_indicator(fit)) distribution_ = quantity.distribution(fit);
  if (!has_chains) return;
  draws_ = quantity.draws(fit);
  chains_.emplace(draws_, fit.draws().values.chains());
}

Summary Estimate::summary(std::span<const double> probabilities) const {
  Summary row{.name = quantity_.name()};
  for (const double p : probabilities) row.quantiles.push_back(quantile(p));
  if (given_ != nullptr) {
    row.mean = given_->mean;
    row.sd = given_->sd;
    row.mcse_mean = given_->mcse_mean;
    row.ess_bulk = given_->ess_bulk;
    row.ess_tail = given_->ess_tail;
    row.rhat = given_->rhat;
    return row;
  }
  row.mean = distribution_ ? distribution_->mean() : chains_->mean();
  row.sd = distribution_ ? distribution_->sd() : chains_->sd();
  if (!is_sampled(fit_)) {
    row.mode = distribution_->mode();
    row.inla_error = inla_error(fit_, quantity_);
  }
  if (!chains_) return row;
  row.mcse_mean = chains_->mcse_mean();
  row.ess_bulk = chains_->ess_bulk();
  row.ess_tail = chains_->ess_tail();
  row.rhat = chains_->rhat();
  row.stuck = is_stuck(row);
  return row;
}

// An indicator's probability, an expression such as x > 0, or a count may rightly stand still.
bool Estimate::is_stuck(const Summary& summary) const {
  if (!quantity_.is_plain() || distribution_ || !std::isfinite(summary.mean)) return false;
  if (std::isnan(summary.ess_bulk)) return true;
  const size_t length = fit_.draws().values.length();
  size_t still = 0;
  for (size_t start = 0; start < draws_.size(); start += length) {
    if (is_constant(std::span(draws_).subspan(start, length))) still += length;
  }
  return still == draws_.size() || (still > 0 && !are_whole(draws_));
}

double Estimate::quantile(double probability) const {
  if (distribution_) return distribution_->quantile(probability);
  if (chains_) return chains_->quantile(probability);
  for (const auto& [p, value] : given_->quantiles) {
    if (std::abs(p - probability) < kSameProbability) return value;
  }
  return kUndefined;
}

double Estimate::cdf(double x) const {
  if (distribution_) return distribution_->cdf(x);
  return chains_ ? chains_->cdf(x) : kUndefined;
}

bool Estimate::is_continuous() const { return cdf(quantile(0)) == 0; }

bool Estimate::is_binary() const {
  const double lowest = cdf(quantile(0));
  return lowest > 0 && cdf(std::nextafter(quantile(1), -INFINITY)) <= lowest;
}

double Estimate::mcse_sd() const {
  return chains_ && !distribution_ ? chains_->mcse_sd() : kUndefined;
}

double Estimate::mcse_quantile(double probability) const {
  return chains_ && !distribution_ ? chains_->mcse_quantile(probability) : kUndefined;
}

double Estimate::mcse_probability(double threshold) const {
  if (!chains_) return kUndefined;
  if (!distribution_) return chains_->mcse_probability(threshold);
  return threshold >= 0 && threshold < 1 ? chains_->mcse_mean() : kUndefined;
}

}  // namespace tenon
