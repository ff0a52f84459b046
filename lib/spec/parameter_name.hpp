// Parameter names such as beta[y,time:drug=active], and the keys that are prefixes of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

// A name in the form in which it is compared: `beta[y, arm=`high dose`]` has the components
// "beta", "y" and "arm=highdose". Spaces, backticks and the kind of quotation mark do not count.
struct ParameterName {
  std::vector<std::string> components;

  // Any text has components; one that is not a well-formed name is a single component.
  static ParameterName split(std::string_view text);

  bool is_prefix_of(const ParameterName& name) const;  // by whole components, or equal
  bool operator==(const ParameterName&) const = default;
};

// A level as it is written in a name: in backticks if it holds a comma, a square bracket, a
// backtick or an unmatched parenthesis.
std::string quote_label(std::string_view label);

// Where the name whose "[" is text[open] ends, just past its "]"; or npos.
size_t end_of_name(std::string_view text, size_t open);

}  // namespace tenon
