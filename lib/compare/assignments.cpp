#include "compare/assignments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/error.hpp"
#include "numeric/wording.hpp"
#include "spec/parameter_name.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

// The first of the marks outside a name's brackets and a call's parentheses; or the text's end.
size_t find_outside(std::string_view text, std::string_view marks) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[') {
      at = std::min(end_of_name(text, at), text.size()) - 1;
    } else if (depth == 0 && marks.find(text[at]) != std::string_view::npos) {
      return at;
    } else {
      depth = std::max(0, depth + (text[at] == '(') - (text[at] == ')'));
    }
  }
  return text.size();
}

// Removes the text up to `end`, and the mark there.
std::string_view take(std::string_view& text, size_t end) {
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return trim(taken);
}

std::string unquoted(std::string_view text) {
  const bool quoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

}  // namespace

std::vector<Assignment> read_assignments(std::string_view text, std::string_view form) {
  std::vector<Assignment> pairs;
  while (!text.empty()) {
    std::string_view line = take(text, text.find('\n'));
    line = line.substr(0, find_outside(line, "#"));
    while (!line.empty()) {
      const std::string_view whole = take(line, find_outside(line, ";,"));
      if (whole.empty()) continue;
      std::string_view right = whole;
      const std::string_view left = take(right, find_outside(whole, "="));
      if (left.empty() || right.empty()) {
        throw Error(Status::invalid_argument,
                    fmt::format("{} is not of the form {}.", in_quotes(whole), form));
      }
      pairs.push_back({unquoted(left), unquoted(trim(right))});
    }
  }
  return pairs;
}

}  // namespace tenon
