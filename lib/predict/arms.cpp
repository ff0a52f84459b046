#include "predict/arms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/data/needs.hpp"
#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "predict/request.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

constexpr size_t kMostValuesAsLevels = 10;
constexpr size_t kMaxArms = 1000;
constexpr const char* kNewCluster = "(new)";

// The columns that a profile may set.
struct Covariates {
  std::vector<std::string> all;
  std::vector<std::string> clusters;  // those of them that only name groups

  explicit Covariates(const Spec& spec) {
    std::set<std::string> names, in_terms;
    for (const OutcomeNeeds& needs : find_needs(spec)) {
      for (const ColumnNeed& need : needs.columns) {
        const bool labelled_time =
            need.name == spec.time && need.complete && !needs.has_time && !need.response;
        if ((!need.covariate && !labelled_time) || need.name == spec.subject) continue;
        names.insert(need.name);
        if (need.use.alone || need.use.number || need.use.levels) in_terms.insert(need.name);
      }
    }
    all.assign(names.begin(), names.end());
    std::ranges::set_difference(names, in_terms, std::back_inserter(clusters));
  }

  void require(const std::string& column) const {
    require_setting(std::ranges::count(all, column) > 0,
                    fmt::format("{} is not a covariate of the model.{}", in_quotes(column),
                                did_you_mean(column, all)));
  }
};

// Of a fitted column with few of them, such as a treatment coded 0 and 1.
std::vector<std::string> few_values(const Model& model, const std::string& name) {
  std::set<double> values;
  for (const OutcomeData& data : model.data().dataset.outcomes) {
    const Column* column = data.frame.find(name);
    if (column && column->numbers.empty()) return column->labels;
    if (column) values.insert(column->numbers.begin(), column->numbers.end());
  }
  std::vector<std::string> labels;
  if (values.size() > kMostValuesAsLevels) return labels;
  for (const double value : values) labels.push_back(number_label(value));
  return labels;
}

std::vector<std::string> levels_of(const Fit& fit, const PredictionSettings& settings,
                                   const std::string& by) {
  require_setting(!by.empty() || settings.levels.empty(),
                  "`levels` needs `by`, to name their column.");
  if (by.empty()) return {"all"};
  std::vector<std::string> levels = settings.levels;
  if (levels.empty()) levels = fitted_levels(*fit.structure, by);
  if (levels.empty() && fit.model) levels = few_values(*fit.model, by);
  require_setting(
      !levels.empty(),
      fmt::format("{} is not a factor. Give the values to compare as `levels`.", in_quotes(by)));
  require_setting(std::set(levels.begin(), levels.end()).size() == levels.size(),
                  fmt::format("a level of {} is given twice.", in_quotes(by)));
  if (levels.size() > kMaxArms) {
    throw Error(Status::limit,
                fmt::format("{} has {} levels, and the limit is {}. Choose some with `levels`.",
                            in_quotes(by), levels.size(), kMaxArms));
  }
  return levels;
}

// One subject with no rows but for its label.
NewDataRequest profile_request(const Spec& spec) {
  const char* const label[] = {"profile"};
  NewDataRequest request;
  request.tables.emplace_back("the profile")
      .add_text(spec.subject.empty() ? " " : spec.subject, label);
  request.sources.assign(spec.outcomes.size(), {0, false});
  return request;
}

}  // namespace

NewDataRequest Arms::request(size_t arm) const {
  NewDataRequest own = common;
  if (!by.empty()) own.constants.emplace_back(by, levels[arm]);
  return own;
}

Arms choose_arms(const Fit& fit, const PredictionSettings& settings) {
  const Spec& spec = fit.structure->spec;
  const Covariates covariates(spec);
  Arms arms{settings.by, {}, {}, {}};
  const std::string& basket = spec.outcomes.front().formula().exnex;
  if (arms.by.empty() && std::ranges::count(settings.at, basket, &CovariateValue::column) == 0)
    arms.by = basket;
  std::vector<std::string> named =
      arms.by.empty() ? std::vector<std::string>{} : std::vector{arms.by};
  for (const CovariateValue& one : settings.at) named.push_back(one.column);
  std::vector<std::string> open = covariates.all;
  for (const std::string& column : named) {
    covariates.require(column);
    require_setting(std::erase(open, column) > 0, in_quotes(column) + " is set twice.");
  }
  arms.levels = levels_of(fit, settings, arms.by);

  // A profile needs no cluster, which is then a new one, and no time.
  std::vector<std::pair<std::string, std::string>> unsaid;
  std::erase_if(open, [&](const std::string& column) {
    const std::vector<std::string> visits =
        column == spec.time ? fitted_levels(*fit.structure, column) : std::vector<std::string>{};
    if (std::ranges::count(covariates.clusters, column) > 0) {
      unsaid.emplace_back(column, kNewCluster);
    } else if (!visits.empty() && parse_number(visits.front())) {
      unsaid.emplace_back(column, visits.front());
    } else {
      return false;
    }
    return true;
  });
  if (settings.data.empty() && (!fit.model || (open.empty() && !settings.at.empty()))) {
    require_setting(
        open.empty(),
        fmt::format("this fit was saved without its data, so it needs a value of {}, as in --at "
                    "COLUMN=VALUE, or the rows of a population, as in --data OUTCOME=FILE.",
                    quoted_list(open)));
    arms.common = profile_request(spec);
    arms.common.constants = std::move(unsaid);
    arms.note = "The curves are for one profile of covariates.";
  } else {
    arms.common = request_tables(fit, settings);
    for (NewDataRequest::Source& source : arms.common.sources) source.responses = false;
    arms.note = fmt::format("The curves are averaged over the covariates of the subjects {}.",
                            settings.data.empty() ? "that were fitted" : "in the given data");
  }
  for (const CovariateValue& one : settings.at) {
    require_setting(!trim(one.value).empty(), in_quotes(one.column) + " is given no value.");
    arms.common.constants.emplace_back(one.column, trim(one.value));
  }
  return arms;
}

}  // namespace tenon
