#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "family/modifiers.hpp"
#include "numeric/error.hpp"

namespace tenon {
namespace {

// Above this, doubles skip whole numbers.
constexpr double kLargestCount = 0x1p53;

[[noreturn]] void refuse(const char* key, const std::string& message) {
  throw Error(Status::invalid_model, message, {.key = key});
}

void check_link(const char* key, Link link, std::span<const Link> allowed, std::string_view owner) {
  if (std::ranges::find(allowed, link) != allowed.end()) return;
  std::string names;
  for (const Link other : allowed) {
    names += fmt::format("{}{}", names.empty() ? "" : " or ", link_name(other));
  }
  refuse(key, fmt::format("{} does not take the {} link; use {}", owner, link_name(link), names));
}

template <class Predicate>
std::string families_with(Predicate holds) {
  std::string names;
  for (const Family* family : all_families()) {
    if (holds(*family)) names += fmt::format("{}{}", names.empty() ? "" : ", ", family->name);
  }
  return names;
}

void check_zeros(const ResponseModel& model, const Family& family) {
  if (model.zeros != Zeros::none) {
    const char* key = model.zeros == Zeros::hurdle ? "hurdle" : "zero_inflation";
    if (family.domain == Domain::category) {
      refuse(key, fmt::format("the {} family does not take {}: its lowest category already has a "
                              "probability of its own",
                              family.name, key));
    }
    check_link("zero_link", model.zero_link, kProbabilityLinks, "the zero part");
  }
  if (!model.marginal) return;
  if (family.eta_of_log_mean == nullptr) {
    refuse(
        "marginal",
        fmt::format("the {} family does not take marginal = true; these do: {}", family.name,
                    families_with([](const Family& f) { return f.eta_of_log_mean != nullptr; })));
  }
  if (model.zeros != Zeros::hurdle) {
    refuse("marginal", "marginal = true needs a two-part model; add hurdle = \"~ 1\" or remove it");
  }
}

bool is_count(double y) { return y >= 0 && y <= kLargestCount && y == std::floor(y); }

// What a response of the family is, if y is not one; otherwise empty.
std::string unmet_rule(const ResponseModel& model, Domain domain, double y, double trials) {
  if (y == 0 && model.zeros != Zeros::none) return {};
  const char* hint =
      y == 0 ? "; to model zeros, add hurdle = \"~ 1\", or censor them with censor_below" : "";
  switch (domain) {
    case Domain::real:
      break;
    case Domain::positive:
      if (y <= 0) return fmt::format("positive{}", hint);
      break;
    case Domain::proportion:
      if (y <= 0 || y >= 1) return fmt::format("strictly between 0 and 1{}", hint);
      break;
    case Domain::count:
      if (!is_count(y)) return "a count: 0, 1, 2 and so on; for a rate, use offset(log(exposure))";
      break;
    case Domain::successes:
      if (is_count(y) && y <= trials) break;
      if (trials == 1) return "0 or 1; for several trials, write cbind(successes, failures)";
      return fmt::format("a whole number from 0 to the number of trials, here {}", trials);
    case Domain::category:
      if (is_count(y - model.lowest_category) && y - model.lowest_category < model.categories)
        break;
      return fmt::format("a whole number from {} to {}", model.lowest_category,
                         model.lowest_category + model.categories - 1);
  }
  return {};
}

bool can_pass_limit(const ResponseModel& model, Domain domain, double limit, double trials,
                    Censoring side) {
  if (domain == Domain::real) return true;
  if (side == Censoring::below) {
    return limit > 0 || (limit == 0 && (is_discrete(domain) || model.zeros != Zeros::none));
  }
  if (domain == Domain::proportion) return limit < 1;
  return domain != Domain::successes || limit <= trials;
}

std::string problem_of(const ResponseModel& model, Domain domain, double y, double trials,
                       Censoring side) {
  if (!std::isfinite(y)) return fmt::format("the response is {}, but it must be finite", y);
  if (!is_count(trials)) {
    return fmt::format("the number of trials is {}, but it must be a whole number, 0 or more",
                       trials);
  }
  if (trials != 1 && domain != Domain::successes) {
    return fmt::format("the {} family takes no trials; use binomial or betabinomial", model.family);
  }
  if (side == Censoring::none) {
    const std::string rule = unmet_rule(model, domain, y, trials);
    if (rule.empty()) return {};
    return fmt::format("the response is {}, but in the {} family it must be {}", y, model.family,
                       rule);
  }
  if (can_pass_limit(model, domain, y, trials, side)) return {};
  return fmt::format(
      "the response is censored {0} {1}, but in the {2} family it cannot be at or {0} that; check "
      "the limit",
      side == Censoring::below ? "below" : "above", y, model.family);
}

}  // namespace

void check_response_model(const ResponseModel& model) {
  const Family& family = family_of(model);
  check_link("link", model.link, family.links, fmt::format("the {} family", family.name));
  check_zeros(model, family);
  if (model.sigma_predictor && !family.has_sigma) {
    refuse("sigma",
           fmt::format("the {} family has no sigma to give a formula for; these do: {}",
                       family.name, families_with([](const Family& f) { return f.has_sigma; })));
  }
  if (model.censored && family.log_tail == nullptr) {
    refuse("family",
           fmt::format("the {} family cannot be censored; remove censor_below and censor_above",
                       family.name));
  }
}

std::optional<BadResponse> find_bad_response(const ResponseModel& model, const Responses& rows) {
  const Domain domain = family_of(model).domain;
  if (domain == Domain::category && model.categories < 2 && !rows.value.empty()) {
    return BadResponse{
        0, "every response is the same, but an ordinal one needs two categories or more"};
  }
  const bool any_number = domain == Domain::real && rows.trials.empty();
  for (size_t row = 0; row < rows.value.size(); ++row) {
    if (any_number && std::isfinite(rows.value[row])) continue;
    std::string problem =
        problem_of(model, domain, rows.value[row], rows.trials.empty() ? 1 : rows.trials[row],
                   rows.censoring.empty() ? Censoring::none : rows.censoring[row]);
    if (!problem.empty()) return BadResponse{static_cast<int>(row), std::move(problem)};
  }
  return std::nullopt;
}

}  // namespace tenon
