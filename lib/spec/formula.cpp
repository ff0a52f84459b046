#include "spec/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "spec/calls.hpp"
#include "spec/evaluate.hpp"
#include "spec/limits.hpp"
#include "spec/parameter_name.hpp"
#include "spec/variable.hpp"

namespace tenon {
namespace {

using Term = std::vector<int>;

// Work, in variables handled, after which a formula counts as too large whatever it comes to.
constexpr int64_t kExpansionBudget = 1'000'000;

Term product(const Term& a, const Term& b) {
  Term both;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both;
}

// Distinct terms, in order of first appearance.
struct TermSet {
  std::vector<Term> list;
  std::set<Term> members;
};

// Where a piece of a formula stands: only a summand may be an intercept or a special term.
enum class Position { added, removed, in_product };

Position opposite(Position position) {
  if (position == Position::in_product) return position;
  return position == Position::added ? Position::removed : Position::added;
}

bool is_bar(const Expr& expr) { return expr.is_call("|") || expr.is_call("||"); }

bool is_special(const Expr& expr) {
  return is_bar(expr) || expr.is_call("offset") || expr.is_call("strata") || expr.is_call("exnex");
}

// Expands the operators by R's rules, and sets aside the special terms.
class Expander {
 public:
  explicit Expander(int64_t& work) : work_(work) {}

  Terms run(const Expr& expr) {
    Terms result;
    result.terms = expand(expr, Position::added).list;
    result.intercept = intercept_;
    std::stable_sort(result.terms.begin(), result.terms.end(),
                     [](const Term& a, const Term& b) { return a.size() < b.size(); });
    std::map<int, int> renumbered;
    for (const Term& term : result.terms) {
      for (const int variable : term) renumbered[variable];
    }
    for (auto& [old_number, new_number] : renumbered) {
      new_number = static_cast<int>(result.variables.size());
      result.variables.push_back(std::move(variables_[old_number]));
    }
    for (Term& term : result.terms) {
      for (int& variable : term) variable = renumbered[variable];
    }
    return result;
  }

  const std::vector<const Expr*>& specials() const { return specials_; }

 private:
  TermSet expand(const Expr& whole, Position position) {
    const Expr& expr = whole.without_parentheses();
    if (expr.kind == Expr::Kind::number) {
      set_intercept(expr, position);
      return {};
    }
    if (is_special(expr)) {
      set_aside(whole, position);
      return {};
    }
    if (expr.is_call("+") || expr.is_call("-")) return sum(expr, position);
    if (expr.is_call("^")) return power(expr);
    const bool nests = expr.is_call("%in%") && !expr.arguments[1].is_call("c");
    if (nests || expr.is_call(":") || expr.is_call("*") || expr.is_call("/")) return cross(expr);
    return single(whole);
  }

  void set_intercept(const Expr& number, Position position) {
    if (position == Position::in_product || (number.number != 0 && number.number != 1)) {
      throw number.error("a number cannot be a term. Arithmetic goes in I(), as in I(age / 10).");
    }
    intercept_ = (number.number == 1) == (position == Position::added);
  }

  void set_aside(const Expr& whole, Position position) {
    if (is_bar(whole)) throw whole.error("a random term needs parentheses, as in (1 | id).");
    if (position != Position::added) {
      throw whole.error(
          fmt::format("{} can only be added to a formula, with +.", whole.to_string()));
    }
    specials_.push_back(&whole.without_parentheses());
  }

  TermSet sum(const Expr& expr, Position position) {
    const bool adds = expr.is_call("+");
    TermSet left = expr.arguments.size() == 2 ? expand(expr.arguments[0], position) : TermSet{};
    const TermSet right = expand(expr.arguments.back(), adds ? position : opposite(position));
    for (const Term& term : right.list) {
      if (adds) {
        add(left, term, expr);
      } else if (left.members.erase(term)) {
        std::erase(left.list, term);
      }
    }
    return left;
  }

  TermSet power(const Expr& expr) {
    const Expr& exponent = expr.arguments[1];
    if (exponent.kind != Expr::Kind::number || exponent.number < 1 ||
        exponent.number != std::trunc(exponent.number)) {
      throw exponent.error("a power of terms is a whole number. Arithmetic goes in I().");
    }
    const TermSet base = expand(expr.arguments[0], Position::in_product);
    if (base.list.size() == 1 && exponent.number > 1) {
      throw expr.error(fmt::format(
          "in a formula ^ crosses terms, and does nothing to one. Write I({}).", expr.to_string()));
    }
    TermSet result = base;
    for (size_t k = 1; k < base.list.size() && static_cast<double>(k) < exponent.number; ++k) {
      TermSet next;
      add_products(next, base.list, result.list, expr);
      result = std::move(next);
    }
    return result;
  }

