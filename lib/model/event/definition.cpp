// Learns an event outcome's structure from its data, and declares its parameters.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/builder.hpp"
#include "model/design/grouping.hpp"
#include "model/event/associations.hpp"
#include "model/event/checks.hpp"
#include "model/event/event.hpp"
#include "model/event/follow_up.hpp"
#include "model/event/pattern.hpp"
#include "model/spread.hpp"
#include "numeric/wording.hpp"
#include "spec/limits.hpp"

namespace tenon {
namespace {

using Role = PredictorSpec::Role;

constexpr size_t kMaxBaselineValues = 20'000;  // over all strata

int walk_order(const OutcomeSpec& outcome, const CutRule& rule) {
  if (!outcome.smooth) return rule.walk_order;
  if (*outcome.smooth == Smooth::none) return 0;
  return *outcome.smooth == Smooth::rw1 ? 1 : 2;
}

class EventWriter {
 public:
  EventWriter(Builder& builder, int outcome)
      : builder_(builder),
        outcome_(outcome),
        asked_(builder.spec().outcomes[outcome]),
        family_(check_event_outcome(builder.spec(), outcome)),
        frame_(builder.data().dataset.outcomes[outcome].frame),
        spells_(read_spells(builder.spec(), builder.data().dataset, outcome)),
        follow_up_(summarise_follow_up(asked_, frame_, spells_)),
        defaults_(family_.defaults(follow_up_.scale)) {}

  EventStructure write() && {
    if (follow_up_.events.empty()) {
      builder_.warn(fmt::format("{} has no events, so its estimates rest on their priors.",
                                in_quotes(asked_.name)));
    }
    learn_baseline();
    Centring centring = declare_predictor(0, defaults_.eta);
    refuse_columns_fixed_by_strata();
    if (family_.accelerated) review_spread();
    event_.associations = declare_associations(builder_, outcome_, follow_up_, centring);
    if (family_.cuts) {
      declare_log_hazards(std::move(centring));
    } else {
      declare_parametric(std::move(centring));
    }
    for (int p = 1; p < std::ssize(asked_.predictors); ++p) {
      const bool sigma = asked_.predictors[p].role == Role::sigma;
      const RoughScale rough{sigma ? std::log(defaults_.own->start) : 0, 1};
      builder_.centre_intercept(outcome_, p, declare_predictor(p, rough));
    }
    return std::move(event_);
  }

 private:
  const std::vector<std::string>& strata_columns() const { return asked_.formula().strata; }
  const Predictor& main_predictor() const {
    return builder_.structure().outcomes[outcome_].predictors.front();
  }
  Rows rows_at(const Instants& at) const { return {frame_, at.row, builder_.spec().time, at.time}; }

  Name stratum_name(std::string head, int stratum) const {
    Name name{std::move(head), {asked_.name}};
    if (event_.strata.empty()) return name;
    name.parts.push_back(fmt::format("{}={}", fmt::join(strata_columns(), ":"),
                                     quote_label(event_.strata[stratum])));
    return name;
  }

  void learn_baseline() {
    Baseline& baseline = event_.baseline;
    baseline.family = asked_.family;
    baseline.last_time = follow_up_.last_time;
    if (family_.cuts)
      baseline.cuts = choose_cuts(builder_.spec(), asked_, *family_.cuts, follow_up_);
    if (family_.cuts && !asked_.cuts) note_cuts();
    if (!baseline.cuts.empty() && baseline.cuts.front() > baseline.last_time) {
      builder_.warn(fmt::format(
          "Every cut of {} is after its last time, {:g}, so the baseline hazard is constant over "
          "the data. Are the cuts in another unit?",
          in_quotes(asked_.name), baseline.last_time));
    }
    if (strata_columns().empty()) return;
    const Frame* const frames[] = {&frame_};
    event_.strata = group_levels(frames, strata_columns());
    baseline.strata = static_cast<int>(event_.strata.size());
    if (baseline.strata > kMaxFactorLevels ||
        event_.strata.size() * (baseline.cuts.size() + 1) > kMaxBaselineValues) {
      throw asked_.formula().expr.error(
          fmt::format("strata() has {} levels; the limits are {} strata and {} intervals in all. "
                      "For many small groups, use a frailty: (1 | {}).",
                      baseline.strata, kMaxFactorLevels, kMaxBaselineValues,
                      strata_columns().front()),
          Status::limit);
    }
  }

  void note_cuts() {
    const std::vector<double>& cuts = event_.baseline.cuts;
    builder_.note(cuts.empty() ? fmt::format("{} has too few event times for any cuts.",
                                             in_quotes(asked_.name))
                               : fmt::format("The baseline hazard of {} has cuts at {:.4g}.",
                                             in_quotes(asked_.name), fmt::join(cuts, ", ")));
  }

  Centring declare_predictor(int predictor, RoughScale rough) {
    const Formula& formula = asked_.predictors[predictor].formula;
    const CodingOptions options{
        .time = builder_.spec().time,
        .offsets = formula.offsets,
        .implicit_intercept =
            (predictor == 0 && !family_.has_intercept()) || !formula.exnex.empty(),
        .time_sample = rows_at(follow_up_.knot_sample())};
    const PredictorSample sample{.rows = rows_at(follow_up_.ends),
                                 .location = rough.location,
                                 .scale = rough.scale,
                                 .implicit_intercept = options.implicit_intercept};
    Coding fixed = Coding::learn(formula.fixed, frame_, options);
    return builder_.declare_coefficients(outcome_, predictor, std::move(fixed), sample).centring;
  }

