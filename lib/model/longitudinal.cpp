#include "model/longitudinal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "family/modifiers.hpp"
#include "model/regression.hpp"
#include "model/responses.hpp"
#include "model/spread.hpp"
#include "numeric/large_vector.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

using Role = PredictorSpec::Role;

// The outcome's defaults, with the predictor's location and spread corrected for its offset.
ResponseDefaults defaults_with_offset(const ResponseModel& model, Domain domain,
                                      const Responses& responses, std::span<const double> offset) {
  if (offset.empty()) return response_defaults(model, responses);
  const double mean = moments_of(offset).mean;
  Responses level = responses;
  double exposure = 0;
  for (size_t row = 0; row < offset.size(); ++row) {
    const double excess = offset[row] - mean;
    const bool in_zero_part = model.zeros != Zeros::none && level.value[row] == 0;
    if (domain == Domain::real && !in_zero_part) level.value[row] -= excess;
    if (domain == Domain::positive) level.value[row] *= std::exp(-excess);
    if (domain == Domain::count) exposure += std::exp(excess) / static_cast<double>(offset.size());
  }
  ResponseDefaults defaults = response_defaults(model, level);
  if (domain == Domain::count) defaults.eta.location -= std::log(exposure);
  return defaults;
}

// The first step of iteratively reweighted least squares, from a model with only an intercept.
std::vector<double> linearised_shares(Link link, const Responses& rows) {
  constexpr double kStep = 1e-4;
  const auto trials = [&](size_t row) { return rows.trials.empty() ? 1 : rows.trials[row]; };
  double successes = 0.5;
  double total = 1;
  for (size_t row = 0; row < rows.value.size(); ++row) {
    successes += rows.value[row];
    total += trials(row);
  }
  const double p = successes / total;
  const double eta = apply_link(link, p);
  const double slope = (eta - apply_link(link, p * (1 - kStep))) / (p * kStep);
  // With rare successes the step overshoots, the more so the steeper the link is.
  const double damped = std::min(slope, 10.0);
  std::vector<double> working(rows.value.size());
  for (size_t row = 0; row < working.size(); ++row)
    working[row] = eta + damped * (rows.value[row] / trials(row) - p);
  return working;
}

// See PredictorSample::working.
std::vector<double> working_response(const ResponseModel& model, Domain domain,
                                     const Responses& rows, std::span<const double> offset,
                                     double location) {
  if (domain == Domain::category) return {};
  if (domain == Domain::successes)
    return offset.empty() ? linearised_shares(model.link, rows) : std::vector<double>();
  std::vector<double> working = large_copy(rows.value);
  if (domain == Domain::real && model.zeros == Zeros::none) return working;
  const double level = location - moments_of(offset).mean;
  const auto padding = [&](double log_mean) { return 0.5 * std::exp(std::min(0.0, log_mean)); };
  const double usual_padding = padding(level);
  for (size_t row = 0; row < working.size(); ++row) {
    double& y = working[row];
    if (model.zeros != Zeros::none && y == 0)
      y = NAN;
    else if (domain == Domain::count)
      y = std::log(y + (offset.empty() ? usual_padding : padding(level + offset[row])));
    else if (domain != Domain::real)
      y = domain == Domain::positive ? std::log(y) : apply_link(model.link, y);
  }
  return working;
}

// `main` is the outcome's first predictor, as declared.
std::vector<int> declare_own(const std::vector<OwnParameter>& own, const Predictor& predictor,
                             const DeclaredPredictor& main, bool first_is_sigma,
                             Declarations& parameters) {
  std::vector<int> coefficients;
  std::vector<Declaration> cuts;
  for (const OwnParameter& parameter : own) {
    Declaration declaration{
        {parameter.name, {predictor.name}}, Density::from(parameter.prior), parameter.start};
    if (parameter.kind == OwnParameter::Kind::cut) {
      // A cut is compared with the predictor, offset and all.
      declaration.name.parts.push_back(std::to_string(cuts.size() + 1));
      declaration.prior.move(-predictor.location);
      declaration.start -= predictor.location;
      cuts.push_back(std::move(declaration));
      continue;
    }
    if (first_is_sigma && coefficients.empty() && main.residual_sd > 0)
      declaration.start = main.residual_sd;
    coefficients.push_back(parameters.positive(std::move(declaration)));
  }
  if (cuts.empty()) return coefficients;
  const int count = static_cast<int>(cuts.size());
  const int first = parameters.ordered(std::move(cuts));
  Centring centring = main.centring;
  for (CentringTerm& term : centring) term.weight = -term.weight;
  parameters.centre(first, count, std::move(centring));
  for (int k = 0; k < count; ++k) coefficients.push_back(first + k);
  return coefficients;
}

std::string exact_fit_in_words(const OutcomeSpec& outcome, const ResponseModel& model,
                               std::vector<double> values) {
  const std::string response = outcome.response.expr.to_string();
  const bool without_zeros = model.zeros != Zeros::none && std::erase(values, 0.0) > 0;
  if (moments_of(values).sd == 0)
    return fmt::format("{} is {:g} in every row{}", response, values.front(),
                       without_zeros ? " where it is not 0" : "");
  return fmt::format(
      "the terms fit {} exactly, as they do if it is constant within subjects or computed from a "
      "term",
      response);
}

