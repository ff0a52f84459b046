// A checksum shows that a file is as it was written, not that tenon wrote it. These checks let the
// rest of the library go on trusting a Structure's indices.

#include <algorithm>
#include <cmath>

#include "model/event/event_structure.hpp"
#include "posterior/saved/contents.hpp"
#include "posterior/saved/require.hpp"
#include "spec/evaluate.hpp"

namespace tenon::saved {
namespace {

using Role = PredictorSpec::Role;

class OutcomeCheck {
 public:
  OutcomeCheck(const Structure& structure, size_t outcome)
      : structure_(structure),
        asked_(structure.spec.outcomes[outcome]),
        outcome_(structure.outcomes[outcome]),
        coefficients_(structure.layout.coefficient_count) {}

  void predictors() const {
    require(outcome_.predictors.size() == asked_.predictors.size(), "predictors");
    require((outcome_.event != nullptr) == asked_.is_event(), "kinds of outcome");
    for (size_t p = 0; p < asked_.predictors.size(); ++p) {
      const Formula& formula = asked_.predictors[p].formula;
      fixed_part(outcome_.predictors[p], formula);
      for (const RandomPart& part : outcome_.predictors[p].random) random_part(part, formula);
    }
  }

  // After every outcome's predictors().
  void family() const { outcome_.event ? event() : response(); }

 private:
  void coding(const Coding& coding, const Formula& formula) const {
    const CodingState& state = coding.state();
    require(state.time == structure_.spec.time || state.time.empty(), "time columns");
    std::vector<std::string> expressions = state.offsets;
    for (const CodedVariable& variable : state.variables) {
      if (variable.kind != CodedVariable::Kind::association) {
        expressions.push_back(variable.expression);
      }
    }
    for (const std::string& text : expressions) {
      const Expr expr = parse_expression(text, "formula");
      check_expression(expr);
      for (const std::string& name : expr.variables()) require(formula.expr.uses(name), "terms");
    }
  }

  void fixed_part(const Predictor& predictor, const Formula& formula) const {
    require(predictor.fixed && predictor.fixed->size() == std::ssize(predictor.coefficients) &&
                within_or_none(predictor.intercept, coefficients_),
            "fixed effects");
    coding(*predictor.fixed, formula);
    const std::vector<Association> known = formula.associations();
    for (int k = 0; k < predictor.fixed->size(); ++k) {
      const std::vector<Association>& associations = predictor.fixed->columns()[k].associations;
      const int coefficient = predictor.coefficients[k];
      require(associations.empty() ? within(coefficient, coefficients_) : coefficient == -1,
              "fixed effects");
      for (const Association& association : associations) {
        require(std::ranges::find(known, association) != known.end(), "associations");
      }
    }
  }

  void random_part(const RandomPart& part, const Formula& formula) const {
    require(within(part.grouping, std::ssize(structure_.groupings)), "random effects");
    const Grouping& grouping = structure_.groupings[part.grouping];
    const bool named =
        grouping.columns == std::vector{formula.exnex} ||
        std::ranges::count(formula.random, grouping.columns, &RandomTerm::group_columns) > 0;
    require(
        named && run_within(part.first_effect, part.coding.size(), std::ssize(grouping.effects)),
        "random effects");
    coding(part.coding, formula);
  }

  void response() const {
    const ResponseModel& model = outcome_.response;
    const Family* family = find_family(model.family);
    const Zeros zeros = asked_.find(Role::hurdle)           ? Zeros::hurdle
                        : asked_.find(Role::zero_inflation) ? Zeros::inflated
                                                            : Zeros::none;
    require(family != nullptr && model.family == asked_.family && model.zeros == zeros &&
                model.sigma_predictor == (asked_.find(Role::sigma) != nullptr) &&
                model.censored == asked_.is_censored() && !asked_.find(Role::cure),
            "families");
    check_response_model(model);
    const bool ordinal = family->domain == Domain::category;
    require(ordinal ? model.categories >= 2 && model.categories - 1 <= coefficients_ &&
                          std::isfinite(model.lowest_category)
                    : model.categories == 0,
            "categories");
    // How many parameters a family has does not depend on the sample.
    const Sample sample{model.link, model.categories, {0.5}, 1};
    const size_t own = family->own_parameters ? family->own_parameters(sample, {}).size() : 0;
    require(model.parameters.size() + (model.sigma_predictor ? 1 : 0) == own, "family parameters");
    for (const int k : model.parameters) require(within(k, coefficients_), "family parameters");
  }

  void event() const {
    const EventStructure& event = *outcome_.event;
    const int strata = event.baseline.strata;
    require(event.strata.empty() == asked_.formula().strata.empty() &&
                strata == std::max<int64_t>(1, std::ssize(event.strata)) &&
                (event.stratum_contrasts == -1 ||
                 (strata > 1 && run_within(event.stratum_contrasts, strata - 1, coefficients_))),
            "strata");
    baseline(event.baseline);
    for (const AssociationTerm& term : event.associations) association(term);
  }

