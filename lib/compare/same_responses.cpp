#include "compare/same_responses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "posterior/units.hpp"

namespace tenon {
namespace {

// A row's response, as its likelihood reads it.
struct Observation {
  int32_t unit;
  Response::Kind kind;
  int8_t censored = 0;
  double values[3] = {};

  auto key() const { return std::tie(unit, kind, censored, values[0], values[1], values[2]); }
};

std::vector<Observation> sorted_observations(const Model& model) {
  const Units units = find_units(model);
  std::vector<Observation> all;
  for (size_t o = 0; o < units.of_row.size(); ++o) {
    const OutcomeData& data = model.data().dataset.outcomes[o];
    for (int row = 0; row < data.frame.rows(); ++row) {
      Observation seen{units.of_row[o][row], model.structure()->spec.outcomes[o].response.kind};
      if (!data.censored.empty()) seen.censored = data.censored[row];
      for (size_t k = 0; k < data.response.size(); ++k) {
        seen.values[k] = std::isnan(data.response[k][row]) ? INFINITY : data.response[k][row];
      }
      all.push_back(seen);
    }
  }
  std::ranges::sort(all, {}, &Observation::key);
  return all;
}

std::string unit_of(const Spec& spec) {
  return spec.subject.empty() ? "rows" : "the subjects in " + in_quotes(spec.subject);
}

// For responses that are different functions of the same columns.
std::string rescaled_response(const Spec& a, const Spec& b) {
  for (const OutcomeSpec& ours : a.outcomes) {
    for (const OutcomeSpec& theirs : b.outcomes) {
      const Expr& first = ours.response.expr;
      const Expr& second = theirs.response.expr;
      if (ours.response.kind != Response::Kind::value) continue;
      if (first.variables() != second.variables() || first.to_string() == second.to_string())
        continue;
      return fmt::format(
          "one is a model of {} and the other of {}, and likelihoods on different scales cannot be "
          "compared. Give both the same response: for a Gaussian model of log(y), write y with "
          "family = \"lognormal\"",
          first.to_string(), second.to_string());
    }
  }
  return {};
}

std::string what_differs(const Model& a, const Model& b) {
  const Spec& ours = a.structure()->spec;
  const Spec& theirs = b.structure()->spec;
  if (ours.subject.empty() != theirs.subject.empty()) {
    return fmt::format("one leaves out {} and the other {}. Give both the same `subject` key",
                       unit_of(ours), unit_of(theirs));
  }
  const std::vector<Observation> first = sorted_observations(a);
  const std::vector<Observation> second = sorted_observations(b);
  if (first.size() != second.size()) {
    return fmt::format(
        "they have {} and {} responses. Use the same outcomes, and drop a row that "
        "one model cannot use from both",
        first.size(), second.size());
  }
  if (a.data().dataset.subjects != b.data().dataset.subjects) return "their subjects differ";
  if (std::ranges::equal(first, second, {}, &Observation::key, &Observation::key)) return {};
  if (std::string reason = rescaled_response(ours, theirs); !reason.empty()) return reason;
  return ours.subject.empty() ? "their responses differ, or are in another order"
                              : "their responses differ";
}

// How many responses have a probability, and how many a density.
std::pair<int64_t, int64_t> count_measures(const Model& model) {
  std::pair<int64_t, int64_t> counts;
  for (size_t o = 0; o < model.structure()->outcomes.size(); ++o) {
    const OutcomeStructure& outcome = model.structure()->outcomes[o];
    if (outcome.event) continue;
    const Domain domain = find_family(outcome.response.family)->domain;
    const bool discrete =
        domain == Domain::count || domain == Domain::successes || domain == Domain::category;
    for (const double value : model.data().dataset.outcomes[o].response.front()) {
      const bool mass = discrete || (value == 0 && outcome.response.zeros != Zeros::none);
      ++(mass ? counts.first : counts.second);
    }
  }
  return counts;
}

}  // namespace

void require_same_responses(const NamedFit& a, const NamedFit& b) {
  if (a.fit->model == b.fit->model) return;
  const std::string reason = what_differs(*a.fit->model, *b.fit->model);
  if (reason.empty()) return;
  throw Error(Status::mismatch, fmt::format("{} and {} are not fits of the same data: {}.",
                                            in_quotes(a.name), in_quotes(b.name), reason));
}

std::string measure_warning(const NamedFit& a, const NamedFit& b) {
  if (count_measures(*a.fit->model) == count_measures(*b.fit->model)) return {};
  return fmt::format(
      "{} and {} differ in which responses have a probability and which a density. These can be "
      "compared only if the responses are whole numbers and the density varies little over one.",
      in_quotes(a.name), in_quotes(b.name));
}

}  // namespace tenon