// Where the responses cannot tell how much they vary about their means.
void review_spread(Builder& builder, int outcome, const ResponseModel& model,
                   const Responses& responses, const std::vector<OwnParameter>& own,
                   const DeclaredPredictor& main) {
  const OutcomeSpec& spec = builder.spec().outcomes[outcome];
  const Family& family = *find_family(model.family);
  if (family.domain == Domain::successes && !own.empty() &&
      std::ranges::all_of(responses.trials, [](double trials) { return trials <= 1; }))
    builder.warn(fmt::format(
        "In {}, no row has more than one trial, so {} rests on its prior. Use the binomial family.",
        in_quotes(spec.name), own.front().name));
  const bool is_marker = builder.data().dataset.outcomes[outcome].history.has_value();
  if (is_marker && responses.trials.empty() && moments_of(responses.value).sd == 0)
    builder.warn(fmt::format(
        "The marker {} is the same in every row, so its associations rest on their priors.",
        in_quotes(spec.name)));
  if (main.residual_sd > 0 || is_discrete(family.domain) || family.domain == Domain::category)
    return;
  const std::string parameter = family.has_sigma ? "sigma" : own.front().name;
  std::optional<Error> error =
      lacking_spread(builder, outcome, parameter, exact_fit_in_words(spec, model, responses.value));
  if (main.has_spare_rows) {
    builder.note_unfit(std::move(error));
  } else if (error) {
    builder.warn(
        fmt::format("In {}, the terms fit the response exactly with no rows to spare, so {} rests "
                    "on its prior.",
                    in_quotes(spec.name), parameter));
  }
}

Coding learn_fixed(const Builder& builder, int outcome, int predictor, bool implicit_intercept) {
  const Formula& formula = builder.spec().outcomes[outcome].predictors[predictor].formula;
  return Coding::learn(
      formula.fixed, builder.data().dataset.outcomes[outcome].frame,
      {builder.spec().time, formula.offsets, implicit_intercept || !formula.exnex.empty()});
}

}  // namespace

int count_longitudinal_columns(const Builder& builder) {
  int count = 0;
  for (int o = 0; o < std::ssize(builder.spec().outcomes); ++o)
    if (!builder.spec().outcomes[o].is_event()) count += learn_fixed(builder, o, 0, false).size();
  return count;
}

void define_longitudinal(Builder& builder, int outcome, OutcomeStructure& structure) {
  const OutcomeSpec& spec = builder.spec().outcomes[outcome];
  const OutcomeData& data = builder.data().dataset.outcomes[outcome];
  ResponseModel& model = structure.response = read_response_model(spec, data);
  structure.response_levels = data.response_levels;
  for (const double time : data.time) structure.last_time = std::max(structure.last_time, time);
  const Family& family = *find_family(model.family);
  const bool has_cuts = family.domain == Domain::category;
  if (has_cuts && !spec.formula().exnex.empty())
    throw spec.formula().expr.error(fmt::format(
        "exnex() replaces the intercept, and the {} family has cuts instead.", family.name));
  const Responses responses = read_responses(builder.structure(), builder.data(), outcome);
  if (family.domain == Domain::successes && !data.response_levels.empty())
    builder.note(fmt::format("In outcome {}, {} is success and {} is failure.", spec.name,
                             in_quotes(data.response_levels[1]),
                             in_quotes(data.response_levels[0])));

  Coding coding = learn_fixed(builder, outcome, 0, has_cuts);
  const std::vector<double> offset = coding.offset(data.frame);
  const ResponseDefaults defaults = defaults_with_offset(model, family.domain, responses, offset);
  if (!std::isfinite(defaults.eta.location) || !std::isfinite(defaults.eta.scale))
    throw spec.response.expr.error(
        "the response or its offset is too large to compute with. Rescale it; an offset is on the "
        "scale of the link, as in offset(log(exposure)).",
        Status::invalid_data);
  const std::vector<double> working =
      working_response(model, family.domain, responses, offset, defaults.eta.location);
  const DeclaredPredictor main = builder.declare_coefficients(
      outcome, 0, std::move(coding),
      {data.frame, defaults.eta.location, defaults.eta.scale, working, has_cuts});
  builder.centre_intercept(outcome, 0, main.centring);
  review_spread(builder, outcome, model, responses, defaults.own_parameters, main);

  for (int p = 1; p < static_cast<int>(spec.predictors.size()); ++p) {
    const RoughScale rough =
        spec.predictors[p].role == Role::sigma ? defaults.log_sigma : defaults.zero;
    DeclaredPredictor declared =
        builder.declare_coefficients(outcome, p, learn_fixed(builder, outcome, p, false),
                                     {data.frame, rough.location, rough.scale});
    builder.centre_intercept(outcome, p, std::move(declared.centring));
  }
  model.parameters = declare_own(defaults.own_parameters, structure.predictors.front(), main,
                                 family.has_sigma && !model.sigma_predictor, builder.parameters());
}

Predictors make_predictors(const Structure& structure, int outcome, const Rows& rows) {
  const std::vector<PredictorSpec>& specs = structure.spec.outcomes[outcome].predictors;
  Predictors predictors;
  for (size_t p = 0; p < specs.size(); ++p) {
    Design design =
        make_design(structure.groupings, structure.outcomes[outcome].predictors[p], rows);
    if (specs[p].role == Role::main)
      predictors.eta = std::move(design);
    else
      (specs[p].role == Role::sigma ? predictors.log_sigma : predictors.zero) = std::move(design);
  }
  return predictors;
}

}  // namespace tenon
