// Learns a coding: each variable's levels or basis, then the columns of each term.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/design/basis.hpp"
#include "model/design/coding.hpp"
#include "model/design/factor.hpp"
#include "numeric/wording.hpp"
#include "spec/limits.hpp"
#include "spec/parameter_name.hpp"

namespace tenon {
namespace {

using Kind = CodedVariable::Kind;
using Part = CodedColumn::Part;

void check_level_count(const Variable& variable, const std::vector<std::string>& levels) {
  if (levels.size() < 2) {
    throw variable.expr.error(
        fmt::format("the factor {} has only one level in the data, {}. Take it out of the formula.",
                    variable.name, quoted_list(levels)),
        Status::invalid_data);
  }
  if (levels.size() > kMaxFactorLevels) {
    throw variable.expr.error(
        fmt::format("the factor {} has {} levels, and the limit is {}. A grouping factor, as in "
                    "(1 | g), may have any number.",
                    variable.name, levels.size(), kMaxFactorLevels),
        Status::limit);
  }
}

CodedVariable learn_variable(const Variable& variable, const Rows& rows) {
  CodedVariable coded{.name = variable.name};
  if (variable.association) {
    coded.kind = Kind::association;
    return coded;
  }
  const std::optional<BasisCall> basis = as_basis(variable.expr);
  const Expr* factor = factor_argument(variable.expr);
  const Expr expr = rows.freeze_scales(basis ? *basis->x : factor ? *factor : variable.expr);
  coded.expression = expr.to_string();
  if (basis) {
    std::vector<double> sample = rows.evaluate(expr);
    rows.require_finite(*basis->x, sample);
    learn_basis(coded, *basis, std::move(sample));
  } else if (factor || (expr.is_variable() && !rows.replaces(expr.name) &&
                        rows.frame().column(expr.name).is_factor)) {
    coded.kind = Kind::factor;
    coded.levels = factor_levels(expr, rows);
    check_level_count(variable, coded.levels);
  }
  return coded;
}

// R's rule: a factor in a term loses its first level if the rest of the term is already in the
// model, as part of an earlier term.
bool margin_is_present(const Terms& terms, size_t term, int variable) {
  std::vector<int> rest = terms.terms[term];
  std::erase(rest, variable);
  return std::any_of(terms.terms.begin(), terms.terms.begin() + term, [&](const auto& earlier) {
    return std::includes(earlier.begin(), earlier.end(), rest.begin(), rest.end());
  });
}

std::vector<Part> parts_of(const CodedVariable& coded, int variable, bool contrasts) {
  std::vector<Part> parts;
  if (coded.kind == Kind::factor) {
    for (int k = contrasts; k < static_cast<int>(coded.levels.size()); ++k) {
      parts.push_back({variable, k, coded.name + "=" + quote_label(coded.levels[k])});
    }
  } else if (is_basis(coded)) {
    for (int k = 0; k < basis_size(coded); ++k) {
      parts.push_back({variable, k, coded.name + std::to_string(k + 1)});
    }
  } else {
    parts.push_back({variable, 0, coded.name});
  }
  return parts;
}

// Each column times each part; as in R, the earlier variables vary fastest.
std::vector<CodedColumn> crossed(const std::vector<CodedColumn>& columns,
                                 const std::vector<Part>& parts, const Variable& variable) {
  std::vector<CodedColumn> result;
  for (const Part& part : parts) {
    for (CodedColumn column : columns) {
      column.name += (column.parts.empty() ? "" : ":") + part.name;
      column.parts.push_back(part);
      if (variable.association) column.associations.push_back(*variable.association);
      result.push_back(std::move(column));
    }
  }
  return result;
}

void add_columns(CodingState& state, const Terms& terms, bool spans_constant) {
  std::set<std::string> names;
  if (!state.columns.empty()) names.insert(state.columns.front().name);
  for (size_t t = 0; t < terms.terms.size(); ++t) {
    const std::vector<int>& term = terms.terms[t];
    std::vector<CodedColumn> columns(1);
    for (const int v : term) {
      const bool is_factor = state.variables[v].kind == Kind::factor;
      const bool contrasts =
          is_factor && (term.size() == 1 ? spans_constant : margin_is_present(terms, t, v));
      spans_constant = spans_constant || (is_factor && term.size() == 1);
      const std::vector<Part> parts = parts_of(state.variables[v], v, contrasts);
      if (state.columns.size() + columns.size() * parts.size() > kMaxColumns) {
        throw terms.variables[v].expr.error(
            fmt::format("this takes the formula past the limit of {} columns.", kMaxColumns),
            Status::limit);
      }
      columns = crossed(columns, parts, terms.variables[v]);
    }
    for (CodedColumn& column : columns) {
      if (!names.insert(column.name).second) {
        throw terms.variables[term.back()].expr.error(fmt::format(
            "two coefficients would be named {}. Rename a column, or wrap one use in I().",
            in_quotes(column.name)));
      }
      state.columns.push_back(std::move(column));
    }
  }
}

}  // namespace

Coding Coding::learn(const Terms& terms, const Frame& frame, const CodingOptions& options) {
  const auto sample_for = [&](const Expr& expr) {
    return options.time_sample && expr.uses(options.time) ? *options.time_sample : Rows(frame);
  };
  CodingState state{.time = options.time};
  for (const Variable& variable : terms.variables) {
    state.variables.push_back(learn_variable(variable, sample_for(variable.expr)));
  }
  for (const Expr& offset : options.offsets) {
    state.offsets.push_back(sample_for(offset).freeze_scales(offset).to_string());
  }
  if (terms.intercept && !options.implicit_intercept) state.columns.push_back({"Intercept"});
  add_columns(state, terms, terms.intercept || options.implicit_intercept);
  return Coding(std::move(state));
}

}  // namespace tenon
