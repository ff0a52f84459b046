#include "family/expression.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/expression.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

struct Sum : RowKernel<Sum> {
  static HWY_INLINE auto evaluate(Variable<0> a, Variable<1> b) { return a + b; }
};

struct Difference : RowKernel<Difference> {
  static HWY_INLINE auto evaluate(Variable<0> a, Variable<1> b) { return a - b; }
};

struct Product : RowKernel<Product> {
  static HWY_INLINE auto evaluate(Variable<0> a, Variable<1> b) { return a * b; }
};

struct Exp : RowKernel<Exp> {
  static HWY_INLINE auto evaluate(Variable<0> x) { return exp(x); }
};

struct ExpMinus : RowKernel<ExpMinus> {
  static HWY_INLINE auto evaluate(Variable<0> x) { return exp(-x); }
};

struct MinusLog1mExp : RowKernel<MinusLog1mExp> {
  static HWY_INLINE auto evaluate(Variable<0> x) { return -log1m_exp(x); }
};

struct Log1mExp : RowKernel<Log1mExp> {
  static HWY_INLINE auto evaluate(Variable<0> x) { return log1m_exp(x); }
};

struct LogAddExp : RowKernel<LogAddExp> {
  static HWY_INLINE auto evaluate(Variable<0> a, Variable<1> b) { return log_add_exp(a, b); }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

constexpr RowFunction kSum = TENON_ROW_FUNCTION(Sum);
constexpr RowFunction kDifference = TENON_ROW_FUNCTION(Difference);
constexpr RowFunction kProduct = TENON_ROW_FUNCTION(Product);
constexpr RowFunction kExp = TENON_ROW_FUNCTION(Exp);
constexpr RowFunction kExpMinus = TENON_ROW_FUNCTION(ExpMinus);
constexpr RowFunction kMinusLog1mExp = TENON_ROW_FUNCTION(MinusLog1mExp);
constexpr RowFunction kLog1mExp = TENON_ROW_FUNCTION(Log1mExp);
constexpr RowFunction kLogAddExp = TENON_ROW_FUNCTION(LogAddExp);

}  // namespace

Expression constant(Sheet& sheet, std::vector<double> values) {
  return {&sheet, sheet.add(Sheet::Constant{std::move(values)})};
}

Expression constant(Sheet& sheet, double value) {
  return constant(sheet, std::vector<double>(sheet.rows(), value));
}

Expression coefficient(Sheet& sheet, int index) {
  return {&sheet, sheet.add(Sheet::Coefficient{index})};
}

Expression call(const RowFunction& function, std::initializer_list<Expression> inputs) {
  Sheet& sheet = *inputs.begin()->sheet;
  Sheet::Function column{&function, {}};
  for (const Expression& input : inputs) column.inputs.push_back(input.column);
  return {&sheet, sheet.add(std::move(column))};
}

void add_term(Expression term) { term.sheet->terms.push_back(term.column); }

Expression operator+(Expression a, Expression b) { return call(kSum, {a, b}); }
Expression operator-(Expression a, Expression b) { return call(kDifference, {a, b}); }
Expression operator*(Expression a, Expression b) { return call(kProduct, {a, b}); }
Expression exp(Expression x) { return call(kExp, {x}); }
Expression exp_minus(Expression x) { return call(kExpMinus, {x}); }
Expression minus_log1m_exp(Expression x) { return call(kMinusLog1mExp, {x}); }
Expression log1m_exp(Expression x) { return call(kLog1mExp, {x}); }
Expression log_add_exp(Expression a, Expression b) { return call(kLogAddExp, {a, b}); }

}  // namespace tenon
#endif