  void baseline(const Baseline& baseline) const {
    const EventFamily* family = find_event_family(baseline.family);
    require(family != nullptr && baseline.family == asked_.family, "families");
    double before = 0;
    for (const double cut : baseline.cuts) {
      require(family->cuts && std::isfinite(cut) && cut > std::exchange(before, cut), "cuts");
    }
    require(std::isfinite(baseline.last_time) && baseline.last_time >= 0, "follow-up times");
    const auto run = [&](bool wanted, int first, int64_t per_stratum) {
      require(
          wanted ? run_within(first, per_stratum * baseline.strata, coefficients_) : first == -1,
          "baseline hazards");
    };
    const CutRule rule = family->cuts.value_or(CutRule{});
    require(!rule.within_follow_up || before < baseline.last_time, "cuts");
    run(family->cuts.has_value(), baseline.log_hazard,
        std::ssize(baseline.cuts) + rule.extra_values);
    const auto own = asked_.find(Role::sigma) ? std::nullopt : family->defaults({1, 1, 1, 0}).own;
    run(own && own->positive, baseline.log_own, 1);
    run(own && (!own->positive || family->proportional), baseline.own, 1);
  }

  void association(const AssociationTerm& term) const {
    const Coding& fixed = *outcome_.predictors.front().fixed;
    require(within(term.alpha, coefficients_) && within(term.column, fixed.size()), "associations");
    const std::vector<Association>& named = fixed.columns()[term.column].associations;
    require(!named.empty() && named.size() == term.readings.size(), "associations");
    for (size_t k = 0; k < named.size(); ++k) {
      const Reading& reading = term.readings[k];
      require(reading.kind == named[k].kind && reading.lag == named[k].lag &&
                  reading.outcome == structure_.spec.outcome_index(named[k].outcome),
              "associations");
      const std::vector<Predictor>& predictors = structure_.outcomes[reading.outcome].predictors;
      require(within(reading.predictor, std::ssize(predictors)), "associations");
      if (reading.kind != Association::Kind::effects) continue;
      const std::vector<RandomPart>& parts = predictors[reading.predictor].random;
      require(within(reading.part, std::ssize(parts)) &&
                  within(reading.column, parts[reading.part].coding.size()),
              "associations");
    }
  }

  const Structure& structure_;
  const OutcomeSpec& asked_;
  const OutcomeStructure& outcome_;
  const int coefficients_;
};

void check_posterior(const Contents& contents, int64_t point_size) {
  const Fit& fit = contents.fit;
  const auto& [values, points, effects] = contents.draws;
  const size_t parameters = contents.structure.layout.parameters.size();
  require(values.variables() == static_cast<int>(parameters) && values.variables() > 0 &&
              values.count() > 0 && points.variables() == point_size,
          "draws");
  for (const Draws* other : {&points, &effects}) {
    require((other->chains() == values.chains() && other->length() == values.length()) ||
                (other == &effects && effects.variables() == 0),
            "draws");
  }
  if (contents.structure.subjects_are_clusters()) {
    const Grouping& clusters = *contents.structure.subject_grouping();
    require(effects.variables() >= std::ssize(clusters.levels) * std::ssize(clusters.effects),
            "draws");
  }
  const bool sampled = fit.options.method == Method::mcmc;
  require(fit.marginals.size() == (sampled ? 0 : parameters) &&
              fit.integration.error.size() == fit.marginals.size(),
          "marginals");
  require(std::ssize(fit.chains) == (sampled ? values.chains() : 0), "chains");
  require(
      !sampled || (fit.options.chains == values.chains() && fit.options.draws == values.length()),
      "chains");
  for (const ChainRecord& chain : fit.chains) {
    for (const size_t size : {chain.tree_depth.size(), chain.gradients.size(),
                              chain.divergent.size(), chain.energy.size(), chain.accept.size()}) {
      require(size == static_cast<size_t>(values.length()), "chains");
    }
    require(std::ranges::all_of(chain.tree_depth, [](int depth) { return within(depth, 64); }) &&
                within(fit.options.max_depth, 64),
            "chains");
  }
}

}  // namespace

void check_contents(const Contents& contents) {
  const Structure& structure = contents.structure;
  check_posterior(contents, check_layout(structure));
  require(structure.outcomes.size() == structure.spec.outcomes.size(), "outcomes");
  for (size_t o = 0; o < structure.outcomes.size(); ++o) OutcomeCheck(structure, o).predictors();
  for (size_t o = 0; o < structure.outcomes.size(); ++o) OutcomeCheck(structure, o).family();
}

}  // namespace tenon::saved
