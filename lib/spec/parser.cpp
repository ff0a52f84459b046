// A precedence-climbing parser for R's expressions, in which a name may end in [...].
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "numeric/wording.hpp"
#include "spec/expression.hpp"
#include "spec/limits.hpp"
#include "spec/parameter_name.hpp"

namespace tenon {
namespace {

enum Precedence {
  kTilde = 1,
  kOr,
  kAnd,
  kNot,
  kComparison,
  kSum,
  kProduct,
  kIn,
  kColon,
  kSign,
  kPower
};

struct Operator {
  std::string_view symbol;
  int precedence;
};

// Longer symbols come before their prefixes.
constexpr Operator kInfix[] = {{"~", kTilde},       {"||", kOr},         {"|", kOr},
                               {"&&", kAnd},        {"&", kAnd},         {"==", kComparison},
                               {"!=", kComparison}, {"<=", kComparison}, {">=", kComparison},
                               {"<", kComparison},  {">", kComparison},  {"+", kSum},
                               {"-", kSum},         {"*", kProduct},     {"/", kProduct},
                               {"%in%", kIn},       {":", kColon},       {"^", kPower}};
constexpr Operator kPrefix[] = {{"~", kTilde}, {"!", kNot}, {"+", kSign}, {"-", kSign}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '.' || c == '_' ||
         (c & 0x80);
}

struct Parsed {
  Expr expr;
  int height = 0;
};

class Parser {
 public:
  explicit Parser(std::shared_ptr<const Source> source)
      : source_(std::move(source)), text_(source_->text) {}

  Expr parse() {
    if (text_.size() > kMaxExpressionLength) {
      throw error(fmt::format("the limit is {} bytes.", kMaxExpressionLength), Status::limit);
    }
    Parsed whole = expression(kTilde);
    if (!rest().empty()) throw unexpected("an operator");
    return std::move(whole.expr);
  }

 private:
  Parsed expression(int least_precedence) {
    if (++nesting_ > kMaxNesting) {
      throw error(fmt::format("the limit is {} levels of nesting.", kMaxNesting), Status::limit);
    }
    Parsed left = operand();
    for (bool compared = false;;) {
      const Operator* infix = next_among(kInfix);
      if (!infix || infix->precedence < least_precedence) break;
      if (compared && infix->precedence == kComparison) {
        throw error("comparisons do not chain. Join them with &, as in a < x & x < b.");
      }
      compared = infix->precedence == kComparison;
      Parsed call = begin_call(infix->symbol);
      attach(call, std::move(left));
      attach(call, expression(infix->precedence + (infix->precedence != kPower)));
      left = std::move(call);
    }
    --nesting_;
    return left;
  }

  Parsed operand() {
    if (const Operator* prefix = next_among(kPrefix)) {
      Parsed call = begin_call(prefix->symbol);
      attach(call, expression(prefix->precedence + 1));
      return call;
    }
    const std::string_view next = rest();
    if (next.starts_with('(')) {
      Parsed group = begin_call("(");
      attach(group, expression(kOr));
      if (!accept(")")) throw unexpected("\")\"");
      return group;
    }
    if (next.starts_with('`')) return {quoted(Expr::Kind::variable)};
    if (next.starts_with('\'') || next.starts_with('"')) return {quoted(Expr::Kind::text)};
    if (next.empty() || !is_name_byte(next[0])) throw unexpected("a name, a number or \"(\"");
    if (is_digit(next[next.size() > 1 && next[0] == '.'])) return {number()};
    return name_or_call();
  }

  Expr number() {
    Expr expr = node(Expr::Kind::number);
    const auto result =
        std::from_chars(text_.data() + at_, text_.data() + text_.size(), expr.number);
    if (result.ec != std::errc{}) throw error("this number is out of range.");
    at_ = result.ptr - text_.data();
    expr.spelling = spelling_of(expr);
    return expr;
  }

