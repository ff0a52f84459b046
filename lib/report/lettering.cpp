#include "report/lettering.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tenon {
namespace {

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

// In bytes.
size_t offset_of(std::string_view text, size_t character) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (starts_character(text[offset]) && character-- == 0) return offset;
  }
  return text.size();
}

// Of `"a", "b" and "c"`, in which a label may itself hold quotes.
size_t end_of_quoted_list(std::string_view text, size_t start) {
  for (size_t at = start + 1; (at = text.find('"', at)) != std::string_view::npos;) {
    const std::string_view rest = text.substr(++at);
    if (rest.starts_with(", \"") || rest.starts_with(" and \"")) {
      at += rest.find('"') + 1;
    } else if (rest.empty() || std::string_view(" .,;:)").find(rest.front()) != rest.npos) {
      return at;
    }
  }
  return text.size();
}

}  // namespace

size_t width_of(std::string_view text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

std::string printable(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < 0x20 || code == 0x7F) {
      out += fmt::format("\\x{:02x}", code);
    } else {
      out += c;
    }
  }
  return out;
}

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else {
      out += c;
    }
    // XML forbids U+FFFE and U+FFFF, which become the replacement character.
    if (out.ends_with("\xEF\xBF\xBE") || out.ends_with("\xEF\xBF\xBF")) out.back() = '\xBD';
  }
  return out;
}

std::string shortened(std::string_view text, size_t at_most) {
  const size_t width = width_of(text);
  if (width <= std::max<size_t>(at_most, 3)) return std::string(text);
  const size_t kept = std::max<size_t>(at_most, 3) - 1;
  return fmt::format("{}…{}", text.substr(0, offset_of(text, kept / 2)),
                     text.substr(offset_of(text, width - (kept - kept / 2))));
}

std::string without_subject_labels(std::string sentence) {
  constexpr std::string_view kWithheld = "(withheld)";
  for (const std::string_view lead : {"ubject \"", "ubjects \""}) {
    for (size_t at = sentence.find(lead); at != std::string::npos; at = sentence.find(lead, at)) {
      at += lead.size() - 1;
      sentence.replace(at, end_of_quoted_list(sentence, at) - at, kWithheld);
    }
  }
  return sentence;
}

}  // namespace tenon
