#include "model/design/coding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/design/basis.hpp"
#include "model/design/factor.hpp"
#include "model/design/time_dependence.hpp"
#include "numeric/large_vector.hpp"
#include "numeric/wording.hpp"
#include "spec/limits.hpp"

namespace tenon {

struct Coding::Compiled {
  CodingState state;
  std::vector<Expr> expressions{};  // per variable
  std::vector<TimeShape> shapes{};
  std::vector<Expr> offsets{};
};

namespace {

using Kind = CodedVariable::Kind;
using Matrix = Coding::Matrix;

// One variable on some rows: a factor's codes, or else its columns.
struct Block {
  std::vector<int32_t> codes{};
  Matrix columns{};

  void multiply(int index, std::vector<double>& product) const {
    double* const to = product.data();
    const size_t rows = product.size();
    if (!codes.empty()) {
      const int32_t* const code = codes.data();
#pragma omp simd
      for (size_t i = 0; i < rows; ++i) to[i] = code[i] == index ? to[i] : 0;
    } else if (!columns.empty()) {
      const double* const factor = columns[index].data();
#pragma omp simd
      for (size_t i = 0; i < rows; ++i) to[i] *= factor[i];
    }
  }
};

std::vector<double> finite_values(const Expr& expr, const Rows& rows) {
  std::vector<double> values = rows.evaluate(expr);
  rows.require_finite(expr, values);
  return values;
}

// A bare column may be read as labels, which new data can hold where the fitted data had numbers.
void refuse_text(const Expr& expr, const Rows& rows) {
  if (!expr.is_variable() || rows.replaces(expr.name) || rows.size() == 0) return;
  const Column& column = rows.frame().column(expr.name);
  if (!column.numbers.empty()) return;
  const int32_t row = rows.frame_row(0);
  throw rows.frame().origin.error(
      row, expr.name,
      fmt::format("{} is not a number, but the model was fitted with numbers in this column.",
                  in_quotes(column.labels[column.codes[row]])));
}

Block value_block(const CodedVariable& variable, const Expr& expr, const Rows& rows) {
  if (variable.kind == Kind::factor) return {factor_codes(expr, rows, variable.levels)};
  refuse_text(expr, rows);
  Block block;
  std::vector<double> x = finite_values(expr, rows);
  if (is_basis(variable)) {
    block.columns = evaluate_basis(variable, x, false);
  } else {
    block.columns.push_back(std::move(x));
  }
  return block;
}

Block slope_block(const CodedVariable& variable, const Expr& expr, const Rows& rows,
                  const std::string& time) {
  Block block{.columns = {rows.differentiate(expr, time)}};
  if (!is_basis(variable)) return block;
  Block chained{.columns = evaluate_basis(variable, rows.evaluate(expr), true)};
  for (std::vector<double>& column : chained.columns) block.multiply(0, column);
  return chained;
}

void require_finite(const std::vector<double>& values, const Rows& rows, std::string_view what,
                    const CodedColumn& column) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    throw rows.frame().origin.error(rows.frame_row(i), {},
                                    fmt::format("the {} of {} is not finite.", what, column.name));
  }
}

std::vector<Block> value_blocks(const CodingState& state, const std::vector<Expr>& expressions,
                                const Rows& rows) {
  if (static_cast<int64_t>(rows.size() * state.columns.size()) > kMaxDesignCells) {
    throw Error(
        Status::limit,
        fmt::format("{}: {} rows by {} columns is past the limit of {} numbers in a design.",
                    rows.frame().origin.table, rows.size(), state.columns.size(), kMaxDesignCells));
  }
  std::vector<Block> blocks;
  for (size_t v = 0; v < expressions.size(); ++v) {
    blocks.push_back(value_block(state.variables[v], expressions[v], rows));
  }
  return blocks;
}

TimeShape shape_of(const CodedVariable& variable, const Expr& expr, const std::string& time) {
  TimeShape shape = time_shape_of(expr, time);
  if (variable.kind == Kind::factor) shape.degree = 0;
  if (is_basis(variable)) shape.degree *= variable.degree;
  return shape;
}

}  // namespace

