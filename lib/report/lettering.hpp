// Text that may hold anything, made safe to print or to place in a page.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

// Characters, not bytes.
size_t width_of(std::string_view text);
// With control characters spelled out, so that it cannot steer a terminal or break a row.
std::string printable(std::string_view text);
// Printable, and plain text wherever HTML or XML puts it: in an element or in an attribute.
std::string escaped(std::string_view text);
// With an ellipsis for its middle, if it has more characters than that.
std::string shortened(std::string_view text, size_t at_most);

// A message without the labels that it quotes after the word "subject" or "subjects".
std::string without_subject_labels(std::string sentence);

}  // namespace tenon
