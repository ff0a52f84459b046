#include "posterior/catalogue.hpp"

#include <utility>

#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "spec/evaluate.hpp"
#include "spec/parameter_name.hpp"

namespace tenon {
namespace {

Stored stored_parameter(int index) { return {Stored::Kind::parameter, index}; }

Quantity twin_of(const Parameter& parameter, int index) {
  const Stored self = stored_parameter(index);
  if (parameter.first_sd < 0) return {parameter.twin, {self, self}};
  return {parameter.twin,
          {self, stored_parameter(parameter.first_sd), stored_parameter(parameter.second_sd)}};
}

Quantity effect_of(int free_count, RandomEffect effect) {
  const auto index = static_cast<int>(effect.index);
  const Stored stored = effect.shared ? Stored{Stored::Kind::point, free_count + index}
                                      : Stored{Stored::Kind::subject_effect, index};
  return {std::move(effect.name), {stored}};
}

// Depth first, so that an error points at the first use of a name.
void collect_variables(const Expr& expr, std::vector<const Expr*>& variables) {
  for (const Expr& argument : expr.arguments) collect_variables(argument, variables);
  if (!expr.is_variable()) return;
  for (const Expr* seen : variables) {
    if (seen->name == expr.name) return;
  }
  variables.push_back(&expr);
}

}  // namespace

Catalogue::Catalogue(const Fit& fit)
    : Catalogue(fit.parameters, fit.structure.get(), fit.model.get()) {}

Catalogue::Catalogue(const Model& model)
    : Catalogue(model.parameter_map().parameters(), model.structure().get(), &model) {}

Catalogue::Catalogue(const std::vector<Parameter>& parameters, const Structure* structure,
                     const Model* model) {
  for (int k = 0; k < std::ssize(parameters); ++k) {
    parameters_.emplace_back(parameters[k].name, std::vector{stored_parameter(k)});
    if (!parameters[k].twin.empty()) twins_.push_back(twin_of(parameters[k], k));
  }
  if (structure == nullptr) return;
  effects_.emplace(*structure, model != nullptr ? &model->data() : nullptr);
  free_count_ = structure->layout.free_count;
  // These are resolved apart: chains of quantities that use one another could grow exponentially.
  std::vector<Quantity> named;
  for (const QuantitySpec& spec : structure->spec.quantities) {
    named.push_back(resolve(spec.name, spec.expr));
  }
  named_ = std::move(named);
}

std::vector<Quantity> Catalogue::reported(std::span<const std::string> expressions) const {
  std::vector<Quantity> quantities = parameters_;
  quantities.insert(quantities.end(), named_.begin(), named_.end());
  for (const std::string& text : expressions) quantities.push_back(parse(text));
  return quantities;
}

std::vector<Quantity> Catalogue::effects() const {
  std::vector<Quantity> quantities;
  const int64_t count = effects_ ? effects_->count() : 0;
  for (int64_t k = 0; k < count; ++k) {
    quantities.push_back(effect_of(free_count_, effects_->at(k)));
  }
  return quantities;
}

Quantity Catalogue::parse(const std::string& text) const {
  for (const Quantity* entry : entries()) {
    if (entry->name() == text) return *entry;
  }
  return resolve(text, parse_expression(text, "quantity"));
}

Quantity Catalogue::resolve(std::string name, Expr expr) const {
  check_expression(expr);
  const Expr& bare = expr.without_parentheses();
  if (bare.is_variable()) return operand(bare).renamed(std::move(name));

  std::vector<const Expr*> variables;
  collect_variables(expr, variables);
  std::vector<Quantity> operands;
  operands.reserve(variables.size());
  for (const Expr* variable : variables) {
    operands.push_back(operand(*variable).renamed(variable->name));
  }
  return {std::move(name), std::move(expr), std::move(operands)};
}

// The exact spelling comes first, since two levels may differ only in what a looser match ignores.
Quantity Catalogue::operand(const Expr& variable) const {
  const std::vector<const Quantity*> all = entries();
  for (const Quantity* entry : all) {
    if (entry->name() == variable.name) return *entry;
  }
  const ParameterName wanted = ParameterName::split(variable.name);
  std::vector<std::string> names;
  for (const Quantity* entry : all) {
    if (ParameterName::split(entry->name()) == wanted) return *entry;
    names.push_back(entry->name());
  }
  if (effects_) {
    if (auto effect = effects_->find(variable.name)) {
      return effect_of(free_count_, std::move(*effect));
    }
    if (wanted.components.front() == "b" && effects_->count() > 0) {
      names = {effects_->at(0).name};
    }
  }
  throw variable.error("the model has no parameter " + in_quotes(variable.name) + "." +
                       did_you_mean(variable.name, names));
}

std::vector<const Quantity*> Catalogue::entries() const {
  std::vector<const Quantity*> all;
  for (const auto* list : {&parameters_, &twins_, &named_}) {
    for (const Quantity& quantity : *list) all.push_back(&quantity);
  }
  return all;
}

}  // namespace tenon
