#include "model/fingerprint.hpp"

#include <bit>
#include <cmath>
#include <string_view>
#include <type_traits>

#include "model/event/event_structure.hpp"
#include "numeric/golden_ratio.hpp"

namespace tenon {
namespace {

class Hash {
 public:
  template <class... Values>
  Hash& operator()(const Values&... values) {
    (add(values), ...);
    return *this;
  }
  uint64_t value() const { return state_; }

 private:
  template <class Value>
  void add(const Value& value) {
    if constexpr (std::is_floating_point_v<Value>) {
      // Zeros of either sign are one value, as are all NaNs.
      mix(std::isnan(value) ? ~uint64_t{0} : std::bit_cast<uint64_t>(value + 0.0));
    } else if constexpr (std::is_same_v<Value, char>) {
      mix(static_cast<unsigned char>(value));
    } else if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      mix(static_cast<uint64_t>(value));
    } else if constexpr (std::is_same_v<Value, Kernel>) {
      (*this)(value.form, value.a, value.b, value.c, value.squared);
    } else {
      mix(value.size());
      for (const auto& element : value) add(element);
    }
  }

  void mix(uint64_t word) {
    word *= 0xff51afd7ed558ccd;
    state_ = (std::rotl(state_, 27) ^ word ^ (word >> 32)) * kGoldenRatioBits + 1;
  }

  uint64_t state_ = 0x243f6a8885a308d3;
};

// Of the columns in any order.
uint64_t hash_frame(const Frame& frame) {
  uint64_t sum = 0;
  for (const Column& column : frame.columns) {
    Hash hash;
    hash(column.name, column.numbers);
    if (column.numbers.empty()) {
      std::vector<uint64_t> labels;
      for (const std::string& label : column.labels) labels.push_back(Hash()(label).value());
      for (const int32_t code : column.codes) hash(code < 0 ? 0 : labels[code]);
    }
    sum += hash.value();
  }
  return sum;
}

void add_coding(const Coding& coding, Hash& hash) {
  for (const CodedVariable& v : coding.state().variables)
    hash(v.kind, v.expression, v.levels, v.degree, v.intercept, v.knots, v.alpha, v.norm2);
  for (const CodedColumn& column : coding.columns()) hash(column.name);
  hash(coding.state().offsets);
}

void add_limit(const CensorLimit& limit, Hash& hash) {
  hash(limit.index());
  if (const double* number = std::get_if<double>(&limit)) hash(*number);
  if (const std::string* column = std::get_if<std::string>(&limit)) hash(*column);
}

uint64_t hash_likelihood(const Structure& structure) {
  Hash hash;
  hash(structure.spec.subject, structure.spec.time);
  for (size_t o = 0; o < structure.outcomes.size(); ++o) {
    const OutcomeSpec& spec = structure.spec.outcomes[o];
    const OutcomeStructure& outcome = structure.outcomes[o];
    const ResponseModel& response = outcome.response;
    hash(spec.family, spec.response.kind, spec.repeated, spec.formula().strata,
         spec.formula().exnex, response.link, response.zeros, response.zero_link, response.marginal,
         response.categories, response.lowest_category, outcome.response_levels);
    for (const Expr& argument : spec.response.arguments) hash(argument.to_string());
    add_limit(spec.censor_below, hash);
    add_limit(spec.censor_above, hash);
    if (const auto& event = outcome.event)
      hash(event->baseline.cuts, event->baseline.last_time, event->strata);
    for (const Predictor& predictor : outcome.predictors) {
      hash(predictor.name);
      add_coding(*predictor.fixed, hash);
      for (const RandomPart& part : predictor.random) add_coding(part.coding, hash(part.grouping));
    }
  }
  for (const Grouping& grouping : structure.groupings) {
    hash(grouping.name);
    for (const Grouping::Effect& effect : grouping.effects) hash(effect.block);
  }
  return hash.value();
}

void add_covariance(const CovarianceLayout& covariance, Hash& hash) {
  for (const CovarianceBlock& block : covariance) {
    for (const CovarianceBlock::Sd& sd : block.sds) hash(sd.prior);
    hash(block.pair_powers, block.wishart_df, block.wishart_scale);
  }
}

uint64_t hash_priors(const Layout& layout) {
  std::vector<const Step*> step_of(layout.steps.size());
  for (const Step& step : layout.steps) step_of[step.value] = &step;
  Hash hash;
  for (const Step& step : layout.steps) {
    if (step.parameter < 0) continue;
    hash(step.kind, step.prior);
    // The order of a random walk, or the means at which a default prior sits.
    if (step.coordinate >= layout.free_count) hash(step.terms.size());
    if (step.prior_shift >= 0)
      for (const Step::Term& term : step_of[step.prior_shift]->terms) hash(term.value, term.weight);
  }
  add_covariance(layout.subject, hash);
  for (const Layout::Factor& factor : layout.factors) add_covariance(factor.covariance, hash);
  for (const Layout::Constant& fixed : layout.fixed) hash(fixed.parameter, fixed.value);
  if (!layout.baskets) return hash.value();
  for (const BasketPrior::Basket& basket : layout.baskets->baskets) {
    hash(basket.exchangeable, basket.own_mean, basket.own_sd);
    if (basket.centred)
      for (const BasketPrior::Term& term : layout.baskets->centring) hash(term.weight);
  }
  return hash.value();
}

}  // namespace

uint64_t hash_data(const Dataset& dataset) {
  Hash hash;
  hash(dataset.subjects);
  for (const OutcomeData& outcome : dataset.outcomes) {
    hash(hash_frame(outcome.frame), outcome.subject, outcome.censored);
    if (outcome.history) hash(hash_frame(outcome.history->frame), outcome.history->from);
  }
  return hash.value();
}

Fingerprints take_fingerprints(const Structure& structure, uint64_t data_hash) {
  return {data_hash, hash_likelihood(structure), hash_priors(structure.layout)};
}

}  // namespace tenon
