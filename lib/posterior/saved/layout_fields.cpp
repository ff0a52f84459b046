// The saved fields of a Layout.
#include "posterior/saved/contents.hpp"

namespace tenon::saved {

void transfer(Archive& archive, Support& support) {
  transfer_name(archive, support,
                {{Support::real, "real"},
                 {Support::positive, "positive"},
                 {Support::correlation, "correlation"},
                 {Support::indicator, "indicator"}});
}

static void transfer(Archive& archive, Parameter& parameter) {
  auto& [name, support, fixed, twin, first_sd, second_sd, prior] = parameter;
  archive("name", name)("support", support)("fixed", fixed)("twin", twin);
  archive("first_sd", first_sd)("second_sd", second_sd)("prior", prior);
}

static void transfer(Archive& archive, Kernel::Form& form) {
  using Form = Kernel::Form;
  transfer_name(archive, form,
                {{Form::none, "none"},
                 {Form::normal, "normal"},
                 {Form::student, "student"},
                 {Form::gamma, "gamma"},
                 {Form::inv_gamma, "inv_gamma"},
                 {Form::lognormal, "lognormal"}});
}

static void transfer(Archive& archive, Kernel& kernel) {
  auto& [form, a, b, c, squared] = kernel;
  archive("form", form)("a", a)("b", b)("c", c)("squared", squared);
}

static void transfer(Archive& archive, Step::Kind& kind) {
  using Kind = Step::Kind;
  transfer_name(archive, kind,
                {{Kind::linear, "linear"},
                 {Kind::positive, "positive"},
                 {Kind::logged, "logged"},
                 {Kind::above, "above"},
                 {Kind::below, "below"},
                 {Kind::between, "between"}});
}

static void transfer(Archive& archive, Step::Term& term) {
  auto& [value, weight] = term;
  archive("value", value)("weight", weight);
}

static void transfer(Archive& archive, Step& step) {
  auto& [kind, value, coordinate, offset, scale, limit, terms, prior, prior_shift, parameter] =
      step;
  archive("kind", kind)("value", value)("coordinate", coordinate)("offset", offset);
  archive("scale", scale)("limit", limit)("terms", terms)("prior", prior);
  archive("prior_shift", prior_shift)("parameter", parameter);
}

static void transfer(Archive& archive, CovarianceBlock::Sd& sd) {
  auto& [effect, coordinate, offset, prior, parameter] = sd;
  archive("effect", effect)("coordinate", coordinate)("offset", offset);
  archive("prior", prior)("parameter", parameter);
}

static void transfer(Archive& archive, CovarianceBlock& block) {
  auto& [sds, pair_offsets, first_pair_coordinate, first_pair_parameter, pair_powers, wishart_df,
         wishart_scale] = block;
  archive("sds", sds)("pair_offsets", pair_offsets)("pair_powers", pair_powers);
  archive("first_pair_coordinate", first_pair_coordinate);
  archive("first_pair_parameter", first_pair_parameter);
  archive("wishart_df", wishart_df)("wishart_scale", wishart_scale);
}

static void transfer(Archive& archive, Layout::Factor& factor) {
  auto& [levels, covariance, walk] = factor;
  archive("levels", levels)("covariance", covariance)("walk", walk);
}

static void transfer(Archive& archive, Layout::Constant& constant) {
  auto& [parameter, value] = constant;
  archive("parameter", parameter)("value", value);
}

static void transfer(Archive& archive, BasketPrior::Basket& basket) {
  auto& [exchangeable, own_mean, own_sd, effect_parameter, indicator_parameter, centred] = basket;
  archive("exchangeable", exchangeable)("own_mean", own_mean)("own_sd", own_sd)("centred", centred);
  archive("effect_parameter", effect_parameter)("indicator_parameter", indicator_parameter);
}

static void transfer(Archive& archive, BasketPrior::Term& term) {
  auto& [coefficient, weight] = term;
  archive("coefficient", coefficient)("weight", weight);
}

static void transfer(Archive& archive, BasketPrior& prior) {
  auto& [mean, baskets, centring] = prior;
  archive("mean", mean)("baskets", baskets)("centring", centring);
}

void transfer(Archive& archive, Layout& layout) {
  auto& [free_count, coefficient_count, steps, subject, factors, initial_steps, baskets,
         log_constant, parameters, fixed] = layout;
  archive("free_count", free_count)("coefficient_count", coefficient_count)("steps", steps);
  archive("subject", subject)("factors", factors)("initial_steps", initial_steps);
  archive("baskets", baskets)("log_constant", log_constant);
  archive("parameters", parameters)("fixed", fixed);
}

}  // namespace tenon::saved
