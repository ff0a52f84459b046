#include "spec/parameter_name.hpp"

#include <algorithm>

namespace tenon {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Quotation marks quote only where a term's text can start, as in I(g == 'a'): Crohn's is a label.
bool opens_text(std::string_view text, size_t at, int depth) {
  if (depth == 0 || (text[at] != '\'' && text[at] != '"')) return false;
  const char before = text[text.find_last_not_of(' ', at - 1)];
  return before == '=' || before == '(' || before == ',';
}

// Appends what is quoted from `at`, and returns the place of the closing mark, or npos.
size_t take_quoted(std::string_view text, size_t at, std::string& component) {
  const char mark = text[at];
  while (++at < text.size() && text[at] != mark) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    if (!is_space(text[at])) component += text[at];
  }
  return at < text.size() ? at : npos;
}

// Appends the components after text[open], and returns the place just past their "]", or npos.
size_t take_components(std::string_view text, size_t open, std::vector<std::string>& components) {
  components.emplace_back();
  int depth = 0;
  for (size_t at = open + 1; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '`' || opens_text(text, at, depth)) {
      if ((at = take_quoted(text, at, components.back())) == npos) break;
    } else if (depth == 0 && c == ']') {
      return at + 1;
    } else if (depth == 0 && c == ',') {
      components.emplace_back();
    } else if (!is_space(c)) {
      depth = std::max(0, depth + (c == '(') - (c == ')'));
      components.back() += c;
    }
  }
  return npos;
}

std::string without_spaces(std::string_view text) {
  std::string result(text);
  std::erase_if(result, is_space);
  return result;
}

bool needs_backticks(std::string_view label) {
  if (label.find_first_of(",[]`") != npos) return true;
  int depth = 0;
  for (size_t at = 0; at < label.size() && depth >= 0; ++at) {
    if (opens_text(label, at, depth)) return true;
    depth += (label[at] == '(') - (label[at] == ')');
  }
  return depth != 0;
}

}  // namespace

ParameterName ParameterName::split(std::string_view text) {
  const size_t open = text.find('[');
  if (open != npos) {
    ParameterName name{{without_spaces(text.substr(0, open))}};
    const size_t end = take_components(text, open, name.components);
    if (end != npos && without_spaces(text.substr(end)).empty()) return name;
  }
  return {{without_spaces(text)}};
}

bool ParameterName::is_prefix_of(const ParameterName& name) const {
  return components.size() <= name.components.size() &&
         std::equal(components.begin(), components.end(), name.components.begin());
}

std::string quote_label(std::string_view label) {
  if (!needs_backticks(label)) return std::string(label);
  std::string quoted = "`";
  for (const char c : label) {
    if (c == '`' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '`';
}

size_t end_of_name(std::string_view text, size_t open) {
  std::vector<std::string> components;
  return take_components(text, open, components);
}

}  // namespace tenon
