// What a coding has learned from the data: plain values, which can be saved, and which give the
// same columns on any other rows.
#pragma once

#include <string>
#include <vector>

#include "spec/formula.hpp"

namespace tenon {

struct CodedVariable {
  enum class Kind {
    number,
    factor,
    polynomial,  // orthogonal
    powers,      // poly(raw = TRUE)
    b_spline,
    natural_spline,
    association,  // evaluates to 1: the hazard multiplies the column by the marker
  };

  Kind kind = Kind::number;
  std::string name{};
  std::string expression{};  // its value, or the argument of its basis or factor(); scale() frozen
  std::vector<std::string> levels{};
  int degree = 0;               // of a polynomial or spline
  bool intercept = false;       // whether a spline keeps its first function
  std::vector<double> knots{};  // a spline's lower boundary, inner knots and upper boundary
  std::vector<double> alpha{};  // an orthogonal polynomial's recurrence, as in R
  std::vector<double> norm2{};

  bool operator==(const CodedVariable&) const = default;
};

// A product of one column from each of some variables; the intercept is the empty product.
struct CodedColumn {
  struct Part {
    int variable;
    int index;         // of the level or the basis function
    std::string name;  // "drug=active", "ns(time)2", "value(bili)"

    bool operator==(const Part&) const = default;
  };

  std::string name{};  // "Intercept", or the parts' names joined by ":"
  std::vector<Part> parts{};
  std::vector<Association> associations{};  // among the parts; if any, its coefficient is an alpha

  bool is_intercept() const { return parts.empty(); }
  bool operator==(const CodedColumn&) const = default;
};

struct CodingState {
  std::string time{};  // the name of the time column, or empty
  std::vector<CodedVariable> variables{};
  std::vector<CodedColumn> columns{};  // in R's order
  std::vector<std::string> offsets{};  // expressions, with scale() frozen

  bool operator==(const CodingState&) const = default;
};

}  // namespace tenon
