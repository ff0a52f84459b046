// A small model at one set of values, and the brute force that its event likelihood is held
// against.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "family/evaluate.hpp"
#include "model/event/event.hpp"
#include "model/model.hpp"

namespace tenon::test {

using Curve = std::function<double(double)>;

// Many two-point Gauss panels between the breaks, crowded toward the start of each piece.
inline double integrate(const Curve& f, double from, double to, std::vector<double> breaks = {},
                        int panels = 600) {
  std::erase_if(breaks, [&](double time) { return time <= from || time >= to; });
  breaks.push_back(to);
  std::sort(breaks.begin(), breaks.end());
  double sum = 0;
  for (const double end : breaks) {
    for (int k = 0; k < 2 * panels && end > from; ++k) {
      const double u = (std::floor(k / 2.0) + 0.5 + (k % 2 - 0.5) / std::sqrt(3.0)) / panels;
      const double fifth = u * u * u * u * u;
      sum += f(from + (end - from) * fifth * u) * (end - from) * 3 * fifth / panels;
    }
    from = end;
  }
  return sum;
}

// The log likelihood of a spell under a log hazard.
inline double spell(const Curve& log_hazard, double entry, double exit, bool event,
                    const std::vector<double>& breaks = {}) {
  const Curve hazard = [&](double t) { return std::exp(log_hazard(t)); };
  return (event ? log_hazard(exit) : 0) - integrate(hazard, entry, exit, breaks);
}

// The tables are named "events" and "visits". Parameters are near their starting values, which
// [initial] or fixed() may set, and random effects are arbitrary.
class EventCase {
 public:
  EventCase(std::string toml, std::string events, std::string visits = "")
      : model_(Spec::from_text(std::move(toml)), tables(std::move(events), std::move(visits))) {
    const ParameterMap& map = model_.parameter_map();
    point_ = map.initial_point();
    for (int k = 0; k < map.size(); ++k) point_[k] += 0.3 * std::sin(1.7 * k + 1);
    natural_ = map.make_natural();
    log_prior_ = map.forward(point_, natural_);
    std::vector<double> reported(map.parameters().size());
    map.report(point_, natural_, reported);
    for (size_t k = 0; k < reported.size(); ++k) values_[map.parameters()[k].name] = reported[k];

    effects_.resize(static_cast<size_t>(model_.data().subjects) * map.subject_covariance().size());
    for (size_t k = 0; k < effects_.size(); ++k) effects_[k] = 0.3 * std::cos(2.3 * k);
    for (int64_t k = 0; k < model_.random_effects().count(); ++k) {
      const RandomEffect effect = model_.random_effects().at(k);
      values_[effect.name] =
          effect.shared ? point_[map.free_count() + effect.index] : effects_[effect.index];
    }
  }

  const Model& model() const { return model_; }
  double log_prior() const { return log_prior_; }
  bool has(const std::string& name) const { return values_.contains(name); }
  double operator[](const std::string& name) const {
    if (!has(name)) throw Error(Status::internal, "there is no " + name);
    return values_.at(name);
  }

  Unknowns unknowns() const {
    const ParameterMap& map = model_.parameter_map();
    return {natural_.coefficients, std::span(point_).subspan(map.free_count()), effects_,
            map.subject_covariance().size()};
  }

  // Of one event outcome, by default the last.
  Likelihood sheets(int outcome = -1) const {
    const Structure& structure = *model_.structure();
    Likelihood likelihood{
        model_.data().subjects, {}, {}, std::vector<double>(model_.data().subjects)};
    add_event(structure, model_.data(),
              outcome < 0 ? static_cast<int>(structure.outcomes.size()) - 1 : outcome, likelihood);
    return likelihood;
  }
  std::vector<double> by_subject(int outcome = -1) const {
    return log_likelihood(sheets(outcome), unknowns());
  }
  double total(int outcome = -1) const {
    double sum = 0;
    for (const double value : by_subject(outcome)) sum += value;
    return sum;
  }

 private:
  static std::vector<Table> tables(std::string events, std::string visits) {
    std::vector<Table> tables{Table::from_csv("events", std::move(events))};
    if (!visits.empty()) tables.push_back(Table::from_csv("visits", std::move(visits)));
    return tables;
  }

  Model model_;
  std::vector<double> point_;
  Natural natural_;
  double log_prior_ = 0;
  std::vector<double> effects_;
  std::map<std::string, double> values_;
};

// The outcome "e", on the table "events".
inline std::string event_outcome(const std::string& formula, const std::string& family,
                                 const std::string& more = "", const std::string& name = "e") {
  return "[[outcome]]\nname = '" + name + "'\ndata = 'events'\nformula = \"" + formula +
         "\"\nfamily = '" + family + "'\n" + more + "\n";
}

inline const std::string kSubjectAndTime = "subject = 'id'\ntime = 'time'\n";

}  // namespace tenon::test
