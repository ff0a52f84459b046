// Linear predictors, and the grouping factors whose effects they read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "family/sheet.hpp"
#include "model/design/coding.hpp"

namespace tenon {

struct Grouping {
  struct Effect {
    std::string predictor;  // "y.zero"
    std::string column;     // "time"
    int block;              // effects of one block are correlated
    int position;           // among a subject's effects, or among a level's in u

    std::string name() const { return predictor + "." + column; }
  };

  std::string name;                  // as in parameter names: "id", "a:b"
  std::vector<std::string> columns;  // whose combinations of labels are its levels
  std::vector<Effect> effects{};     // in order of appearance
  // Whether its levels are the likelihood's subjects. If not, they are clusters, with effects in u.
  bool of_subjects = false;
  std::vector<std::string> levels{};  // of clusters or baskets; subjects' labels are in Data
  int offset = 0;                     // of the clusters' effects, in u
};

// One (terms | group) of a formula; or exnex(group), as an intercept for each basket.
struct RandomPart {
  Coding coding;
  int grouping;      // in Structure::groupings
  int first_effect;  // column k multiplies the grouping's effects[first_effect + k]
};

struct Predictor {
  std::string name;  // "y", "y.zero"
  std::vector<RandomPart> random{};

  // The rest is set by Builder::declare_coefficients().
  std::optional<Coding> fixed{};
  // Per column of `fixed`; -1 for a column with an association, which make_design() leaves out.
  std::vector<int> coefficients{};
  int intercept = -1;  // its coefficient, or that of EXNEX's mu; or none
  // Roughly the mean and spread of its response, on the predictor's scale and without the offset.
  double location = 0;
  double scale = 1;
};

struct DesignParts {
  bool fixed = true;
  bool offset = true;
  bool slope = false;  // the derivative in time, which has no offset
};

// The rows may be of any frame that has the columns: an outcome's own, or a marker's history.
// Subject effects are those of the subject that the caller's sheet gives each row.
Design make_design(const std::vector<Grouping>& groupings, const Predictor& predictor,
                   const Rows& rows, DesignParts parts = {});

// The effect that multiplies one column of a random part, on its own.
Design effect_design(const std::vector<Grouping>& groupings, const RandomPart& part, int column,
                     const Rows& rows);

// Of the predictor's fixed and random columns together, without the offset.
TimeShape time_shape(const Predictor& predictor, bool with_fixed = true);
TimeBreaks time_breaks(const Predictor& predictor, const Frame& frame, double from, double to,
                       bool with_fixed = true);

}  // namespace tenon
