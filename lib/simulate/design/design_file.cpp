#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "numeric/text_file.hpp"
#include "numeric/wording.hpp"
#include "simulate/design/trial_design.hpp"
#include "simulate/toml_numbers.hpp"
#include "spec/limits.hpp"

namespace tenon {
namespace {

using Value = const TomlValue&;
using Trigger = InterimLook::Trigger;

constexpr int kMaxAnalyses = 100;
constexpr int kMaxLooks = 1'000;

std::span<const TomlValue> tables_under(Value document, std::string_view key, size_t most) {
  const TomlValue* value = document.find(key);
  if (!value) return {};
  if (value->items().size() <= most) return value->items();
  throw Error(Status::limit, fmt::format("{}: the limit is {} of these.", key, most),
              {.key = value->path});
}

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& items) {
  std::vector<std::string> names;
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

template <class Named>
void add_named(std::vector<Named>& items, Named item, Value table) {
  if (std::ranges::count(items, item.name, &Named::name) > 0) {
    throw table.error(fmt::format("the name {} is used twice.", in_quotes(item.name)));
  }
  items.push_back(std::move(item));
}

bool names_basket(const QuantityText& quantity) {
  return quantity.text.find(kBasketSlot) != std::string::npos;
}

class DesignReader {
 public:
  DesignReader(Value document, TrialDesign& design) : document_(document), design_(design) {}

  void read() {
    if (const TomlValue* trials = document_.find("trials"))
      design_.trials = read_count(*trials, kMaxTrials);
    if (const TomlValue* seed = document_.find("seed")) design_.seed = read_seed(*seed);
    read_models();
    read_rules();
    read_estimates();
    for (Value table : tables_under(document_, "scenario", kMaxScenarios)) read_scenario(table);
    if (design_.scenarios.empty()) design_.scenarios.push_back({"as given", design_.study.truth});
    if (const TomlValue* table = document_.find("calibrate")) read_calibration(*table);
  }

 private:
  static uint64_t read_seed(Value value) {
    const double seed = value.number();
    if (seed < 0 || seed >= 0x1p53 || seed != std::floor(seed)) {
      throw value.error("expected a whole number from 0 to 2^53 - 1.");
    }
    return static_cast<uint64_t>(seed);
  }

  Spec read_model(Value value) {
    const std::string path = std::filesystem::path(design_.study.directory) / value.file_name();
    design_.model_files.push_back(path);
    try {
      return Spec::from_file(path);
    } catch (const Error& error) {
      if (error.status() == Status::file) throw;
      throw Error(error.status(), fmt::format("{}: {}", path, error.what()), error.place());
    }
  }

  void read_models() {
    const auto tables = tables_under(document_, "analysis", kMaxAnalyses);
    const bool borrows =
        !document_.find("model") && !tables.empty() && tables.front().find("model");
    Value model = (borrows ? tables.front() : document_).need("model");
    design_.model = read_model(model);
    for (Value table : tables) add_named(design_.analyses, read_analysis(table), table);
    if (tables.empty()) {
      design_.analyses.push_back({std::filesystem::path(model.text()).stem(), design_.model});
    }
  }

  TrialAnalysis read_analysis(Value table) {
    table.allow_only({"name", "model", "priors", "substitute", "threshold", "method", "tolerance",
                      "chains", "draws", "warmup"});
    TrialAnalysis analysis{table.need("name").text(),
                           table.find("model") ? read_model(table.need("model")) : design_.model};
    for (Value entry : table.entries()) {
      if (entry.name == "priors") replace_priors(entry, analysis.spec);
      if (entry.name == "threshold") analysis.threshold = read_number(entry);
      if (entry.name != "substitute") continue;
      for (Value pair : entry.entries()) analysis.substitutes.emplace_back(pair.name, pair.text());
    }
    analysis.options = read_options(table);
    return analysis;
  }

  static void replace_priors(Value table, Spec& spec) {
    std::vector<Keyed<PriorSpec>> own;
    for (Value entry : table.entries()) {
      const ParameterName prefix = ParameterName::split(entry.name);
      std::erase_if(spec.priors, [&](const auto& old) { return prefix.is_prefix_of(old.prefix); });
      own.push_back({entry.name, prefix, parse_prior(entry.text(), entry.path)});
    }
    spec.priors.insert(spec.priors.end(), own.begin(), own.end());
  }

  static FitOptions read_options(Value table) {
    FitOptions options;
    if (const TomlValue* method = table.find("method"))
      options.method = Method(method->choice({"inla", "mcmc"}));
    const auto setting = [&](std::string_view key, Method method) {
      const TomlValue* value = table.find(key);
      if (!value || options.method == method) return value;
      throw value->error(fmt::format("this is a setting of method = \"{}\".", method_name(method)));
    };
    if (const TomlValue* v = setting("tolerance", Method::inla))
      options.tolerance = read_positive(*v);
    if (const TomlValue* v = setting("chains", Method::mcmc)) options.chains = read_count(*v, 64);
    if (const TomlValue* v = setting("draws", Method::mcmc))
      options.draws = read_count(*v, 100'000);
    if (const TomlValue* v = setting("warmup", Method::mcmc))
      options.warmup = read_count(*v, 100'000);
    return options;
  }

  QuantityText read_quantity(Value value) const {
    QuantityText quantity{value.path, value.text()};
    if (names_basket(quantity) && design_.study.baskets.empty()) {
      throw value.error("{basket} stands for each of the study's [baskets], but it has none.");
    }
    return quantity;
  }

  // Without a quantity, an interim rule takes that of final success.
  DecisionRule read_rule(Value table, bool is_interim) {
    if (table.type != TomlValue::Type::table) {
      throw table.error(
          "expected a rule, as in { quantity = \"beta[y,arm=b] > 0\", above = 0.95 }.");
    }
    table.allow_only({"quantity", "above", "below"});
    const bool above = table.find("above") != nullptr;
    if (above == (table.find("below") != nullptr)) {
      throw table.error("give one threshold, as `above` or `below`.");
    }
    const bool inherits = is_interim && !table.find("quantity");
    DecisionRule rule{inherits ? design_.success.quantity : read_quantity(table.need("quantity")),
                      above, read_number(table.need(above ? "above" : "below"))};
    design_.per_basket = design_.per_basket || names_basket(rule.quantity);
    return rule;
  }

  int read_events(Value value) const {
    if (std::ranges::none_of(design_.model.outcomes, &OutcomeSpec::is_event)) {
      throw value.error("the model has no event outcome.");
    }
    return read_count(value, kMaxSimulatedRows);
  }

  double read_trigger(Value value, Trigger trigger) const {
    const Study& study = design_.study;
    if (trigger == Trigger::events) return read_events(value);
    if (trigger == Trigger::time) {
      if (read_positive(value) < study.end.value_or(HUGE_VAL)) return read_positive(value);
      throw value.error(fmt::format("this is not before the study's end, {}.", *study.end));
    }
    const bool each = trigger == Trigger::subjects_per_basket;
    if (each && study.baskets.empty()) throw value.error("the study has no [baskets].");
    const double most = each ? std::ranges::max(study.baskets.weights) : study.subjects;
    const int count = read_count(value, kMaxSimulatedRows);
    if (most == 0 || count <= most) return count;
    throw value.error(fmt::format("the study never has more than {}.", most));
  }

  InterimLook read_look(Value table) {
    const std::vector<std::string> triggers{"subjects", "subjects_per_basket", "events", "time"};
    std::vector<std::string> keys = triggers;
    keys.insert(keys.end(), {"wait", "futility", "success"});
    table.allow_only(keys);
    const auto is_given = [&](const std::string& key) { return table.find(key) != nullptr; };
    if (std::ranges::count_if(triggers, is_given) != 1) {
      throw table.error(fmt::format("say when the look comes, by one of {}.", list_of(triggers)));
    }
    const auto key = std::ranges::find_if(triggers, is_given);
    InterimLook look{Trigger(key - triggers.begin())};
    look.at = read_trigger(table.need(*key), look.trigger);
    for (const InterimLook& earlier : design_.looks) {
      if (earlier.trigger != look.trigger || earlier.at <= look.at) continue;
      throw table.need(*key).error(
          fmt::format("looks go in order, but this follows one at {}.", earlier.at));
    }
    if (const TomlValue* wait = table.find("wait")) look.wait = read_not_negative(*wait);
    if (const TomlValue* rule = table.find("futility")) look.futility = read_rule(*rule, true);
    if (const TomlValue* rule = table.find("success")) look.success = read_rule(*rule, true);
    if (!look.futility && !look.success)
      throw table.error("give a rule for futility, success or both.");
    return look;
  }

  void read_rules() {
    design_.success = read_rule(document_.need("success"), false);
    for (Value table : tables_under(document_, "look", kMaxLooks))
      design_.looks.push_back(read_look(table));
    if (const TomlValue* events = document_.find("end_at_events"))
      design_.final_events = read_events(*events);
  }

  void read_estimates() {
    if (const TomlValue* level = document_.find("level")) {
      design_.level = read_probability(*level);
    }
    if (const TomlValue* estimates = document_.find("estimates")) {
      for (Value item : estimates->items()) design_.estimates.push_back(read_quantity(item));
      return;
    }
    const QuantityText& rule = design_.success.quantity;
    for (std::string& name : parse_expression(rule.text, rule.key).variables()) {
      design_.estimates.push_back({rule.key, std::move(name)});
    }
  }

  std::vector<bool> read_nulls(Value value) const {
    if (value.type == TomlValue::Type::flag || !design_.per_basket) {
      return std::vector<bool>(design_.decisions(), value.flag());
    }
    const std::vector<std::string>& baskets = design_.study.baskets.levels;
    std::vector<bool> null(baskets.size());
    for (const std::string& label : value.labels()) {
      const auto found = std::ranges::find(baskets, label);
      if (found == baskets.end()) {
        throw value.error(fmt::format("there is no basket {}.{}", in_quotes(label),
                                      did_you_mean(label, baskets)));
      }
      null[found - baskets.begin()] = true;
    }
    return null;
  }

  void read_scenario(Value table) {
    table.allow_only({"name", "parameters", "from", "null", "vary"});
    TrialScenario scenario{table.need("name").text(), design_.study.truth};
    read_truth(table, scenario.truth);
    if (const TomlValue* null = table.find("null")) scenario.null = read_nulls(*null);
    const TomlValue* vary = table.find("vary");
    if (!vary) return add_named(design_.scenarios, std::move(scenario), table);

    if (vary->entries().size() != 1 || vary->entries().front().items().size() < 2) {
      throw vary->error(
          "expected one key and its values, as in { \"beta[y,arm=b]\" = [0, 0.5, 1] }.");
    }
    Value entry = vary->entries().front();
    if (design_.scenarios.size() + entry.items().size() > kMaxScenarios) {
      throw Error(Status::limit,
                  fmt::format("{}: the limit is {} scenarios.", entry.path, kMaxScenarios));
    }
    for (Value item : entry.items()) {
      TrialScenario point = scenario;
      point.curve = scenario.name;
      point.varied = entry.name;
      point.value = read_number(item);
      point.name = fmt::format("{} at {}", scenario.name, item.spelling);
      point.truth.replace({{entry.name, ParameterName::split(entry.name), {point.value}}});
      add_named(design_.scenarios, std::move(point), table);
    }
  }

  void read_calibration(Value table) {
    table.allow_only({"type_one_error", "scenario", "control"});
    CalibrationGoal& goal = design_.calibration.emplace();
    goal.type_one_error = read_probability(table.need("type_one_error"));
    if (const TomlValue* control = table.find("control")) {
      goal.per_basket = control->choice({"family-wise", "per basket"}) == 1;
    }
    for (Value item : table.need("scenario").items()) {
      goal.scenarios.push_back(item.choice(names_of(design_.scenarios)));
    }
    if (goal.scenarios.empty()) throw table.need("scenario").error("name at least one scenario.");
  }

  Value document_;
  TrialDesign& design_;
};

}  // namespace

TrialDesign TrialDesign::from_text(std::string text, std::string directory) {
  const TomlValue document = TomlValue::parse(text, "design file");
  TrialDesign design{std::move(text)};
  design.study = read_study(document, {"model", "trials", "seed", "scenario", "analysis", "success",
                                       "look", "end_at_events", "estimates", "level", "calibrate"});
  design.study.directory = std::move(directory);
  if (!design.study.has_new_subjects()) {
    throw key_error(
        "subjects",
        "a design needs its size: give `subjects`, [arms], [baskets] or a covariate_table.");
  }
  DesignReader(document, design).read();
  return design;
}

TrialDesign TrialDesign::from_file(const std::string& path) {
  return from_text(read_file(path, kMaxModelFileBytes), std::filesystem::path(path).parent_path());
}

}  // namespace tenon
