// How outcomes declare their parameters. Each declaration returns an index into the coefficients
// that sheets read. The model file's priors, presets and starting values are applied afterwards, by
// name, so an outcome gives only its defaults.
#pragma once

#include <string>
#include <vector>

#include "model/prior/density.hpp"

namespace tenon {

// {"beta", {"y", "time"}} is beta[y,time]. Labels among the parts are already quoted.
struct Name {
  std::string head;
  std::vector<std::string> parts;

  std::string text() const;
};

// A location (an intercept, a cut, a log hazard) is best sampled, and given its default prior, as
//   centred value = location + sum of weight * parameter,
// where each parameter is as reported: a Weibull shape counts as itself, not as its log.
struct CentringTerm {
  int coefficient;  // of a parameter that is not itself centred
  double weight;
};
using Centring = std::vector<CentringTerm>;

struct Declaration {
  Name name;
  Density prior;  // the default; of the centred value, if there is a centring
  double start;   // likewise; a positive parameter's is as reported
  // Its posterior sd or more, in units that follow the data's; of the log, if it is positive.
  double scale = 1;
};

// The default prior of a slope or a location is normal with this many units as its sd.
inline constexpr double kPriorUnits = 2.5;

// The coefficient of a column. `unit` is the predictor's spread over the column's.
Declaration slope_declaration(Name name, double unit, double start = 0);

class Declarations {
 public:
  enum class Kind {
    real,
    positive,  // its coefficient is its log
    ordered,   // one of an increasing sequence
    unlogged,  // a second coefficient of the positive parameter `source`
    walk,      // follows from earlier values of its block and a step
  };
  struct Scalar {
    Declaration declared;
    Kind kind;
    int centring = -1;  // in centrings()
    int source = -1;
  };
  // Consecutive coefficients.
  struct Run {
    int first;
    int count;
  };
  struct Walk {
    std::vector<Run> strata;
    int order;
    Name sd;
  };

  int real(Declaration declaration);
  int positive(Declaration declaration);
  // These return the first of consecutive coefficients.
  int ordered(std::vector<Declaration> cuts);
  // Further coefficients, which hold `count` positive parameters themselves and not their logs.
  int as_reported(int first, int count);
  // Log hazards, stratum after stratum and as many in each. With an order of 1 or 2 only that many
  // of a stratum's have a prior, and the rest follow a random walk whose steps have the sd named.
  int baseline(std::vector<std::vector<Declaration>> strata, int order, Name smooth_sd);
  // Centres `count` locations, from coefficient `first` on. Once for each, at any later time.
  void centre(int first, int count, Centring centring);

  // A coefficient's starting value as declared, with its centring undone.
  double start(int coefficient) const;

  const std::vector<Scalar>& scalars() const { return scalars_; }
  const std::vector<Centring>& centrings() const { return centrings_; }
  const std::vector<Run>& sequences() const { return sequences_; }
  const std::vector<Walk>& walks() const { return walks_; }

 private:
  int add(Declaration declaration, Kind kind);

  std::vector<Scalar> scalars_;  // one per coefficient
  std::vector<Centring> centrings_;
  std::vector<Run> sequences_;
  std::vector<Walk> walks_;
};

}  // namespace tenon
