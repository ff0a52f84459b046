// From terms and rows to the named columns of a design matrix, as R's model.matrix() makes them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/design/coding_state.hpp"
#include "model/design/rows.hpp"

namespace tenon {

struct CodingOptions {
  std::string time{};  // Spec::time
  std::span<const Expr> offsets{};
  // Code factors as if there were an intercept, whatever the formula says, but give it no column:
  // cuts, a baseline hazard or exnex() stand in for it.
  bool implicit_intercept = false;
  // Where variables that depend on time learn their knots and centres, if not from the frame: for
  // an event outcome, the rows that end in an event, at those times.
  std::optional<Rows> time_sample{};
};

// How a column, or the offset, varies with time between break points.
struct TimeShape {
  static constexpr int kNotPolynomial = 1000;

  bool varies = false;
  int degree = 0;  // as a polynomial in time, at most; zero for a step such as time > 2
};

// The times at which a column or the offset may jump, or lose a derivative. Each list is sorted.
struct TimeBreaks {
  std::vector<double> common;               // to all rows: knots, time > 2
  std::vector<std::vector<double>> by_row;  // besides those, as for time > surgery; or empty
};

// Immutable, and cheap to copy.
class Coding {
 public:
  using Matrix = std::vector<std::vector<double>>;  // [column][row]

  // Learns levels, knots and centres. Levels that no row has get no column.
  static Coding learn(const Terms& terms, const Frame& frame, const CodingOptions& options = {});
  explicit Coding(CodingState state);

  const CodingState& state() const;
  const std::vector<CodedColumn>& columns() const { return state().columns; }
  int size() const { return static_cast<int>(columns().size()); }

  // A value that is not finite, or a level that was not learned, is an error naming the row.
  Matrix values(const Rows& rows) const;
  // Exact derivatives in time.
  Matrix slopes(const Rows& rows) const;
  // The sum of the offsets; empty if there are none.
  std::vector<double> offset(const Rows& rows) const;

  TimeShape time_shape(int column) const;
  TimeShape offset_time_shape() const;
  // Those of the columns within (from, to), for the frame's rows; and the offset's, if asked for.
  TimeBreaks time_breaks(const Frame& frame, double from, double to,
                         bool with_offset = false) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace tenon