  TermSet cross(const Expr& expr) {
    const TermSet left = expand(expr.arguments[0], Position::in_product);
    const TermSet right = expand(expr.arguments[1], Position::in_product);
    TermSet result;
    if (expr.is_call("*") || expr.is_call("/")) add_products(result, left.list, {Term{}}, expr);
    if (expr.is_call("*")) add_products(result, right.list, {Term{}}, expr);
    add_products(result, expr.is_call("/") ? merged(left) : left.list,
                 expr.is_call("%in%") ? merged(right) : right.list, expr);
    return result;
  }

  static std::vector<Term> merged(const TermSet& terms) {
    Term all;
    for (const Term& term : terms.list) all = product(all, term);
    return {all};
  }

  TermSet single(const Expr& whole) {
    // As in R, y ~ x + time > 2 would compare the sum.
    for (const std::string_view logic : {"==", "!=", "<", "<=", ">", ">=", "&", "&&", "!"}) {
      if (whole.is_call(logic)) throw whole.error("a comparison goes in I(), as in I(time > 2).");
    }
    const Expr& expr = whole.without_parentheses();
    const auto entry = numbers_.emplace(expr.is_variable() ? "`" + expr.name : expr.to_string(),
                                        static_cast<int>(variables_.size()));
    if (entry.second) variables_.push_back(read_variable(expr));
    TermSet result;
    add(result, {entry.first->second}, expr);
    return result;
  }

  void add_products(TermSet& set, const std::vector<Term>& left, const std::vector<Term>& right,
                    const Expr& at) {
    for (const Term& a : left) {
      for (const Term& b : right) add(set, product(a, b), at);
    }
  }

  void add(TermSet& set, const Term& term, const Expr& at) {
    if (set.members.insert(term).second) set.list.push_back(term);
    work_ += static_cast<int64_t>(term.size());
    if (set.list.size() > kMaxTerms || work_ > kExpansionBudget) {
      throw at.error(fmt::format("this expands past the limit of {} terms.", kMaxTerms),
                     Status::limit);
    }
  }

  int64_t& work_;
  bool intercept_ = true;
  std::vector<Variable> variables_;
  std::map<std::string, int> numbers_;
  std::vector<const Expr*> specials_;
};

const std::string& column_name(const Expr& expr) {
  const Expr* factor = factor_argument(expr);
  const Expr& column = factor ? *factor : expr.without_parentheses();
  if (!column.is_variable() || !expr.keyword.empty()) throw expr.error("expected a column's name.");
  return column.name;
}

void add_random_terms(Formula& formula, const Expr& bar, int64_t& work) {
  Expander left(work), right(work);
  const Terms effects = left.run(bar.arguments[0]);
  const Terms groups = right.run(bar.arguments[1]);
  for (const Expander* side : {&left, &right}) {
    if (!side->specials().empty())
      throw side->specials()[0]->error("a random term cannot hold this.");
  }
  for (const Variable& variable : effects.variables) {
    if (variable.association)
      throw variable.expr.error("a random term cannot hold an association.");
  }
  if (!effects.intercept && effects.terms.empty()) throw bar.error("this term has no effects.");
  if (groups.terms.empty()) throw bar.arguments[1].error("expected a grouping column.");

  for (const Term& group : groups.terms) {
    if (formula.random.size() == kMaxRandomTerms) {
      throw bar.error(fmt::format("the limit is {} random terms.", kMaxRandomTerms), Status::limit);
    }
    RandomTerm term{effects, {}, {}, bar.is_call("||")};
    for (const int variable : group) {
      term.group_columns.push_back(column_name(groups.variables[variable].expr));
      term.group += (term.group.empty() ? "" : ":") + quote_label(term.group_columns.back());
    }
    formula.random.push_back(std::move(term));
  }
}

void add_special(Formula& formula, const Expr& call, int64_t& work) {
  if (is_bar(call)) return add_random_terms(formula, call, work);
  if (call.is_call("strata")) {
    if (call.arguments.empty()) throw call.error("strata() needs a column.");
    for (const Expr& argument : call.arguments) formula.strata.push_back(column_name(argument));
    return;
  }
  const Expr& argument = *match_arguments(call, std::vector<std::string>{"x"}, 1).front();
  if (call.is_call("offset")) {
    check_expression(argument);
    formula.offsets.push_back(argument);
  } else {
    if (!formula.exnex.empty()) throw call.error("a formula takes one exnex().");
    formula.exnex = column_name(argument);
  }
}

}  // namespace

std::vector<Association> Formula::associations() const {
  std::vector<Association> found;
  for (const Variable& variable : fixed.variables) {
    if (variable.association) found.push_back(*variable.association);
  }
  return found;
}

Formula expand_formula(const Expr& right) {
  int64_t work = 0;
  Expander expander(work);
  Formula formula{.fixed = expander.run(right), .expr = right};
  for (const Expr* special : expander.specials()) add_special(formula, *special, work);
  return formula;
}

}  // namespace tenon
