// Fits to predict from, cut down to a few draws so that brute force can follow each of them.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "inla/inla.hpp"
#include "model/model.hpp"
#include "predict/prediction.hpp"
#include "support/test.hpp"

namespace tenon::test {

inline constexpr int kKeptDraws = 4;

inline std::shared_ptr<const Model> pbc_model(const std::string& outcomes) {
  return std::make_shared<const Model>(Spec::from_text("subject = 'id'\ntime = 'time'\n" + outcomes,
                                                       source_path("docs/examples/pbc")));
}

inline std::shared_ptr<const Model> csv_model(const std::string& text, const std::string& csv) {
  return std::make_shared<const Model>(Spec::from_text(text),
                                       std::vector{Table::from_csv("d", csv)});
}

inline std::string outcome(const std::string& name, const std::string& data,
                           const std::string& formula, const std::string& family,
                           const std::string& more = "") {
  return "[[outcome]]\nname = '" + name + "'\ndata = '" + data + "'\nformula = \"" + formula +
         "\"\nfamily = '" + family + "'\n" + more + "\n";
}

inline Draws first_draws(const Draws& all) {
  Draws kept(all.variables(), 1, kKeptDraws);
  for (int v = 0; v < all.variables(); ++v)
    std::copy_n(all.of(v).begin(), kKeptDraws, kept.of(v).begin());
  return kept;
}

inline Fit few_draws(const std::shared_ptr<const Model>& model) {
  Fit fit = fit_inla(model, {.tolerance = 0.3}, {});
  const JointDraws& all = fit.draws();
  const auto kept = std::make_shared<JointDraws>(
      JointDraws{first_draws(all.values), first_draws(all.points), first_draws(all.effects)});
  fit.draws = [kept]() -> const JointDraws& { return *kept; };
  return fit;
}

// One draw's parameters, by name.
struct ParametersAt {
  const Fit& fit;
  int draw;

  double operator()(const std::string& name) const {
    const auto found = std::ranges::find(fit.parameters, name, &Parameter::name);
    check(found != fit.parameters.end(), name, __FILE__, __LINE__);
    return fit.draws().values.of(static_cast<int>(found - fit.parameters.begin()))[draw];
  }
};

template <class Function>
double posterior_mean(const Fit& fit, Function f) {
  double sum = 0;
  for (int d = 0; d < kKeptDraws; ++d) sum += f(ParametersAt{fit, d});
  return sum / kKeptDraws;
}

// By the midpoint rule.
template <class Function>
double integral(double from, double to, int steps, Function f) {
  double sum = 0;
  for (int k = 0; k < steps; ++k) sum += f(from + (to - from) * (k + 0.5) / steps);
  return sum * (to - from) / steps;
}

inline OutcomeTable rows_for(const std::string& outcome, const std::string& csv) {
  return {outcome, Table::from_csv(outcome + ".csv", csv)};
}

inline bool mentions(const std::vector<std::string>& sentences, const std::string& words) {
  return std::ranges::any_of(sentences, [&](auto& one) { return one.find(words) != one.npos; });
}

}  // namespace tenon::test
