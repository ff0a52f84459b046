// Unicode has two spellings of é: one character, and e with a combining accent. Names and labels
// are composed (NFC) as they come in, so that comparing their bytes compares the text. Paths stay
// as typed, since a file system may tell the two apart.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

// A quick test. If it is false, the text is composed, and so is every part of it.
bool may_need_composing(std::string_view text);

// Bytes that are not UTF-8 are left as they are.
std::string composed(std::string_view text);

// For the names of tables, which may be paths.
bool same_text(std::string_view a, std::string_view b);

}  // namespace tenon
