// The options' keys, and the values that each accepts.
#include "api/options.hpp"

#include <fmt/core.h>

#include "api/guard.hpp"
#include "api/option_value.hpp"
#include "api/part_names.hpp"
#include "numeric/parallel.hpp"
#include "numeric/wording.hpp"
#include "simulate/design/trial_design.hpp"

namespace tenon::api {
namespace {

constexpr int kMaxChains = 256;
constexpr int kMaxIterations = 10'000'000;
constexpr int kMaxDepth = 15;
constexpr int kMaxSeeds = 1000;
constexpr int kMaxReplicates = 100'000;
constexpr int64_t kMaxSeed = (int64_t{1} << 53) - 1;  // every seed is exact as a number in JSON

using Options = tenon_options&;
using Value = OptionValue;

void set_threads(Options o, Value v) {
  o.fit.threads = o.prediction.threads = o.replication.threads = v.count(0, kMaxThreads);
}

void set_seed(Options o, Value v) {
  o.seed = o.fit.seed = o.prediction.seed = o.replication.seed = v.whole(0, kMaxSeed);
}

void set_method(Options o, Value v) {
  o.fit.method = v.is("inla", "mcmc") ? Method::inla : Method::mcmc;
}

void set_scale(Options o, Value v) {
  o.prediction.scale = v.is("response", "link") ? PredictionScale::response : PredictionScale::link;
}

void set_thresholds(Options o, Value v) {
  std::vector<double> thresholds = v.numbers();
  o.comparison.thresholds = thresholds;
  o.prediction.thresholds = std::move(thresholds);
}

void add_covariate(Options o, Value v) {
  const auto [column, value] = v.split('=', "COLUMN=VALUE");
  v.append(CovariateValue{column.text(), value.text()}, o.prediction.at);
}

void add_part(std::vector<std::string>& parts, Value v) {
  require_part_name(v.text());
  v.append_to(parts);
}

struct Key {
  std::string_view name;
  void (*set)(Options, Value);
};

constexpr Key kKeys[] = {
    {"threads", set_threads},
    {"seed", set_seed},
    {"output", [](Options o, Value v) { v.append(v.path(), o.outputs); }},

    {"method", set_method},
    {"inla_tolerance", [](Options o, Value v) { o.fit.tolerance = v.fraction(); }},
    {"chains", [](Options o, Value v) { o.fit.chains = v.count(1, kMaxChains); }},
    {"draws", [](Options o, Value v) { o.draws = o.fit.draws = v.count(1, kMaxIterations); }},
    {"warmup", [](Options o, Value v) { o.fit.warmup = v.count(0, kMaxIterations); }},
    {"target_accept", [](Options o, Value v) { o.fit.target_accept = v.fraction(); }},
    {"max_depth", [](Options o, Value v) { o.fit.max_depth = v.count(1, kMaxDepth); }},
    {"keep_effects", [](Options o, Value v) { o.fit.keep_effects = v.truth(); }},
    {"until_ess", [](Options o, Value v) { o.fit.until.ess = v.positive(); }},
    {"until_mcse", [](Options o, Value v) { o.fit.until.mcse = v.positive(); }},
    {"until_quantity", [](Options o, Value v) { v.append_to(o.fit.until.quantities); }},
    {"max_draws", [](Options o, Value v) { o.fit.until.max_draws = v.count(1, kMaxIterations); }},
    {"keep_data", [](Options o, Value v) { o.saving.keep_data = v.truth(); }},
    {"rename", [](Options o, Value v) { v.append_to(o.renamings); }},

    {"quantiles", [](Options o, Value v) { o.report.probabilities = v.probabilities(); }},
    {"quantity", [](Options o, Value v) { v.append_to(o.report.quantities); }},
    {"show", [](Options o, Value v) { add_part(o.report.show, v); }},
    {"hide", [](Options o, Value v) { add_part(o.report.hide, v); }},

    {"thresholds", set_thresholds},
    {"tolerance",
     [](Options o, Value v) { o.comparison.tolerances = Tolerances::parse(v.text()); }},
    {"stability", [](Options o, Value v) { o.comparison.stability = v.truth(); }},
    {"seeds", [](Options o, Value v) { o.seeds = v.count(2, kMaxSeeds); }},
    {"prior", [](Options o, Value v) { v.append_to(o.priors); }},
    {"replicates",
     [](Options o, Value v) { o.replication.replicates = v.count(1, kMaxReplicates); }},

    {"from", [](Options o, Value v) { o.prediction.from = v.number(); }},
    {"horizon", [](Options o, Value v) { o.prediction.horizon = v.number(); }},
    {"times", [](Options o, Value v) { o.prediction.times = v.numbers(); }},
    {"scale", set_scale},
    {"noise", [](Options o, Value v) { o.prediction.noise = v.truth(); }},
    {"subject", [](Options o, Value v) { v.append_to(o.prediction.subjects); }},
    {"prediction_draws",
     [](Options o, Value v) { o.prediction.draws = v.count(1, kMaxPredictionDraws); }},
    {"population", [](Options o, Value v) { o.population = v.truth(); }},
    {"at", add_covariate},
    {"by", [](Options o, Value v) { o.prediction.by = v.text(); }},
    {"level", [](Options o, Value v) { v.append_to(o.prediction.levels); }},
    {"typical", [](Options o, Value v) { o.prediction.typical = v.truth(); }},
    {"measure", [](Options o, Value v) { o.prediction.measure = v.text(); }},
    {"outcome", [](Options o, Value v) { o.prediction.outcome = v.text(); }},
    {"groups", [](Options o, Value v) { o.prediction.groups = v.count(1, kMaxCalibrationGroups); }},

    {"from_prior", [](Options o, Value v) { o.from_prior = v.truth(); }},
    {"trials", [](Options o, Value v) { o.trials = v.count(1, kMaxTrials); }},
};

const Key& find_key(std::string_view name) {
  for (const Key& key : kKeys) {
    if (key.name == name) return key;
  }
  refuse(fmt::format("there is no option {}.{}", in_quotes(name),
                     did_you_mean(name, cells<std::string>(std::span(kKeys), &Key::name))));
}

}  // namespace

const tenon_options& options_for(const tenon_options* options, const InputFiles& inputs) {
  static const tenon_options defaults;
  if (options == nullptr) return defaults;
  check_outputs(options->outputs, inputs);
  return *options;
}

}  // namespace tenon::api

using namespace tenon::api;

tenon_status tenon_options_new(tenon_options** options, tenon_error** error) {
  return create(options, error, [] { return tenon_options(); });
}

tenon_status tenon_options_set(tenon_options* options, const char* key, const char* value,
                               tenon_error** error) {
  return guard(error, [&] {
    const Key& found = find_key(required_text(key, "key"));
    found.set(required(options, "options"), OptionValue(found.name, required_text(value, "value")));
  });
}

tenon_status tenon_options_set_progress(tenon_options* options, tenon_progress callback,
                                        void* context, tenon_error** error) {
  const auto go_on = [callback, context](const char* stage, double fraction) {
    return callback(context, stage, fraction) == 0;
  };
  return guard(error, [&] {
    required(options, "options").progress =
        callback != nullptr ? tenon::Progress(go_on) : tenon::Progress();
  });
}

void tenon_options_free(tenon_options* options) { delete options; }
