#include "spec/elementwise.hpp"

#include <cmath>
#include <functional>
#include <numbers>

namespace tenon {
namespace {

double expit(double x) { return 1 / (1 + std::exp(-x)); }
double same(double x) { return x; }
double unit(double) { return 1; }
double zero(double, double) { return 0; }
double one(double, double) { return 1; }

template <class Test>
double holds(double x, double y) {
  return std::isunordered(x, y) ? NAN : Test{}(x, y);
}

template <class Test>
double pick(double x, double y) {
  return std::isunordered(x, y) ? NAN : Test{}(x, y) ? x : y;
}

constexpr UnaryFunction kUnary[] = {
    {"(", same, unit},
    {"+", same, unit},
    {"I", same, unit},
    {"-", [](double x) { return 0 - x; }, [](double) { return -1.0; }},
    {"!", [](double x) { return holds<std::equal_to<>>(x, 0); }, [](double) { return 0.0; }},
    {"log", [](double x) { return std::log(x); }, [](double x) { return 1 / x; }},
    {"log2", [](double x) { return std::log2(x); },
     [](double x) { return std::numbers::log2e / x; }},
    {"log10", [](double x) { return std::log10(x); },
     [](double x) { return std::numbers::log10e / x; }},
    {"log1p", [](double x) { return std::log1p(x); }, [](double x) { return 1 / (1 + x); }},
    {"exp", [](double x) { return std::exp(x); }, [](double x) { return std::exp(x); }},
    {"sqrt", [](double x) { return std::sqrt(x); }, [](double x) { return 0.5 / std::sqrt(x); }},
    {"abs", [](double x) { return std::abs(x); }, [](double x) { return x < 0 ? -1.0 : 1.0; }},
    {"logit", [](double x) { return std::log(x / (1 - x)); },
     [](double x) { return 1 / (x * (1 - x)); }},
    {"expit", expit, [](double x) { return expit(x) * expit(-x); }},
};

constexpr BinaryFunction kBinary[] = {
    {"+", [](double x, double y) { return x + y; }, one, one},
    {"-", [](double x, double y) { return x - y; }, one, [](double, double) { return -1.0; }},
    {"*", [](double x, double y) { return x * y; }, [](double, double y) { return y; },
     [](double x, double) { return x; }},
    {"/", [](double x, double y) { return x / y; }, [](double, double y) { return 1 / y; },
     [](double x, double y) { return -x / (y * y); }},
    {"^", [](double x, double y) { return y == 2 ? x * x : std::pow(x, y); },
     [](double x, double y) { return y == 0 ? 0 : y * std::pow(x, y - 1); },
     [](double x, double y) { return x == 0 ? 0 : std::pow(x, y) * std::log(x); }},
    {"==", holds<std::equal_to<>>, zero, zero},
    {"!=", holds<std::not_equal_to<>>, zero, zero},
    {"<", holds<std::less<>>, zero, zero},
    {"<=", holds<std::less_equal<>>, zero, zero},
    {">", holds<std::greater<>>, zero, zero},
    {">=", holds<std::greater_equal<>>, zero, zero},
    {"&", holds<std::logical_and<>>, zero, zero},
    {"&&", holds<std::logical_and<>>, zero, zero},
    {"|", holds<std::logical_or<>>, zero, zero},
    {"||", holds<std::logical_or<>>, zero, zero},
    {"pmin", pick<std::less<>>, holds<std::less<>>, holds<std::greater_equal<>>},
    {"pmax", pick<std::greater<>>, holds<std::greater<>>, holds<std::less_equal<>>},
};

template <class Function>
const Function* find(std::span<const Function> functions, const Expr& call, size_t arity) {
  for (const Function& function : functions) {
    if (call.arguments.size() == arity && call.is_call(function.name)) return &function;
  }
  return nullptr;
}

}  // namespace

std::span<const UnaryFunction> unary_functions() { return kUnary; }
std::span<const BinaryFunction> binary_functions() { return kBinary; }

const UnaryFunction* find_unary(const Expr& call) { return find(unary_functions(), call, 1); }
const BinaryFunction* find_binary(const Expr& call) { return find(binary_functions(), call, 2); }

}  // namespace tenon
