#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "numeric/text_file.hpp"
#include "numeric/wording.hpp"
#include "simulate/study.hpp"
#include "simulate/toml_numbers.hpp"
#include "spec/limits.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

using Value = const TomlValue&;
using Type = TomlValue::Type;

constexpr int kMaxVisits = 10'000;

double total(const WeightedLevels& factor) {
  return std::accumulate(factor.weights.begin(), factor.weights.end(), 0.0);
}

// A table of weights by level, or a list of levels that have equal weights.
template <class Read>
WeightedLevels read_levels(Value value, Read read_weight) {
  WeightedLevels factor{value.name};
  if (value.type == Type::table) {
    for (Value entry : value.entries()) {
      factor.levels.push_back(entry.name);
      factor.weights.push_back(read_weight(entry));
    }
  } else {
    factor.levels = value.labels();
    factor.weights.assign(factor.levels.size(), 1.0);
  }
  if (factor.empty()) throw value.error("expected at least one level.");
  std::vector<std::string> sorted = factor.levels;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw value.error(in_quotes(*twice) + " is listed twice.");
  }
  return factor;
}

WeightedLevels read_groups(Value table) {
  if (table.entries().size() != 1 || table.entries().front().type != Type::table) {
    throw table.error(
        "expected one column with a size for each level, as in group = { a = 50, b = 50 }.");
  }
  return read_levels(table.entries().front(),
                     [](Value size) { return read_count(size, kMaxSimulatedRows); });
}

// Baskets have sizes. Arms have sizes too, unless baskets or `subjects` leave them only ratios.
void read_sizes(Value document, Study& study) {
  if (const TomlValue* baskets = document.find("baskets")) study.baskets = read_groups(*baskets);
  if (const TomlValue* arms = document.find("arms")) study.arms = read_groups(*arms);
  double size = total(study.baskets.empty() ? study.arms : study.baskets);
  if (const TomlValue* subjects = document.find("subjects")) {
    const int given = read_count(*subjects, kMaxSimulatedRows);
    if (!study.baskets.empty() && given != size) {
      throw subjects->error(fmt::format("the baskets hold {} in all. Remove this key.", size));
    }
    size = given;
  }
  if (size > kMaxSimulatedRows) {
    throw Error(Status::limit, fmt::format("The study has {} subjects, and the limit is {}.", size,
                                           kMaxSimulatedRows));
  }
  study.subjects = static_cast<int>(size);
}

RandomFormula read_formula(Value value) {
  const std::string text = value.type == Type::number ? number_label(value.number()) : value.text();
  return RandomFormula(parse_expression(text, value.path));
}

StudyCovariate read_covariate(Value value) {
  if (value.type != Type::table && value.type != Type::array) {
    return {{value.name}, read_formula(value)};
  }
  return {read_levels(value, read_positive)};
}

std::vector<double> read_times(Value list) {
  std::vector<double> times;
  for (Value item : list.items()) {
    const double time = read_number(item);
    if (!times.empty() && time <= times.back()) {
      throw list.error(fmt::format("times must increase, but {} follows {}.", time, times.back()));
    }
    times.push_back(time);
  }
  if (times.empty()) throw list.error("expected at least one time.");
  return times;
}

std::vector<double> regular_times(Value table, const Study& study) {
  Value every = table.need("every");
  const double step = read_positive(every);
  const double from = table.find("from") ? read_number(table.need("from")) : 0;
  const std::optional<double> longest = study.follow_up ? study.follow_up : study.end;
  const double until =
      longest && !table.find("until") ? *longest : read_number(table.need("until"));
  const double count = std::floor((until - from) / step + 1e-9) + 1;
  if (count < 1 || count > kMaxVisits) {
    throw every.error(fmt::format("from {} to {} this gives {} visits; the range is 1 to {}.", from,
                                  until, std::max(count, 0.0), kMaxVisits));
  }
  std::vector<double> times;
  // Rounded, so that the third step of 0.1 is 0.3.
  for (int k = 0; k < count; ++k)
    times.push_back(*parse_number(fmt::format("{:.14g}", from + k * step)));
  return times;
}

VisitSchedule read_visits(Value value, const Study& study) {
  if (value.type != Type::table) return {read_times(value)};
  value.allow_only({"times", "every", "from", "until", "jitter", "missed"});
  const TomlValue* times = value.find("times");
  if (times && (value.find("every") || value.find("from") || value.find("until"))) {
    throw times->error("give either times, or every with from and until.");
  }
  VisitSchedule visits{times ? read_times(*times) : regular_times(value, study)};
  if (const TomlValue* missed = value.find("missed")) visits.missed = read_share(*missed);
  if (const TomlValue* jitter = value.find("jitter")) {
    visits.jitter = read_not_negative(*jitter);
    for (size_t k = 0; k < visits.times.size(); ++k) {
      const double time = visits.times[k];
      const bool crosses_zero = time != 0 && std::abs(time) < visits.jitter;
      if (crosses_zero || (k > 0 && time - visits.times[k - 1] < 2 * visits.jitter)) {
        throw jitter->error(fmt::format(
            "the visit at {} could change places with another, or with enrolment. Use less.",
            time));
      }
    }
  }
  return visits;
}

