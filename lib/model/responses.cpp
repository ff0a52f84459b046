#include "model/responses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "family/event/event_family.hpp"
#include "numeric/large_vector.hpp"
#include "numeric/wording.hpp"
#include "spec/limits.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

using Role = PredictorSpec::Role;

const Family& family_of(const OutcomeSpec& outcome) {
  if (const Family* family = find_family(outcome.family)) return *family;
  if (find_event_family(outcome.family))
    throw outcome.error("family",
                        fmt::format("{} is a family of event times. Write the response as "
                                    "Surv(time, event) or Interval(lower, upper).",
                                    outcome.family));
  std::vector<std::string> names;
  for (const Family* family : all_families()) names.emplace_back(family->name);
  for (const EventFamily* family : all_event_families())
    if (!find_family(family->name)) names.emplace_back(family->name);
  throw outcome.error("family", fmt::format("there is no family {}.{}", in_quotes(outcome.family),
                                            did_you_mean(outcome.family, names)));
}

void check_keys(const OutcomeSpec& outcome) {
  const char* key = outcome.cuts               ? "cuts"
                    : outcome.smooth           ? "smooth"
                    : outcome.find(Role::cure) ? "cure"
                                               : nullptr;
  if (key) throw outcome.error(key, "this is for an event outcome, with Surv() or Interval().");
  if (!outcome.zero_link.empty() && !outcome.find(Role::hurdle) &&
      !outcome.find(Role::zero_inflation))
    throw outcome.error("zero_link", "it needs the key zero_inflation or hurdle.");
}

Link link_of(const OutcomeSpec& outcome, std::string_view key, const std::string& name,
             std::span<const Link> usual) {
  if (name.empty()) return usual.front();
  if (const std::optional<Link> link = find_link(name)) return *link;
  std::vector<std::string> names;
  for (const Link link : usual) names.emplace_back(link_name(link));
  throw outcome.error(
      key, fmt::format("there is no link {}.{}", in_quotes(name), did_you_mean(name, names)));
}

// An error about one row's response, in the first column that it is computed from.
Error response_error(const OutcomeSpec& outcome, const OutcomeData& data, int row,
                     std::string_view message) {
  const std::vector<std::string> columns = outcome.response.expr.variables();
  const std::string whole = outcome.response.expr.is_variable()
                                ? ""
                                : fmt::format("in {}, ", outcome.response.expr.to_string());
  return data.frame.origin.error(row, columns.empty() ? "" : columns.front(),
                                 whole + std::string(message));
}

void check_levels(const OutcomeSpec& outcome, const OutcomeData& data, Domain domain) {
  const std::vector<std::string>& levels = data.response_levels;
  const auto refuse = [&](std::string_view why) {
    return response_error(
        outcome, data, 0,
        fmt::format("the response has the levels {}, {}", quoted_list(levels), why));
  };
  if (domain == Domain::successes) {
    if (levels.size() != 2)
      throw refuse(
          fmt::format("but a {} one has two. Write it as a comparison, such as y == 'yes', "
                      "or list both under [levels].",
                      outcome.family));
  } else if (domain == Domain::category) {
    const auto is_number = [](const std::string& label) { return parse_number(label).has_value(); };
    if (!data.response_levels_declared && !std::ranges::all_of(levels, is_number))
      throw refuse("whose order is not known. List them under [levels], from lowest to highest.");
  } else {
    throw refuse(fmt::format("but a {} one is a number.", outcome.family));
  }
}

void learn_categories(const OutcomeSpec& outcome, const OutcomeData& data, ResponseModel& model) {
  const std::vector<double>& y = data.response.front();
  const auto [lowest, highest] = std::minmax_element(y.begin(), y.end());
  const bool text = !data.response_levels.empty();
  model.lowest_category = text ? 0 : std::floor(*lowest);
  const double count = text ? static_cast<double>(data.response_levels.size())
                            : std::ceil(*highest) - model.lowest_category + 1;
  if (count < 2)
    throw response_error(outcome, data, 0,
                         "every row is in the same category, so there is no order to model.");
  if (count > kMaxCuts + 1)
    throw response_error(
        outcome, data, static_cast<int>(highest - y.begin()),
        fmt::format("the response spans {} categories, and the limit is {}. Is this a code for a "
                    "missing value? List it under `na`.",
                    count, kMaxCuts + 1));
  model.categories = static_cast<int>(count);
}

// From this table's levels of a text response to those that the model was built with.
void recode(const OutcomeSpec& outcome, const OutcomeData& data,
            const std::vector<std::string>& levels, std::vector<double>& values) {
  if (data.response_levels == levels) return;
  for (size_t row = 0; row < values.size(); ++row) {
    const std::string label = data.response_levels.empty()
                                  ? fmt::format("{}", values[row])
                                  : data.response_levels[static_cast<size_t>(values[row])];
    const auto found = std::find(levels.begin(), levels.end(), label);
    if (found == levels.end())
      throw response_error(
          outcome, data, static_cast<int>(row),
          fmt::format("the response is {}, but the model was built with {}.", in_quotes(label),
                      levels.empty() ? "numbers" : quoted_list(levels)));
    values[row] = static_cast<double>(found - levels.begin());
  }
}

}  // namespace

ResponseModel read_response_model(const OutcomeSpec& outcome, const OutcomeData& data) {
  constexpr Link kZeroLinks[] = {Link::logit, Link::probit, Link::cloglog};
  const Family& family = family_of(outcome);
  check_keys(outcome);
  ResponseModel model{.family = outcome.family,
                      .link = link_of(outcome, "link", outcome.link, family.links),
                      .zeros = outcome.find(Role::hurdle)           ? Zeros::hurdle
                               : outcome.find(Role::zero_inflation) ? Zeros::inflated
                                                                    : Zeros::none,
                      .zero_link = link_of(outcome, "zero_link", outcome.zero_link, kZeroLinks),
                      .marginal = outcome.marginal,
                      .sigma_predictor = outcome.find(Role::sigma) != nullptr,
                      .censored = outcome.is_censored()};
  try {
    check_response_model(model);
  } catch (const Error& error) {
    throw outcome.error(error.place().key, error.what());
  }
  if (outcome.response.kind == Response::Kind::trials && family.domain != Domain::successes)
    throw outcome.response.expr.error(fmt::format(
        "cbind(successes, failures) is a binomial or betabinomial response, not a {} one.",
        outcome.family));
  if (!data.response_levels.empty()) check_levels(outcome, data, family.domain);
  if (family.domain == Domain::category) learn_categories(outcome, data, model);
  return model;
}

Responses read_responses(const Structure& structure, const Data& data, int outcome) {
  const OutcomeSpec& spec = structure.spec.outcomes[outcome];
  const OutcomeStructure& learned = structure.outcomes[outcome];
  const OutcomeData& rows = data.dataset.outcomes[outcome];
  Responses responses{large_copy(data.owners[outcome]), large_copy(rows.response.front())};
  recode(spec, rows, learned.response_levels, responses.value);
  if (spec.response.kind == Response::Kind::trials) {
    responses.trials = rows.response[1];
    for (size_t row = 0; row < responses.trials.size(); ++row)
      responses.trials[row] += responses.value[row];
  }
  for (const int8_t side : rows.censored)
    responses.censoring.push_back(side == 0  ? Censoring::none
                                  : side < 0 ? Censoring::below
                                             : Censoring::above);
  if (const std::optional<BadResponse> bad = find_bad_response(learned.response, responses))
    throw response_error(spec, rows, bad->row, bad->problem);
  return responses;
}

}  // namespace tenon
