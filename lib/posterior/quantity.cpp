#include "posterior/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/error.hpp"
#include "numeric/random.hpp"
#include "numeric/wording.hpp"
#include "posterior/sample_statistics.hpp"
#include "spec/evaluate.hpp"

namespace tenon {
namespace {

// Far from the streams of chains.
constexpr uint64_t kIndicatorStreams = uint64_t{1} << 62;

void add_distinct(std::vector<Stored>& inputs, const std::vector<Stored>& more) {
  for (const Stored input : more) {
    if (std::find(inputs.begin(), inputs.end(), input) == inputs.end()) inputs.push_back(input);
  }
}

const Parameter* parameter_of(const Fit& fit, Stored stored) {
  return stored.kind == Stored::Kind::parameter ? &fit.parameters[stored.index] : nullptr;
}

bool fixed(const Fit& fit, Stored stored) {
  const Parameter* parameter = parameter_of(fit, stored);
  return parameter != nullptr && parameter->fixed;
}

bool indicator(const Fit& fit, Stored stored) {
  const Parameter* parameter = parameter_of(fit, stored);
  return parameter != nullptr && parameter->support == Support::indicator;
}

std::vector<double> copy_of(std::span<const double> values) {
  return {values.begin(), values.end()};
}

// Expressions need an indicator's 0 or 1, and every expression gets the same ones.
std::vector<double> realised_draws(const Fit& fit, Stored stored) {
  std::vector<double> values = copy_of(stored_draws(fit, stored));
  if (!indicator(fit, stored)) return values;
  Random random(fit.options.seed, kIndicatorStreams + stored.index);
  for (double& value : values) value = random.uniform() < value ? 1 : 0;
  return values;
}

double fixed_value(const Marginal& marginal) {
  if (const auto* point = std::get_if<Marginal::Point>(&marginal.form)) return point->value;
  return std::get<Marginal::Indicator>(marginal.form).probability;
}

std::unique_ptr<Distribution> finite_two_point(double first, double second, double probability) {
  if (!std::isfinite(first) || !std::isfinite(second)) return nullptr;
  return two_point_distribution(first, second, probability);
}

}  // namespace

std::span<const double> stored_draws(const Fit& fit, Stored stored) {
  const JointDraws& joint = fit.draws();
  const Draws* draws = &joint.values;
  if (stored.kind == Stored::Kind::point) draws = &joint.points;
  if (stored.kind == Stored::Kind::subject_effect) draws = &joint.effects;
  if (stored.index >= draws->variables()) {
    throw Error(Status::invalid_argument,
                "this fit did not keep the subjects' random effects; fit again with the option "
                "keep_effects set to true");
  }
  return draws->of(stored.index);
}

Quantity::Quantity(std::string name, std::vector<Stored> factors)
    : name_(std::move(name)), factors_(std::move(factors)) {
  add_distinct(inputs_, factors_);
}

Quantity::Quantity(std::string name, Expr expr, std::vector<Quantity> operands)
    : name_(std::move(name)), expr_(std::move(expr)), operands_(std::move(operands)) {
  for (const Quantity& operand : operands_) add_distinct(inputs_, operand.inputs_);
}

Quantity Quantity::renamed(std::string name) const {
  Quantity copy = *this;
  copy.name_ = std::move(name);
  return copy;
}

bool Quantity::is_fixed(const Fit& fit) const {
  return std::all_of(inputs_.begin(), inputs_.end(), [&](Stored s) { return fixed(fit, s); });
}

bool Quantity::is_indicator(const Fit& fit) const {
  return is_plain() && indicator(fit, factors_.front());
}

std::vector<double> Quantity::evaluate(size_t count, const Values& values) const {
  if (!expr_) {
    std::vector<double> product = values(factors_.front());
    for (size_t k = 1; k < factors_.size(); ++k) {
      const std::vector<double> factor = values(factors_[k]);
      for (size_t i = 0; i < count; ++i) product[i] *= factor[i];
    }
    return product;
  }
  std::vector<std::vector<double>> columns;
  columns.reserve(operands_.size());
  for (const Quantity& operand : operands_) columns.push_back(operand.evaluate(count, values));
  return tenon::evaluate(*expr_, count, [&](const Expr& variable) {
    size_t k = 0;
    while (operands_[k].name_ != variable.name) ++k;
    return Operand{columns[k]};
  });
}

std::vector<double> Quantity::draws(const Fit& fit) const {
  if (is_plain()) return copy_of(stored_draws(fit, factors_.front()));
  std::vector<double> values =
      evaluate(fit.draws().values.count(), [&](Stored s) { return realised_draws(fit, s); });
  const auto undefined =
      std::count_if(values.begin(), values.end(), [](double x) { return !std::isfinite(x); });
  if (undefined == 0) return values;
  throw Error(Status::invalid_model,
              fmt::format("the quantity {} is not finite in {} of {} draws; look for a logarithm "
                          "or root of a negative number, or a division by zero",
                          in_quotes(name_), undefined, values.size()));
}

std::unique_ptr<Distribution> Quantity::transformed_marginal(const Fit& fit) const {
  std::vector<Stored> free = inputs_;
  std::erase_if(free, [&](Stored s) { return fixed(fit, s); });
  if (free.size() > 1 || (!free.empty() && parameter_of(fit, free[0]) == nullptr)) return nullptr;

  // The quantity as a function of its free parameter.
  ScalarFunction g = [](double x) { return x; };
  if (!is_plain() || free.empty()) {
    g = [self = *this, &fit](double x) {
      return self.evaluate(1, [&](Stored s) {
        return std::vector{fixed(fit, s) ? fixed_value(fit.marginals[s.index]) : x};
      })[0];
    };
  }
  if (free.empty()) return finite_two_point(g(0), g(0), 0);

  const auto& form = fit.marginals[free[0].index].form;
  if (const auto* point = std::get_if<Marginal::Point>(&form)) {
    return finite_two_point(g(point->value), g(point->value), 0);
  }
  if (const auto* binary = std::get_if<Marginal::Indicator>(&form)) {
    return finite_two_point(g(0), g(1), binary->probability);
  }
  const auto& marginal = std::get<Marginal::Continuous>(form);
  const auto of_z = [g, support = marginal.support](double z) {
    return g(from_normal_scale(support, z));
  };
  return is_plain() ? monotone_distribution(marginal.normal_scale, of_z)
                    : exact_distribution(marginal.normal_scale, of_z);
}

Support Quantity::support(const Fit& fit, std::span<const double> draws) const {
  if (is_plain()) {
    const Parameter* parameter = parameter_of(fit, factors_.front());
    return parameter != nullptr ? parameter->support : Support::real;
  }
  return *std::min_element(draws.begin(), draws.end()) > 0 ? Support::positive : Support::real;
}

std::unique_ptr<Distribution> Quantity::distribution(const Fit& fit) const {
  if (!fit.marginals.empty()) {
    if (auto exact = transformed_marginal(fit)) return exact;
  }
  std::vector<double> values = draws(fit);
  if (is_indicator(fit)) return two_point_distribution(0, 1, mean_of(values));
  const Support scale = support(fit, values);
  return sample_distribution(std::move(values), scale);
}

}  // namespace tenon