  Expr quoted(Expr::Kind kind) {
    Expr expr = node(kind);
    const char mark = text_[at_++];
    for (; at_ < text_.size() && text_[at_] != mark; ++at_) {
      if (text_[at_] == '\\' && at_ + 1 < text_.size()) ++at_;
      expr.name += text_[at_];
    }
    if (at_++ == text_.size()) throw expr.error(fmt::format("this {} is never closed.", mark));
    if (mark == '`' && expr.name.empty()) throw expr.error("this name is empty.");
    expr.spelling = spelling_of(expr);
    return expr;
  }

  Parsed name_or_call() {
    if (!accept("splines::")) accept("survival::");
    Expr expr = node(Expr::Kind::variable);
    expr.name = word();
    if (expr.name.empty()) throw unexpected("a name");
    if (text_.substr(at_).starts_with('[')) {
      const size_t end = end_of_name(text_, at_);
      if (end == text_.npos) {
        throw error("this [ is never closed. A label that holds a bracket goes in backticks.");
      }
      at_ = end;
      expr.name = spelling_of(expr);
    } else if (accept("(")) {
      expr.kind = Expr::Kind::call;
      return arguments({std::move(expr)});
    }
    expr.spelling = expr.name;
    const bool truth = expr.name == "TRUE" || expr.name == "true";
    if (truth || expr.name == "FALSE" || expr.name == "false") {
      expr.kind = Expr::Kind::number;
      expr.number = truth;
    }
    return {std::move(expr)};
  }

  Parsed arguments(Parsed call) {
    if (accept(")")) return call;
    do {
      std::string name = keyword();
      attach(call, expression(kOr));
      call.expr.arguments.back().keyword = std::move(name);
    } while (accept(","));
    if (!accept(")")) throw unexpected("\",\" or \")\"");
    return call;
  }

  // Takes `name =`, if that comes next.
  std::string keyword() {
    const size_t start = at_;
    const std::string_view name = word();
    if (!name.empty() && !rest().starts_with("==") && accept("=")) return std::string(name);
    at_ = start;
    return {};
  }

  std::string_view word() {
    const std::string_view next = rest();
    const size_t length = std::find_if_not(next.begin(), next.end(), is_name_byte) - next.begin();
    at_ += length;
    return next.substr(0, length);
  }

  // What is left, from the next character that is not a space.
  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_.substr(at_);
  }

  bool accept(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }

  const Operator* next_among(std::span<const Operator> operators) {
    const std::string_view next = rest();
    for (const Operator& candidate : operators) {
      if (next.starts_with(candidate.symbol)) return &candidate;
    }
    return nullptr;
  }

  Expr node(Expr::Kind kind) const {
    return {.kind = kind, .source = source_, .offset = static_cast<int>(at_)};
  }

  std::string_view spelling_of(const Expr& expr) const {
    return text_.substr(expr.offset, at_ - expr.offset);
  }

  Parsed begin_call(std::string_view symbol) {
    Parsed call{node(Expr::Kind::call)};
    call.expr.name = symbol;
    at_ += symbol.size();
    return call;
  }

  void attach(Parsed& call, Parsed argument) const {
    call.height = std::max(call.height, argument.height + 1);
    if (call.height > kMaxChain) {
      throw error(fmt::format("the limit is {} operators in a chain.", kMaxChain), Status::limit);
    }
    call.expr.arguments.push_back(std::move(argument.expr));
  }

  Error error(std::string_view message, Status status = Status::invalid_model) const {
    return node(Expr::Kind::text).error(message, status);
  }

  Error unexpected(std::string_view wanted) {
    const std::string_view next = rest();
    if (next.empty()) return error(fmt::format("expected {}, but the text ends.", wanted));
    const std::string_view advice = next.starts_with('=') ? " To compare, write ==."
                                    : is_name_byte(next[0])
                                        ? " A name with spaces or signs goes in `backticks`."
                                        : "";
    return error(fmt::format("expected {} before {}.{}", wanted, in_quotes(next), advice));
  }

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  size_t at_ = 0;
  int nesting_ = 0;
};

}  // namespace

Expr parse_expression(std::string_view text, std::string key) {
  return Parser(std::make_shared<const Source>(Source{std::move(key), std::string(text)})).parse();
}

}  // namespace tenon
