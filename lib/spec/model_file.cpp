#include "spec/model_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "spec/evaluate.hpp"
#include "spec/limits.hpp"
#include "spec/toml_value.hpp"

namespace tenon {
namespace {

using Role = PredictorSpec::Role;
using Value = const TomlValue&;

template <class Target>
struct Key {
  std::string_view name;
  void (*read)(Target&, Value);
};

bool is_top_level_key(std::string_view name);

void refuse_misplaced(Value entry) {
  if (!is_top_level_key(entry.name)) return;
  throw entry.error("this key belongs at the top of the file, before the first [heading].");
}

template <class Target, size_t N>
void read_keys(Target& target, Value table, const Key<Target> (&keys)[N]) {
  for (Value entry : table.entries()) {
    const auto key = std::find_if(keys, keys + N, [&](auto& k) { return k.name == entry.name; });
    if (key != keys + N) {
      key->read(target, entry);
      continue;
    }
    refuse_misplaced(entry);
    std::vector<std::string> names;
    for (const Key<Target>& known : keys) names.emplace_back(known.name);
    throw entry.error("this key is not known." + did_you_mean(entry.name, names));
  }
}

void read_formula(OutcomeSpec& outcome, Value value) {
  const Expr expr = parse_expression(value.text(), value.path);
  if (!expr.is_call("~") || expr.arguments.size() != 2) {
    throw expr.error("expected a response, then ~, then terms, as in y ~ time.");
  }
  outcome.response = read_response(expr.arguments[0]);
  outcome.predictors.insert(outcome.predictors.begin(),
                            {Role::main, outcome.name, expand_formula(expr.arguments[1])});
}

void add_predictor(OutcomeSpec& outcome, Value value, Role role, std::string_view suffix) {
  const Expr expr = parse_expression(value.text(), value.path);
  if (!expr.is_call("~") || expr.arguments.size() != 1) {
    throw expr.error("expected ~ and then terms, with no response, as in \"~ 1\".");
  }
  outcome.predictors.push_back(
      {role, fmt::format("{}.{}", outcome.name, suffix), expand_formula(expr.arguments[0])});
}

void read_cuts(OutcomeSpec& outcome, Value value) {
  if (value.type != TomlValue::Type::array) throw value.error("expected a list, as in [2, 4, 6].");
  if (value.items().size() > kMaxCuts) {
    throw Error(Status::limit, fmt::format("{}: the limit is {} cuts.", value.path, kMaxCuts),
                {.key = value.path});
  }
  std::vector<double>& cuts = outcome.cuts.emplace();
  for (Value item : value.items()) {
    const double previous = cuts.empty() ? 0 : cuts.back();
    if (item.number() <= previous) {
      throw value.error(fmt::format(
          "cuts must be sorted, increasing and above 0, where time starts; but {} follows {}.",
          item.spelling, previous));
    }
    cuts.push_back(item.number());
  }
}

CensorLimit read_limit(Value value) {
  if (value.type == TomlValue::Type::text) return value.text();
  return value.number();
}

constexpr Key<OutcomeSpec> kOutcomeKeys[] = {
    {"name", [](OutcomeSpec& o, Value v) { o.name = v.text(); }},
    {"data", [](OutcomeSpec& o, Value v) { o.data = v.file_name(); }},
    {"family", [](OutcomeSpec& o, Value v) { o.family = v.text(); }},
    {"formula", read_formula},
    {"link", [](OutcomeSpec& o, Value v) { o.link = v.text(); }},
    {"zero_link", [](OutcomeSpec& o, Value v) { o.zero_link = v.text(); }},
    {"zero_inflation",
     [](OutcomeSpec& o, Value v) { add_predictor(o, v, Role::zero_inflation, "zero"); }},
    {"hurdle", [](OutcomeSpec& o, Value v) { add_predictor(o, v, Role::hurdle, "zero"); }},
    {"cure", [](OutcomeSpec& o, Value v) { add_predictor(o, v, Role::cure, "cure"); }},
    {"sigma", [](OutcomeSpec& o, Value v) { add_predictor(o, v, Role::sigma, "sigma"); }},
    {"marginal", [](OutcomeSpec& o, Value v) { o.marginal = v.flag(); }},
    {"repeated", [](OutcomeSpec& o, Value v) { o.repeated = v.flag(); }},
    {"cuts", read_cuts},
    {"smooth",
     [](OutcomeSpec& o, Value v) {
       o.smooth = Smooth(v.choice({"none", "rw1", "rw2"}));
     }},
    {"censor_below", [](OutcomeSpec& o, Value v) { o.censor_below = read_limit(v); }},
    {"censor_above", [](OutcomeSpec& o, Value v) { o.censor_above = read_limit(v); }},
};

void read_outcomes(Spec& spec, Value value) {
  if (value.items().size() > kMaxOutcomes) {
    throw Error(Status::limit, fmt::format("The limit is {} outcomes.", kMaxOutcomes),
                {.key = value.path});
  }
  for (Value table : value.items()) {
    // Predictors are named after the outcome, wherever its name stands.
    const TomlValue* name = table.find("name");
    OutcomeSpec outcome{.name = name ? name->text() : ""};
    read_keys(outcome, table, kOutcomeKeys);
    for (const char* key : {"name", "data", "formula", "family"}) {
      if (!table.find(key)) throw table.error(fmt::format("the key \"{}\" is needed.", key));
    }
    for (const OutcomeSpec& earlier : spec.outcomes) {
      if (same_text(earlier.data, outcome.data)) outcome.data = earlier.data;
    }
    spec.outcomes.push_back(std::move(outcome));
  }
}

template <class Read>
auto read_keyed(Value table, Read read) {
  std::vector<Keyed<decltype(read(table))>> entries;
  std::set<std::vector<std::string>> seen;
  for (Value entry : table.entries()) {
    refuse_misplaced(entry);
    const ParameterName prefix = ParameterName::split(entry.name);
    if (!seen.insert(prefix.components).second) throw entry.error("this key is given twice.");
    entries.push_back({entry.name, prefix, read(entry)});
  }
  return entries;
}

PriorSpec read_prior(Value value) {
  if (value.type == TomlValue::Type::number) {
    throw value.error(fmt::format("to hold it at a value, write \"fixed({})\".", value.spelling));
  }
  return parse_prior(value.text(), value.path);
}

double read_initial(Value value) {
  if (value.type != TomlValue::Type::text) return value.number();
  return evaluate_constant(parse_expression(value.text(), value.path));
}

void read_quantities(Spec& spec, Value table) {
  for (Value entry : table.entries()) {
    spec.quantities.push_back({entry.name, parse_expression(entry.text(), entry.path)});
    check_expression(spec.quantities.back().expr);
  }
}

std::vector<std::string> distinct_labels(Value value) {
  std::set<std::string> seen;
  for (const std::string& label : value.labels()) {
    if (!seen.insert(label).second) throw value.error(in_quotes(label) + " is listed twice.");
  }
  return value.labels();
}

void read_levels(Spec& spec, Value table) {
  for (Value entry : table.entries()) {
    if (entry.items().empty()) throw entry.error("expected at least one level.");
    spec.levels[entry.name] = distinct_labels(entry);
  }
}

void read_default_priors(Spec& spec, Value value) {
  spec.default_priors = DefaultPriors(value.choice({"tenon", "inlajoint", "exnexsurv"}));
}

constexpr Key<Spec> kTopLevelKeys[] = {
    {"subject", [](Spec& s, Value v) { s.subject = v.text(); }},
    {"time", [](Spec& s, Value v) { s.time = v.text(); }},
    {"outcome", read_outcomes},
    {"correlate", [](Spec& s, Value v) { s.correlate = v.flag(); }},
    {"competing", [](Spec& s, Value v) { s.competing = distinct_labels(v); }},
    {"default_priors", read_default_priors},
    {"priors", [](Spec& s, Value v) { s.priors = read_keyed(v, read_prior); }},
    {"initial", [](Spec& s, Value v) { s.initial = read_keyed(v, read_initial); }},
    {"quantities", read_quantities},
    {"missing",
     [](Spec& s, Value v) {
       s.drop_missing = v.choice({"error", "drop"}) == 1;
     }},
    {"na", [](Spec& s, Value v) { s.na = v.labels(); }},
    {"baseline", [](Spec& s, Value v) { s.baseline = distinct_labels(v); }},
    {"encoding", [](Spec& s, Value v) { s.encoding = v.text(); }},
    {"levels", read_levels},
};

bool is_top_level_key(std::string_view name) {
  return std::any_of(std::begin(kTopLevelKeys), std::end(kTopLevelKeys),
                     [&](const Key<Spec>& key) { return key.name == name; });
}

}  // namespace

Spec read_model_file(std::string_view text) {
  Spec spec;
  read_keys(spec, TomlValue::parse(text), kTopLevelKeys);
  if (spec.outcomes.empty()) throw key_error("outcome", "a model needs at least one [[outcome]].");
  return spec;
}

}  // namespace tenon
