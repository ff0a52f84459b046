#include "spec/expression.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/wording.hpp"

namespace tenon {
namespace {

bool is_operator(const std::string& name) {
  return std::string_view("+-*/^:<>=!&|~%").find(name.front()) != std::string_view::npos;
}

void write(const Expr& expr, std::string& text) {
  if (expr.kind != Expr::Kind::call) {
    text += expr.spelling;
  } else if (is_operator(expr.name)) {
    if (expr.arguments.size() == 2) write(expr.arguments.front(), text);
    text += expr.name;
    write(expr.arguments.back(), text);
  } else {
    text += expr.name == "(" ? "(" : expr.name + "(";
    for (const Expr& argument : expr.arguments) {
      if (&argument != &expr.arguments.front()) text += ',';
      if (!argument.keyword.empty()) text += argument.keyword + "=";
      write(argument, text);
    }
    text += ')';
  }
}

void collect_variables(const Expr& expr, std::vector<std::string>& names) {
  if (expr.is_variable() && std::find(names.begin(), names.end(), expr.name) == names.end()) {
    names.push_back(expr.name);
  }
  for (const Expr& argument : expr.arguments) collect_variables(argument, names);
}

// As in R, a keyword may be cut short, so long as it fits only one parameter.
size_t parameter_named(const Expr& call, const Expr& argument,
                       std::span<const std::string> parameters) {
  std::vector<size_t> fits;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i] == argument.keyword) return i;
    if (parameters[i].starts_with(argument.keyword)) fits.push_back(i);
  }
  if (fits.size() == 1) return fits.front();
  throw argument.error(fmt::format("{}() has no argument {}.{}", call.name,
                                   in_quotes(argument.keyword),
                                   did_you_mean(argument.keyword, parameters)));
}

}  // namespace

Expr Expr::constant(double value) {
  return {.spelling = fmt::format("{}", value), .number = value};
}

const Expr& Expr::without_parentheses() const {
  return is_call("(") ? arguments.front().without_parentheses() : *this;
}

std::string Expr::to_string() const {
  std::string text;
  write(*this, text);
  return text;
}

std::vector<std::string> Expr::variables() const {
  std::vector<std::string> names;
  collect_variables(*this, names);
  return names;
}

bool Expr::uses(std::string_view variable) const {
  if (is_variable()) return name == variable;
  return std::any_of(arguments.begin(), arguments.end(),
                     [&](const Expr& argument) { return argument.uses(variable); });
}

Error Expr::error(std::string_view message, Status status) const {
  if (!source) return Error(status, std::string(message));
  const std::string& text = source->text;
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  const int64_t position = 1 + std::count_if(text.begin(), text.begin() + offset, starts_character);
  return Error(
      status,
      fmt::format("{}, at character {} of {}: {}", source->key, position, in_quotes(text), message),
      {.key = source->key, .position = position});
}

std::vector<const Expr*> match_arguments(const Expr& call, std::span<const std::string> parameters,
                                         int required) {
  const auto misuse = [&](const Expr& at, std::string_view fault) {
    std::string names;
    for (const std::string& name : parameters) names += (names.empty() ? "" : ", ") + name;
    return at.error(fmt::format("{}({}) {}.", call.name, names, fault));
  };
  std::vector<const Expr*> matched(parameters.size());
  for (const Expr& argument : call.arguments) {
    if (argument.keyword.empty()) continue;
    const size_t i = parameter_named(call, argument, parameters);
    if (matched[i]) throw misuse(argument, fmt::format("is given {} twice", parameters[i]));
    matched[i] = &argument;
  }
  for (const Expr& argument : call.arguments) {
    if (!argument.keyword.empty()) continue;
    const auto open = std::find(matched.begin(), matched.end(), nullptr);
    if (open == matched.end()) throw misuse(argument, "is given too many arguments");
    *open = &argument;
  }
  for (int i = 0; i < required; ++i) {
    if (!matched[i]) throw misuse(call, fmt::format("lacks its argument {}", parameters[i]));
  }
  return matched;
}

}  // namespace tenon
