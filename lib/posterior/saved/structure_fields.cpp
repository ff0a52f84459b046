// The saved fields of a Structure, but for its Layout.
#include <algorithm>

#include "model/design/basis.hpp"
#include "model/event/event_structure.hpp"
#include "posterior/saved/contents.hpp"
#include "spec/limits.hpp"

namespace tenon::saved {
namespace {

// A Coding is compiled as it is read, so it is checked here.
bool is_sound(const CodedVariable& variable) {
  using Kind = CodedVariable::Kind;
  const std::vector<double>& knots = variable.knots;
  const int degree = variable.degree;
  if (variable.kind == Kind::b_spline || variable.kind == Kind::natural_spline) {
    const bool cubic_if_natural = variable.kind == Kind::b_spline || degree == 3;
    return degree >= 1 && degree <= kMaxSplineDegree && cubic_if_natural && knots.size() >= 2 &&
           knots.size() <= kMaxBasisSize + 2 && std::is_sorted(knots.begin(), knots.end()) &&
           knots.front() < knots.back();
  }
  if (!knots.empty()) return false;
  if (variable.kind != Kind::polynomial && variable.kind != Kind::powers) return degree == 0;
  const bool has_recurrence =
      std::ssize(variable.alpha) == degree && std::ssize(variable.norm2) - 2 == degree;
  return degree >= 1 && degree <= kMaxPolynomialDegree &&
         (variable.kind == Kind::powers || has_recurrence);
}

bool is_sound(const CodedColumn& column, const std::vector<CodedVariable>& variables) {
  using Kind = CodedVariable::Kind;
  size_t associations = 0;
  for (const CodedColumn::Part& part : column.parts) {
    if (part.variable < 0 || part.variable >= std::ssize(variables)) return false;
    const CodedVariable& variable = variables[part.variable];
    const int64_t width = variable.kind == Kind::factor ? std::ssize(variable.levels)
                          : is_basis(variable)          ? basis_size(variable)
                                                        : 1;
    if (part.index < 0 || part.index >= width) return false;
    associations += variable.kind == Kind::association ? 1 : 0;
  }
  return associations == column.associations.size();
}

}  // namespace

template <>
Coding blank() {
  return Coding(CodingState{});
}

template <>
RandomPart blank() {
  return {blank<Coding>(), 0, 0};
}

static void transfer(Archive& archive, Association::Kind& kind) {
  using Kind = Association::Kind;
  transfer_name(archive, kind,
                {{Kind::value, "value"},
                 {Kind::slope, "slope"},
                 {Kind::area, "area"},
                 {Kind::mean, "mean"},
                 {Kind::deviation, "deviation"},
                 {Kind::effects, "effects"}});
}

static void transfer(Archive& archive, Association& association) {
  auto& [kind, outcome, lag, name] = association;
  archive("kind", kind)("outcome", outcome)("lag", lag)("name", name);
}

static void transfer(Archive& archive, CodedVariable::Kind& kind) {
  using Kind = CodedVariable::Kind;
  transfer_name(archive, kind,
                {{Kind::number, "number"},
                 {Kind::factor, "factor"},
                 {Kind::polynomial, "polynomial"},
                 {Kind::powers, "powers"},
                 {Kind::b_spline, "b_spline"},
                 {Kind::natural_spline, "natural_spline"},
                 {Kind::association, "association"}});
}

static void transfer(Archive& archive, CodedVariable& variable) {
  auto& [kind, name, expression, levels, degree, intercept, knots, alpha, norm2] = variable;
  archive("kind", kind)("name", name)("expression", expression)("levels", levels);
  archive("degree", degree)("intercept", intercept)("knots", knots);
  archive("alpha", alpha)("norm2", norm2);
  archive.require(is_sound(variable), "has an impossible basis");
}

static void transfer(Archive& archive, CodedColumn::Part& part) {
  auto& [variable, index, name] = part;
  archive("variable", variable)("index", index)("name", name);
}

static void transfer(Archive& archive, CodedColumn& column) {
  auto& [name, parts, associations] = column;
  archive("name", name)("parts", parts)("associations", associations);
}

static void transfer(Archive& archive, Coding& coding) {
  CodingState state = coding.state();
  auto& [time, variables, columns, offsets] = state;
  archive("time", time)("variables", variables)("columns", columns)("offsets", offsets);
  for (const CodedColumn& column : columns) {
    archive.require(is_sound(column, variables), "has a column that its variables do not give");
  }
  if (archive.reading()) coding = Coding(std::move(state));
}

static void transfer(Archive& archive, RandomPart& part) {
  auto& [coding, grouping, first_effect] = part;
  archive("coding", coding)("grouping", grouping)("first_effect", first_effect);
}

static void transfer(Archive& archive, Predictor& predictor) {
  auto& [name, random, fixed, coefficients, intercept, location, scale] = predictor;
  archive("name", name)("random", random)("fixed", fixed)("coefficients", coefficients);
  archive("intercept", intercept)("location", location)("scale", scale);
}

static void transfer(Archive& archive, Link& link) {
  transfer_name(archive, link,
                {{Link::identity, "identity"},
                 {Link::log, "log"},
                 {Link::logit, "logit"},
                 {Link::probit, "probit"},
                 {Link::cloglog, "cloglog"}});
}

static void transfer(Archive& archive, Zeros& zeros) {
  transfer_name(archive, zeros,
                {{Zeros::none, "none"}, {Zeros::inflated, "inflated"}, {Zeros::hurdle, "hurdle"}});
}

static void transfer(Archive& archive, ResponseModel& model) {
  auto& [family, link, zeros, zero_link, marginal, sigma_predictor, censored, categories,
         lowest_category, parameters] = model;
  archive("family", family)("link", link)("zeros", zeros)("zero_link", zero_link);
  archive("marginal", marginal)("sigma_predictor", sigma_predictor)("censored", censored);
  archive("categories", categories)("lowest_category", lowest_category)("parameters", parameters);
}

static void transfer(Archive& archive, Baseline& baseline) {
  auto& [family, cuts, last_time, strata, log_hazard, own, log_own] = baseline;
  archive("family", family)("cuts", cuts)("last_time", last_time)("strata", strata);
  archive("log_hazard", log_hazard)("own", own)("log_own", log_own);
}

static void transfer(Archive& archive, Reading& reading) {
  auto& [kind, outcome, lag, predictor, part, column] = reading;
  archive("kind", kind)("outcome", outcome)("lag", lag);
  archive("predictor", predictor)("part", part)("column", column);
}

static void transfer(Archive& archive, AssociationTerm& term) {
  auto& [alpha, column, readings] = term;
  archive("alpha", alpha)("column", column)("readings", readings);
}

static void transfer(Archive& archive, EventPattern& pattern) {
  transfer_name(archive, pattern,
                {{EventPattern::single, "single"},
                 {EventPattern::recurrent, "recurrent"},
                 {EventPattern::transition, "transition"}});
}

static void transfer(Archive& archive, std::shared_ptr<const EventStructure>& shared) {
  if (!archive.present(shared != nullptr)) return;
  EventStructure event = shared ? *shared : EventStructure{};
  auto& [baseline, strata, stratum_contrasts, associations, pattern] = event;
  archive("baseline", baseline)("strata", strata)("stratum_contrasts", stratum_contrasts);
  archive("associations", associations)("pattern", pattern);
  shared = std::make_shared<const EventStructure>(std::move(event));
}

static void transfer(Archive& archive, OutcomeStructure& outcome) {
  auto& [predictors, response, response_levels, last_time, event] = outcome;
  archive("predictors", predictors)("response", response)("response_levels", response_levels);
  archive("last_time", last_time)("event", event);
}

static void transfer(Archive& archive, Grouping::Effect& effect) {
  auto& [predictor, column, block, position] = effect;
  archive("predictor", predictor)("column", column)("block", block)("position", position);
}

static void transfer(Archive& archive, Grouping& grouping) {
  auto& [name, columns, effects, of_subjects, levels, offset] = grouping;
  archive("name", name)("columns", columns)("effects", effects)("of_subjects", of_subjects);
  archive("levels", levels)("offset", offset);
}

static void transfer(Archive& archive, Subjects& subjects) {
  transfer_name(archive, subjects,
                {{Subjects::key, "key"},
                 {Subjects::grouping, "grouping"},
                 {Subjects::baskets, "baskets"},
                 {Subjects::rows, "rows"}});
}

static void transfer(Archive& archive, PriorUsed& used) {
  auto& [parameter, prior, is_default] = used;
  archive("parameter", parameter)("prior", prior)("is_default", is_default);
}

// The model file's text, and its responses with scale() frozen. Where it lay is not saved.
static void transfer(Archive& archive, Spec& spec) {
  archive("text", spec.text);
  if (archive.reading()) spec = Spec::from_text(std::move(spec.text));
  std::vector<Expr*> arguments;
  std::vector<std::string> frozen;
  for (OutcomeSpec& outcome : spec.outcomes) {
    for (Expr& argument : outcome.response.arguments) {
      arguments.push_back(&argument);
      if (!archive.reading()) frozen.push_back(argument.to_string());
    }
  }
  archive("responses", frozen);
  archive.require(frozen.size() == arguments.size(), "has other responses than its text");
  for (size_t k = 0; k < frozen.size(); ++k) {
    if (frozen[k] == arguments[k]->to_string()) continue;
    Expr expr = parse_expression(frozen[k], "response");
    archive.require(expr.variables() == arguments[k]->variables(),
                    "has a response of other columns");
    *arguments[k] = std::move(expr);
  }
}

// The other two fingerprints follow from the rest, by whatever hash the reader uses.
void transfer(Archive& archive, Structure& structure) {
  auto& [spec, outcomes, groupings, subjects, layout, priors, fingerprints] = structure;
  archive("model_file", spec)("outcomes", outcomes)("groupings", groupings)("subjects", subjects);
  archive("layout", layout)("priors", priors)("data_fingerprint", fingerprints.data);
}

}  // namespace tenon::saved
