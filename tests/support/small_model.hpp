// A small trial and models on it, for the tests of lib/model.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "family/evaluate.hpp"
#include "model/model.hpp"

namespace tenon::test {

struct Visit {
  int id, centre, rater;
  double time, dose;
  std::string arm;
  double y;
  int count, flag, grade;
  double years;  // the subject's, as is `dead`
  int dead;
};

// Twelve subjects with four visits each, in three centres and crossed with five raters.
inline std::vector<Visit> trial() {
  std::vector<Visit> visits;
  for (int i = 0; i < 48; ++i) {
    const int id = i / 4;
    const double time = (i % 4) * (0.5 + 0.02 * id);
    const double level = std::sin(2.3 * id) + 0.4 * time + 0.5 * std::sin(7.7 * i * i);
    visits.push_back({id + 1, id % 3, i % 5, time, 40 + 10 * std::cos(5.0 * id),
                      id % 2 ? "new" : "old", 5 + level, static_cast<int>(std::exp(level)),
                      level > 0.5, 1 + (level > -0.2) + (level > 0.6) + (level > 1.2),
                      2.5 + 0.37 * ((5 * id) % 12), id % 4 != 1});
  }
  return visits;
}

inline Table table_of(const std::vector<Visit>& visits) {
  std::string text = "id,centre,rater,time,dose,arm,y,count,flag,grade,years,dead\n";
  for (const Visit& v : visits)
    text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", v.id, v.centre, v.rater, v.time,
                        v.dose, v.arm, v.y, v.count, v.flag, v.grade, v.years, v.dead);
  return Table::from_csv("trial", text);
}

inline std::string outcome(std::string_view name, std::string_view formula,
                           std::string_view family = "gaussian", std::string_view keys = "") {
  return fmt::format(
      "[[outcome]]\nname = \"{}\"\ndata = \"trial\"\nformula = \"{}\"\nfamily = \"{}\"\n{}\n", name,
      formula, family, keys);
}

inline const std::string kKeys = "subject = \"id\"\ntime = \"time\"\n";

inline Model model_of(const std::string& text, const Table& table = table_of(trial())) {
  return Model(Spec::from_text(text), std::span(&table, 1));
}

// Irregular numbers of about the given size.
inline std::vector<double> wiggle(size_t count, double size, double phase = 0) {
  std::vector<double> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = size * std::sin(phase + 1 + 2.9 * i + 0.7 * i * i);
  return values;
}

// A model at one point.
struct Evaluation {
  Evaluation(const Model& model, const std::vector<double>& point)
      : natural(model.parameter_map().make_natural()),
        log_prior(model.parameter_map().forward(point, natural)) {
    const std::vector<Parameter>& parameters = model.parameter_map().parameters();
    std::vector<double> reported(parameters.size());
    model.parameter_map().report(point, natural, reported);
    for (size_t i = 0; i < reported.size(); ++i) values[parameters[i].name] = reported[i];
  }
  double operator[](const std::string& name) const { return values.at(name); }

  Natural natural;
  double log_prior;
  std::map<std::string, double> values;
};

inline double log_normal(double x, double mean, double sd) {
  return -0.5 * std::pow((x - mean) / sd, 2) - std::log(sd * std::sqrt(2 * M_PI));
}

// The names of the reported parameters, with spaces between them.
inline std::string names_of(const Model& model) {
  std::string names;
  for (const Parameter& parameter : model.parameter_map().parameters())
    names += (names.empty() ? "" : " ") + parameter.name;
  return names;
}

}  // namespace tenon::test
