// The syntax tree of formulas, responses, quantities and priors, in R's notation.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/error.hpp"

namespace tenon {

// What the user wrote, and under which key of the model file or option.
struct Source {
  std::string key;
  std::string text;
};

struct Expr {
  enum class Kind {
    number,    // TRUE and FALSE too
    text,      // 'dead'
    variable,  // a column, or a whole parameter name such as beta[y,time]
    call,      // a function, an operator such as "+" or "~", or "(" for parentheses
  };

  Kind kind = Kind::number;
  std::string name{};      // of the variable, function or operator, or the text; without quotes
  std::string spelling{};  // of a number, text or variable, as typed
  double number = 0;
  std::vector<Expr> arguments{};
  std::string keyword{};  // if it is an argument given as `keyword = value`
  std::shared_ptr<const Source> source{};
  int offset = 0;  // in bytes, into the source's text

  static Expr constant(double value);

  bool is_variable() const { return kind == Kind::variable; }
  bool is_call(std::string_view function) const { return kind == Kind::call && name == function; }
  const Expr& without_parentheses() const;

  // As typed, without spaces. Parsing it gives the same tree.
  std::string to_string() const;
  // Distinct, in order of first appearance.
  std::vector<std::string> variables() const;
  bool uses(std::string_view variable) const;

  // An error that shows the key, the source and this node's position in it.
  Error error(std::string_view message, Status status = Status::invalid_model) const;
};

// Checks the syntax only; see check_expression(). `key` says in messages where the text is from.
Expr parse_expression(std::string_view text, std::string key);

// A call's arguments in the order of `parameters`, matched by keyword and then by position. Null
// stands for one that is not given; the first `required` must be.
std::vector<const Expr*> match_arguments(const Expr& call, std::span<const std::string> parameters,
                                         int required);

}  // namespace tenon