  void refuse_columns_fixed_by_strata() const {
    if (event_.strata.size() < 2) return;
    const Coding& fixed = *main_predictor().fixed;
    const Coding::Matrix values = fixed.values(rows_at(follow_up_.ends));
    const std::vector<int32_t> codes = group_codes(frame_, strata_columns(), event_.strata);
    for (int column = 0; column < fixed.size(); ++column) {
      const CodedColumn& coded = fixed.columns()[column];
      if (coded.is_intercept() || !coded.associations.empty()) continue;
      std::vector<double> seen(event_.strata.size(), NAN);
      bool varies = fixed.time_shape(column).varies;
      for (size_t i = 0; i < values[column].size() && !varies; ++i) {
        const double value = values[column][i];
        const double before = std::exchange(seen[codes[follow_up_.ends.row[i]]], value);
        varies = !std::isnan(before) && before != value;
      }
      if (varies) continue;
      throw asked_.formula().expr.error(
          fmt::format("{} is constant within each stratum, so its effect cannot be told from the "
                      "strata's baselines. Remove it, or strata().",
                      coded.name));
    }
  }

  // An intercept alone fits events that all come at one time, if no other row rules that time out.
  void review_spread() {
    const Predictor& predictor = main_predictor();
    const auto is_exact = [](const Spell& spell) { return spell.end == Spell::End::exact; };
    if (predictor.intercept < 0 || !asked_.formula().offsets.empty() ||
        std::ranges::count_if(spells_, is_exact) <= predictor.fixed->size())
      return;
    const double time = std::ranges::find_if(spells_, is_exact)->exit;
    const auto allows_it = [&](const Spell& spell) {
      return spell.exit <= time && (!spell.has_event() || time <= spell.limit);
    };
    if (!std::ranges::all_of(spells_, allows_it)) return;
    builder_.note_unfit(
        lacking_spread(builder_, outcome_, defaults_.own->name,
                       fmt::format("every event is at time {:g}, and no row lasts longer", time)));
  }

  void declare_log_hazards(Centring centring) {
    Baseline& baseline = event_.baseline;
    const int count = static_cast<int>(baseline.cuts.size()) + family_.cuts->extra_values;
    const double level = main_predictor().location;
    std::vector<std::vector<Declaration>> strata(baseline.strata);
    for (int stratum = 0; stratum < baseline.strata; ++stratum) {
      for (int k = 1; k <= count; ++k) {
        Name name = stratum_name("log_hazard", stratum);
        name.parts.push_back(std::to_string(k));
        strata[stratum].push_back({std::move(name), Density::normal(level, kPriorUnits), level});
      }
    }
    Declarations& parameters = builder_.parameters();
    baseline.log_hazard = parameters.baseline(std::move(strata), walk_order(asked_, *family_.cuts),
                                              {"smooth_sd", {asked_.name}});
    parameters.centre(baseline.log_hazard, count * baseline.strata, std::move(centring));
  }

  void declare_parametric(Centring centring) {
    const int own = defaults_.own && !asked_.find(Role::sigma) ? declare_own(*defaults_.own) : -1;
    const double weight = own < 0 ? 0 : defaults_.own->centring;
    if (weight != 0) centring.push_back({own, weight});
    builder_.centre_intercept(outcome_, 0, std::move(centring));

    Declarations& parameters = builder_.parameters();
    for (int stratum = 1; stratum < event_.baseline.strata; ++stratum) {
      const std::string term = fmt::format("strata({})={}", fmt::join(strata_columns(), ","),
                                           quote_label(event_.strata[stratum]));
      const int contrast =
          parameters.real(slope_declaration({"beta", {asked_.name, term}}, defaults_.eta.scale));
      if (stratum == 1) event_.stratum_contrasts = contrast;
      if (weight != 0) parameters.centre(contrast, 1, {{own + stratum, weight}, {own, -weight}});
    }
  }

  // Returns the first stratum's.
  int declare_own(const EventDefaults::Own& own) {
    Baseline& baseline = event_.baseline;
    Declarations& parameters = builder_.parameters();
    const int first = static_cast<int>(parameters.scalars().size());
    for (int stratum = 0; stratum < baseline.strata; ++stratum) {
      Declaration declaration{stratum_name(own.name, stratum), Density::from(own.prior), own.start,
                              own.scale};
      own.positive ? parameters.positive(std::move(declaration))
                   : parameters.real(std::move(declaration));
    }
    (own.positive ? baseline.log_own : baseline.own) = first;
    if (own.positive && family_.proportional) {
      baseline.own = parameters.as_reported(first, baseline.strata);
    }
    return first;
  }

  Builder& builder_;
  const int outcome_;
  const OutcomeSpec& asked_;
  const EventFamily& family_;
  const Frame& frame_;
  const std::vector<Spell> spells_;
  const FollowUp follow_up_;
  const EventDefaults defaults_;
  EventStructure event_;
};

}  // namespace

std::shared_ptr<const EventStructure> define_event(Builder& builder, int outcome) {
  EventStructure event = EventWriter(builder, outcome).write();
  event.pattern = find_event_pattern(builder.spec(), builder.data().dataset, outcome);
  return std::make_shared<const EventStructure>(std::move(event));
}

}  // namespace tenon