Accrual read_accrual(Value value, const WeightedLevels& baskets) {
  if (value.type != Type::table || value.entries().size() != 1) {
    throw value.error("expected { rate = subjects per unit of time } or { duration = time }.");
  }
  value.allow_only({"rate", "duration"});
  Value entry = value.entries().front();
  if (entry.name == "duration") return {.duration = read_positive(entry)};
  if (entry.type != Type::table) return {{read_positive(entry)}};
  if (baskets.empty()) throw entry.error("a rate for each basket needs [baskets].");
  entry.allow_only(baskets.levels);
  Accrual accrual;
  for (const std::string& level : baskets.levels) {
    accrual.rates.push_back(read_positive(entry.need(level)));
  }
  return accrual;
}

RandomFormula read_dropout(Value value) {
  if (value.type == Type::text) return read_formula(value);
  if (value.type != Type::table) {
    throw value.error(
        "expected { share = 0.1, by = 12 }, or a time's distribution such as "
        "\"exponential(0.01)\".");
  }
  value.allow_only({"share", "by"});
  const double rate =
      std::abs(std::log1p(-read_share(value.need("share")))) / read_positive(value.need("by"));
  return RandomFormula(parse_expression(fmt::format("exponential({})", rate), value.path));
}

struct StudyKey {
  const char* name;
  void (*read)(Study&, Value);
};

// Those that describe new subjects. Each may rely on the ones before it.
constexpr StudyKey kCohortKeys[] = {
    {"covariate_table", [](Study& s, Value v) { s.covariate_table = v.file_name(); }},
    {"covariates",
     [](Study& s, Value v) {
       for (Value entry : v.entries()) s.covariates.push_back(read_covariate(entry));
     }},
    {"follow_up", [](Study& s, Value v) { s.follow_up = read_positive(v); }},
    {"end", [](Study& s, Value v) { s.end = read_positive(v); }},
    {"visits", [](Study& s, Value v) { s.visits = read_visits(v, s); }},
    {"accrual", [](Study& s, Value v) { s.accrual = read_accrual(v, s.baskets); }},
    {"dropout", [](Study& s, Value v) { s.dropout = read_dropout(v); }},
    {"subject", [](Study& s, Value v) { s.subject_column = v.text(); }},
    {"recurrent", [](Study& s, Value v) { s.recurrent = v.labels(); }},
    {"spells", [](Study& s, Value v) { s.spells = read_count(v, kMaxVisits); }},
    {"binomial_trials",
     [](Study& s, Value v) { s.binomial_trials = read_count(v, 1'000'000'000); }},
    {"learn_from_data", [](Study& s, Value v) { s.learn_from_data = v.flag(); }},
};

void refuse_doubled_columns(const Study& study) {
  if (!study.arms.empty() && study.arms.column == study.baskets.column) {
    throw key_error("arms", "it names the same column as [baskets].");
  }
  for (const StudyCovariate& covariate : study.covariates) {
    const std::string& name = covariate.factor.column;
    if (name == study.arms.column || name == study.baskets.column) {
      throw key_error("covariates." + name, "[arms] or [baskets] gives this column already.");
    }
  }
}

}  // namespace

void TruthSpec::replace(const std::vector<Keyed<std::vector<double>>>& newer) {
  for (const auto& entry : newer) {
    std::erase_if(values, [&](const auto& old) { return entry.prefix.is_prefix_of(old.prefix); });
  }
  values.insert(values.end(), newer.begin(), newer.end());
}

void read_truth(const TomlValue& table, TruthSpec& truth) {
  if (const TomlValue* from = table.find("from")) {
    truth.source = TruthSource(from->choice({"values", "prior", "fit"}));
  }
  const TomlValue* parameters = table.find("parameters");
  if (!parameters) return;
  truth.key = parameters->path;
  std::vector<Keyed<std::vector<double>>> values;
  for (Value entry : parameters->entries()) {
    if (entry.type == Type::table) {
      throw entry.error("expected a number or a list. A key with dots or brackets goes in quotes.");
    }
    const ParameterName prefix = ParameterName::split(entry.name);
    const auto is_same = [&](const auto& other) { return other.prefix == prefix; };
    if (std::ranges::any_of(values, is_same)) throw entry.error("this key is given twice.");
    values.push_back({entry.name, prefix, {}});
    for (Value item : entry.items()) values.back().value.push_back(read_number(item));
  }
  truth.replace(values);
}

Study read_study(const TomlValue& document, std::vector<std::string> keys) {
  keys.insert(keys.end(), {"from", "parameters", "subjects", "arms", "baskets"});
  for (const StudyKey& key : kCohortKeys) keys.emplace_back(key.name);
  document.allow_only(keys);
  Study study;
  read_truth(document, study.truth);
  read_sizes(document, study);
  for (const StudyKey& key : kCohortKeys) {
    const TomlValue* value = document.find(key.name);
    if (!value) continue;
    key.read(study, *value);
    if (study.has_new_subjects()) continue;
    throw value->error(
        "this describes new subjects, so the study needs their number: give `subjects`, [arms], "
        "[baskets] or a covariate_table.");
  }
  refuse_doubled_columns(study);
  return study;
}

Study Study::from_text(const std::string& text, std::string directory) {
  Study study = read_study(TomlValue::parse(text, "study file"), {});
  study.directory = std::move(directory);
  return study;
}

Study Study::from_file(const std::string& path) {
  return from_text(read_file(path, kMaxModelFileBytes), std::filesystem::path(path).parent_path());
}

}  // namespace tenon
