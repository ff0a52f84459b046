#include "simulate/simulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/data/needs.hpp"
#include "model/event/pattern.hpp"
#include "numeric/random.hpp"
#include "numeric/wording.hpp"
#include "posterior/fit.hpp"
#include "simulate/data_table.hpp"
#include "simulate/pilot.hpp"
#include "simulate/prior_draw.hpp"

namespace tenon {
namespace {

std::string formulas_of(const OutcomeSpec& outcome) {
  std::string text = outcome.response.expr.to_string();
  for (const PredictorSpec& predictor : outcome.predictors) {
    text += "~" + predictor.formula.expr.to_string();
  }
  return text;
}

// Priors and the names of tables may differ.
bool have_one_likelihood(const OutcomeSpec& a, const OutcomeSpec& b) {
  const auto keys = [](const OutcomeSpec& o) {
    return std::tie(o.name, o.family, o.link, o.zero_link, o.cuts, o.censor_below, o.censor_above,
                    o.marginal, o.repeated);
  };
  return keys(a) == keys(b) && formulas_of(a) == formulas_of(b);
}

// The fit's structure, reading the tables that the model file names.
Structure structure_of(const Fit& fit, const Spec& spec) {
  if (!fit.structure) {
    throw Error(Status::invalid_argument, "This fit has draws alone, and no model to simulate.");
  }
  Structure structure = *fit.structure;
  std::vector<OutcomeSpec>& fitted = structure.spec.outcomes;
  if (!std::ranges::equal(fitted, spec.outcomes, have_one_likelihood)) {
    throw Error(Status::mismatch,
                "The fit is of another model: its outcomes' formulas or keys differ from the "
                "model file's. Give the model file that was fitted.");
  }
  structure.spec.directory = spec.directory;
  structure.spec.encoding = spec.encoding;
  for (size_t o = 0; o < fitted.size(); ++o) fitted[o].data = spec.outcomes[o].data;
  return structure;
}

// With those of factor responses and, from any data, those of columns that a response compares.
KnownLevels known_levels(const Structure& structure, const Dataset* dataset) {
  KnownLevels levels = structure.spec.levels;
  for (size_t o = 0; o < structure.outcomes.size(); ++o) {
    const std::vector<std::string>& learned = structure.outcomes[o].response_levels;
    for (const std::string& name : structure.spec.outcomes[o].response.expr.variables()) {
      const Column* column = dataset ? dataset->outcomes[o].frame.find(name) : nullptr;
      if (!learned.empty()) levels.emplace(name, learned);
      if (column && column->numbers.empty()) levels.emplace(name, column->labels);
    }
  }
  return levels;
}

void check_events(const Spec& spec, const Study& study) {
  std::vector<std::string> counting;
  for (const OutcomeSpec& outcome : spec.outcomes) {
    if (outcome.is_event() && !study.follow_up && !study.end) {
      throw key_error("follow_up", fmt::format("the event outcome {} needs a limit in time. Give "
                                               "follow_up, end, or both.",
                                               outcome.name));
    }
    const bool competes = spec.competing && std::ranges::count(*spec.competing, outcome.name) > 0;
    if (outcome.response.kind == Response::Kind::counting && !outcome.repeated && !competes) {
      counting.push_back(outcome.name);
    }
  }
  for (const std::string& name : study.recurrent) {
    if (std::ranges::count(counting, name) > 0) continue;
    throw key_error("recurrent", fmt::format("{} is not an outcome with Surv(start, stop, event) "
                                             "that is neither competing nor repeated.{}",
                                             in_quotes(name), did_you_mean(name, counting)));
  }
  if (study.spells > 1 && std::ranges::none_of(spec.outcomes, &OutcomeSpec::repeated)) {
    throw key_error("spells", "no outcome has repeated = true.");
  }
}

// That the study gives every column that the model reads, and no other of the same name.
std::vector<std::string> given_columns(const Study& study, const Frame& covariate_table) {
  std::vector<std::string> given;
  for (const Column& column : covariate_table.columns) given.push_back(column.name);
  for (const StudyCovariate& covariate : study.covariates) given.push_back(covariate.factor.column);
  for (const WeightedLevels* groups : {&study.baskets, &study.arms}) {
    if (!groups->empty()) given.push_back(groups->column);
  }
  return given;
}

void check_columns(const Spec& spec, const ResponsePlan& plan, const Study& study,
                   const Frame& covariate_table) {
  const std::vector<std::string> given = given_columns(study, covariate_table);
  std::vector<std::string> made{spec.subject.empty() ? study.subject_column : spec.subject};
  if (!study.visits.times.empty()) made.push_back(spec.time.empty() ? "time" : spec.time);
  for (const std::vector<ResponseColumn>& columns : plan) {
    for (const ResponseColumn& column : columns) made.push_back(column.name);
  }
  for (const StudyCovariate& covariate : study.covariates) {
    if (std::ranges::count(made, covariate.factor.column) == 0) continue;
    throw key_error("covariates." + covariate.factor.column,
                    "this column holds the subjects, the visits' times or a response. Remove it.");
  }
  if (!study.accrual.is_instant()) made.emplace_back("enrolled");
  const std::vector<OutcomeNeeds> needs = find_needs(spec);
  for (size_t o = 0; o < needs.size(); ++o) {
    for (const ColumnNeed& need : needs[o].columns) {
      if (need.name == spec.time && !spec.outcomes[o].is_event() && study.visits.times.empty()) {
        throw key_error("visits", fmt::format("{} is measured over time, so the study needs a "
                                              "schedule, as in visits = [0, 1, 2].",
                                              spec.outcomes[o].name));
      }
      if (std::ranges::count(given, need.name) + std::ranges::count(made, need.name) > 0) continue;
      throw key_error(
          "covariates",
          fmt::format("{} uses the column {}, which the study does not give.{} Add it to "
                      "[arms], [baskets], [covariates] or the covariate_table.",
                      spec.outcomes[o].name, in_quotes(need.name), did_you_mean(need.name, given)));
    }
  }
}

}  // namespace

Simulator::Simulator(const Spec& spec, Study study, std::span<const Table> tables,
                     std::shared_ptr<const Fit> fit, std::span<const Spec> analyses)
    : study_(std::move(study)), fit_(std::move(fit)) {
  if (study_.has_new_subjects()) {
    std::vector<Spec> models{spec};
    models.insert(models.end(), analyses.begin(), analyses.end());
    covariate_table_ = read_covariate_table(study_, models, tables);
    learn(spec, tables);
  } else if (fit_) {
    keep_own_rows(bind_rows(structure_of(*fit_, spec), tables));
  } else {
    const Model model(spec, tables);
    keep_own_rows({*model.structure(), model.data()});
  }
  settle_truth();
}

Simulator::Simulator(const Model& model, TruthSpec truth, std::shared_ptr<const Fit> fit)
    : study_{.truth = std::move(truth)}, fit_(std::move(fit)) {
  keep_own_rows({*model.structure(), model.data()});
  settle_truth();
}

void Simulator::keep_own_rows(BoundRows rows) {
  own_rows_ = std::make_shared<const BoundRows>(std::move(rows));
  structure_ = {own_rows_, &own_rows_->structure};
  own_roster_ = std::make_shared<const Roster>(own_roster(*own_rows_));
  responses_ =
      plan_responses(structure_->spec, known_levels(*structure_, &own_rows_->data.dataset));
}

void Simulator::learn(const Spec& spec, std::span<const Table> tables) {
  if (fit_) {
    structure_ = std::make_shared<const Structure>(structure_of(*fit_, spec));
  } else if (study_.learn_from_data) {
    structure_ = Model(spec, tables).structure();
  }
  responses_ = plan_responses(spec, structure_ ? known_levels(*structure_, nullptr) : spec.levels);
  check_events(spec, study_);
  check_columns(spec, responses_, study_, covariate_table_);
  if (structure_) return refuse_multi_state(*structure_, "Simulation");

  Pilot pilot = learn_from_pilot(spec, responses_, study_, covariate_table_);
  structure_ = std::make_shared<const Structure>(std::move(pilot.structure));
  unsettled_priors_ = std::move(pilot.unsettled_priors);
  if (pilot.unsettled_terms.empty()) return;
  warnings_.push_back(fmt::format(
      "The knots, centres or levels of {} were learned from a made-up cohort, and a fit will learn "
      "its own. Write them in the formula, so that the coefficients mean the same in both.",
      list_of(pilot.unsettled_terms)));
}

void Simulator::settle_truth() {
  TruthSpec& truth = study_.truth;
  if (!truth.source) truth.source = fit_ ? TruthSource::fit : TruthSource::values;
  given_ = GivenValues(*structure_, truth, study_.baskets);
  if (truth.source == TruthSource::values) given_.alone(structure_->layout);
  if (truth.source == TruthSource::fit && !fit_) {
    throw key_error("from", "the parameters are to come from a fit, but none was given.");
  }
  if (truth.source != TruthSource::prior || unsettled_priors_.empty()) return;
  throw key_error("from", fmt::format("the default priors of {} follow the scale of the data, and "
                                      "there are none yet. Set them under [priors] in the model "
                                      "file, or set learn_from_data = true.",
                                      list_of(unsettled_priors_)));
}

Simulator Simulator::with_truth(TruthSpec truth) const {
  Simulator other = *this;
  other.study_.truth = std::move(truth);
  other.settle_truth();
  return other;
}

std::vector<double> Simulator::draw_values(Random& random) const {
  const Layout& layout = structure_->layout;
  if (study_.truth.source == TruthSource::values) return given_.alone(layout);
  std::vector<double> values =
      study_.truth.source == TruthSource::prior
          ? prior_values(layout, random)
          : posterior_values(*fit_, random.below(fit_->draws().values.count()), random);
  given_.apply(layout, values);
  return values;
}

Simulation Simulator::simulate(Random& random) const {
  Simulation result{.truth = {}, .cohort = {}, .roster = own_roster_, .outcomes = {}};
  std::optional<BoundRows> new_rows;
  if (!own_rows_) {
    result.cohort = enrol(study_, covariate_table_, random);
    std::vector<BlankTable> tables =
        blank_tables(structure_->spec, responses_, study_, result.cohort);
    new_rows = bind_rows(*structure_, to_tables(tables));
    result.roster = std::make_shared<const Roster>(
        study_roster(*new_rows, std::move(tables), study_, result.cohort));
  }
  const BoundRows& rows = own_rows_ ? *own_rows_ : *new_rows;
  result.truth = complete_truth(rows.structure, rows.data.subjects, draw_values(random), random);
  const OutcomeDrawer drawer(rows.structure, rows.data, result.roster.get());
  result.outcomes = drawer.draw(drawer.at_risk(), result.truth.unknowns(), random);
  return result;
}

Observed Simulator::observe(const Simulation& simulation, std::span<const double> followed) const {
  return observe_outcomes(structure_->spec, responses_, *simulation.roster, simulation.outcomes,
                          followed);
}

// By chance they may lack a level, an event or an uncensored row.
std::string Simulator::obstacle_to_fitting(const Observed& observed) const {
  std::vector<std::string> absent;
  try {
    const Model model(structure_->spec, to_tables(observed.tables));
    const std::vector<Parameter>& fitted = model.structure()->layout.parameters;
    for (const Parameter& parameter : structure_->layout.parameters) {
      const bool of_baseline =
          parameter.name.starts_with("log_hazard[");  // cuts may follow the data
      if (!of_baseline &&
          std::ranges::find(fitted, parameter.name, &Parameter::name) == fitted.end())
        absent.push_back(parameter.name);
    }
  } catch (const Error& error) {
    if (error.status() == Status::out_of_memory) throw;
    return fmt::format("The model file cannot fit these tables as they are: {}", error.what());
  }
  if (absent.empty()) return {};
  return fmt::format("These tables lack a level, so a fit of them will have no {}.",
                     list_of(absent, 5));
}

}  // namespace tenon
