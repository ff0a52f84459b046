#include "spec/prior_spec.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/wording.hpp"
#include "spec/evaluate.hpp"

namespace tenon {
namespace {

enum class Range { any, positive, probability, open_probability };

struct Argument {
  std::string_view name;  // empty past the last
  Range range = Range::positive;
};

struct Form {
  PriorKind kind;
  std::string_view name;
  Argument arguments[3];
};

constexpr Form kForms[] = {
    {PriorKind::normal, "normal", {{"mean", Range::any}, {"sd"}}},
    {PriorKind::student, "student", {{"df"}, {"location", Range::any}, {"scale"}}},
    {PriorKind::half_normal, "half_normal", {{"sd"}}},
    {PriorKind::half_student, "half_student", {{"df"}, {"scale"}}},
    {PriorKind::exponential, "exponential", {{"rate"}}},
    {PriorKind::gamma, "gamma", {{"shape"}, {"rate"}}},
    {PriorKind::inv_gamma, "inv_gamma", {{"shape"}, {"scale"}}},
    {PriorKind::lognormal, "lognormal", {{"mean", Range::any}, {"sd"}}},
    {PriorKind::pc, "pc", {{"u"}, {"p", Range::open_probability}}},
    {PriorKind::lkj, "lkj", {{"eta"}}},
    {PriorKind::inv_wishart, "inv_wishart", {{"df"}, {"scale"}}},
    {PriorKind::bernoulli, "bernoulli", {{"p", Range::probability}}},
    {PriorKind::fixed, "fixed", {{"value", Range::any}}},
};

const Form& form_of(const Expr& expr) {
  std::vector<std::string> names;
  for (const Form& form : kForms) {
    if (expr.is_call(form.name)) return form;
    names.emplace_back(form.name);
  }
  if (expr.kind != Expr::Kind::call) {
    throw expr.error("a prior is a call, such as normal(0, 10) or fixed(1).");
  }
  throw expr.error(fmt::format("the prior {} is not known.{}", in_quotes(expr.name),
                               did_you_mean(expr.name, names)));
}

// What the value should be, if it is not.
std::string_view fault_of(double value, Range range) {
  if (range == Range::positive && value <= 0) return "positive";
  if (range == Range::probability && (value < 0 || value > 1)) return "from 0 to 1";
  if (range == Range::open_probability && (value <= 0 || value >= 1)) return "between 0 and 1";
  return {};
}

}  // namespace

std::string PriorSpec::to_string() const {
  const Form& form =
      *std::find_if(std::begin(kForms), std::end(kForms), [&](auto& f) { return f.kind == kind; });
  const bool has_vector = kind == PriorKind::inv_wishart && arguments.size() > 2;
  std::string text = fmt::format("{}(", form.name);
  for (size_t i = 0; i < arguments.size(); ++i) {
    text += fmt::format("{}{}{:.6g}", i > 0 ? ", " : "", has_vector && i == 1 ? "c(" : "",
                        arguments[i]);
  }
  return text + (has_vector ? "))" : ")");
}

PriorSpec parse_prior(std::string_view text, std::string key) {
  const Expr call = parse_expression(text, std::move(key));
  const Form& form = form_of(call);
  std::vector<std::string> names;
  for (const Argument& argument : form.arguments) {
    if (!argument.name.empty()) names.emplace_back(argument.name);
  }
  const auto given = match_arguments(call, names, static_cast<int>(names.size()));

  PriorSpec prior{form.kind, {}};
  for (size_t i = 0; i < names.size(); ++i) {
    const bool is_vector = form.kind == PriorKind::inv_wishart && i == 1;
    const std::vector<double> values =
        is_vector ? evaluate_constants(*given[i]) : std::vector{evaluate_constant(*given[i])};
    if (values.empty()) throw given[i]->error("c() needs at least one number.");
    for (const double value : values) {
      if (const auto fault = fault_of(value, form.arguments[i].range); !fault.empty()) {
        throw given[i]->error(
            fmt::format("the {} of {}() must be {}, not {}.", names[i], form.name, fault, value));
      }
      prior.arguments.push_back(value);
    }
  }
  return prior;
}

}  // namespace tenon
