// Data drawn from a model.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/model.hpp"
#include "simulate/cohort.hpp"
#include "simulate/given_values.hpp"
#include "simulate/observation.hpp"
#include "simulate/truth.hpp"

namespace tenon {

struct Fit;

// One study, followed to its end.
struct Simulation {
  Truth truth;
  Cohort cohort;  // empty for the model's own subjects
  std::shared_ptr<const Roster> roster;
  std::vector<OutcomeDraw> outcomes;
};

// Immutable, and may be used from many threads. The fit is null unless parameters come from it.
class Simulator {
 public:
  // Reads the model's data only where the study needs them. With any tables it reads no file, and
  // the covariate table is among them too. Of that table it takes the columns that the model or
  // one of `analyses` uses.
  Simulator(const Spec& spec, Study study, std::span<const Table> tables = {},
            std::shared_ptr<const Fit> fit = nullptr, std::span<const Spec> analyses = {});
  // On a model's own rows, with its levels, bases, cuts and priors.
  Simulator(const Model& model, TruthSpec truth, std::shared_ptr<const Fit> fit = nullptr);

  // The same study, where something else is true.
  Simulator with_truth(TruthSpec truth) const;

  // Its parameters name Truth::values. Model(structure(), tables) has the prior that was drawn
  // from.
  const Structure& structure() const { return *structure_; }
  const Study& study() const { return study_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const ResponsePlan& responses() const { return responses_; }
  const Frame& covariate_table() const { return covariate_table_; }

  Simulation simulate(Random& random) const;
  // What has been observed when each subject has been followed for the time given, which is
  // negative for one who has not enrolled. Without times, everything.
  Observed observe(const Simulation& simulation, std::span<const double> followed = {}) const;
  // What fitting these tables by the model file would run into; empty if nothing.
  std::string obstacle_to_fitting(const Observed& observed) const;

 private:
  void learn(const Spec& spec, std::span<const Table> tables);
  void keep_own_rows(BoundRows rows);
  void settle_truth();
  std::vector<double> draw_values(Random& random) const;

  Study study_;
  std::shared_ptr<const Fit> fit_;
  std::shared_ptr<const Structure> structure_;
  ResponsePlan responses_;
  Frame covariate_table_;
  std::shared_ptr<const BoundRows> own_rows_;  // these two are null for new subjects
  std::shared_ptr<const Roster> own_roster_;
  GivenValues given_;
  std::vector<std::string> unsettled_priors_;  // see Pilot
  std::vector<std::string> warnings_;
};

}  // namespace tenon
