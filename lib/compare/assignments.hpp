// Lists of `LEFT = RIGHT`, as options give renamings, priors and tolerances.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

struct Assignment {
  std::string left, right;
};

// Line ends, semicolons and commas part the pairs, and # starts a comment, except within brackets.
// Each side loses its outer spaces and double quotes. `form` shows in messages what is expected.
std::vector<Assignment> read_assignments(std::string_view text, std::string_view form);

}  // namespace tenon
