// One replicate of simulation-based calibration: parameters from the prior, data given them, and
// the place of the true parameters in each engine's posterior.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "simulate/simulator.hpp"

namespace tenon {

// Of one true value, in one posterior.
struct Placement {
  double rank;   // scaled to (0, 1), on which it is uniform if the posterior is right
  bool covered;  // by the central 95% interval
  double mean;
  double sd;
};

struct Attempt {
  enum class Ending { fitted, refused, broken };

  Ending ending = Ending::fitted;
  std::string message{};                // why it was not fitted, or else its first warning
  std::vector<Placement> placements{};  // one per parameter, if it was fitted
  double seconds = 0;                   // of this thread's processor time
};

struct Replicate {
  std::vector<double> truth{};
  Attempt inla{};
  Attempt mcmc{};
};

// A model and a study of it. Replicates depend only on the seed and on their numbers.
class Experiment {
 public:
  // The folder holds model.toml and study.toml, whose sizes are multiplied by `scale`.
  Experiment(const std::string& folder, int scale, uint64_t seed);

  const std::vector<Parameter>& parameters() const;
  int subjects() const { return simulator_.study().subjects; }

  Replicate run(int number) const;
  // Writes a replicate's model file and tables, for the program to fit.
  void write(int number, const std::string& folder) const;

 private:
  Random random_of(int number) const;

  Spec spec_;
  Simulator simulator_;
  uint64_t seed_;
};

}  // namespace tenon