Coding::Coding(CodingState state) {
  Compiled compiled{std::move(state)};
  for (const CodedVariable& variable : compiled.state.variables) {
    const Expr& expr = compiled.expressions.emplace_back(
        variable.kind == Kind::association ? Expr::constant(1)
                                           : parse_expression(variable.expression, "formula"));
    compiled.shapes.push_back(shape_of(variable, expr, compiled.state.time));
  }
  for (const std::string& offset : compiled.state.offsets) {
    compiled.offsets.push_back(parse_expression(offset, "offset"));
  }
  compiled_ = std::make_shared<const Compiled>(std::move(compiled));
}

const CodingState& Coding::state() const { return compiled_->state; }

Matrix Coding::values(const Rows& rows) const {
  const std::vector<Block> blocks = value_blocks(state(), compiled_->expressions, rows);
  Matrix matrix;
  for (const CodedColumn& column : columns()) {
    std::vector<double>& product = matrix.emplace_back(large_vector(rows.size(), 1.0));
    int numbers = 0;
    for (const auto& part : column.parts) {
      blocks[part.variable].multiply(part.index, product);
      const CodedVariable& variable = state().variables[part.variable];
      numbers += is_basis(variable) ? 2 : variable.kind != Kind::factor;
    }
    // One plain variable has been checked already.
    if (numbers > 1) require_finite(product, rows, "value", column);
  }
  return matrix;
}

Matrix Coding::slopes(const Rows& rows) const {
  const std::vector<Block> blocks = value_blocks(state(), compiled_->expressions, rows);
  std::vector<Block> slopes(blocks.size());
  for (size_t v = 0; v < blocks.size(); ++v) {
    if (compiled_->shapes[v].degree == 0) continue;
    slopes[v] = slope_block(state().variables[v], compiled_->expressions[v], rows, state().time);
  }
  Matrix matrix;
  for (const CodedColumn& column : columns()) {
    std::vector<double>& sum = matrix.emplace_back(rows.size(), 0.0);
    for (const auto& varied : column.parts) {
      if (slopes[varied.variable].columns.empty()) continue;
      std::vector<double> product = slopes[varied.variable].columns[varied.index];
      for (const auto& part : column.parts) {
        if (&part != &varied) blocks[part.variable].multiply(part.index, product);
      }
      for (size_t i = 0; i < sum.size(); ++i) sum[i] += product[i];
    }
    require_finite(sum, rows, "slope", column);
  }
  return matrix;
}

std::vector<double> Coding::offset(const Rows& rows) const {
  std::vector<double> sum(compiled_->offsets.empty() ? 0 : rows.size());
  for (const Expr& expr : compiled_->offsets) {
    const std::vector<double> values = finite_values(expr, rows);
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += values[i];
  }
  return sum;
}

TimeShape Coding::time_shape(int column) const {
  TimeShape product;
  for (const auto& part : columns()[column].parts) {
    const TimeShape shape = compiled_->shapes[part.variable];
    product = {product.varies || shape.varies,
               std::min(product.degree + shape.degree, TimeShape::kNotPolynomial)};
  }
  return product;
}

TimeShape Coding::offset_time_shape() const {
  TimeShape sum;
  for (const Expr& expr : compiled_->offsets) {
    const TimeShape shape = time_shape_of(expr, state().time);
    sum = {sum.varies || shape.varies, std::max(sum.degree, shape.degree)};
  }
  return sum;
}

TimeBreaks Coding::time_breaks(const Frame& frame, double from, double to, bool with_offset) const {
  BreakFinder finder(frame, state().time, from, to);
  for (size_t v = 0; v < compiled_->expressions.size(); ++v) {
    finder.add_switches(compiled_->expressions[v]);
    finder.add_crossings(compiled_->expressions[v], state().variables[v].knots);
  }
  if (with_offset) {
    for (const Expr& expr : compiled_->offsets) finder.add_switches(expr);
  }
  return finder.finish();
}

}  // namespace tenon
