// A formula, expanded into terms by R's rules.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/expression.hpp"

namespace tenon {

// How an event's hazard reads another outcome.
struct Association {
  enum class Kind { value, slope, area, mean, deviation, effects };

  Kind kind;
  std::string outcome;
  double lag = 0;
  std::string name{};  // as in "value(bili,lag=1)"

  bool operator==(const Association&) const = default;
};

// What terms are products of: a column, an expression, factor(), a basis or an association.
struct Variable {
  std::string name;  // as typed, without spaces; a basis keeps only its first argument
  Expr expr;
  std::optional<Association> association{};
};

struct Terms {
  bool intercept = true;
  std::vector<Variable> variables{};  // those that some term has, in order of first appearance
  // Each is an ascending list of variables. Main effects come first, then pairs, and so on.
  std::vector<std::vector<int>> terms{};
};

// (effects | group). `a/b` has become two of these, with groups `a` and `a:b`.
struct RandomTerm {
  Terms effects;
  std::string group;                       // as in parameter names: "id", "a:b"
  std::vector<std::string> group_columns;  // whose combinations of labels are its levels
  bool independent = false;                // written with ||
};

// The right of a formula.
struct Formula {
  Terms fixed{};  // associations and their interactions too
  std::vector<RandomTerm> random{};
  std::vector<Expr> offsets{};        // the arguments of offset()
  std::vector<std::string> strata{};  // the columns in strata()
  std::string exnex{};                // the column in exnex(), or empty
  Expr expr{};                        // all of it: expr.error(message) blames the formula

  std::vector<Association> associations() const;
};

// The left of a formula.
struct Response {
  enum class Kind {
    value,     // y
    trials,    // cbind(successes, failures)
    surv,      // Surv(time, event)
    counting,  // Surv(start, stop, event)
    interval,  // Interval(lower, upper)
  };

  Kind kind = Kind::value;
  std::vector<Expr> arguments{};  // in the order above; Surv(time) has the event 1
  Expr expr{};                    // all of it

  bool is_event() const { return kind != Kind::value && kind != Kind::trials; }
};

Response read_response(const Expr& left);
Formula expand_formula(const Expr& right);

}  // namespace tenon
