// From a file's bytes to UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

// The length of the longest prefix that is UTF-8 text, which has no NUL.
size_t valid_utf8_length(std::string_view bytes);

// The bytes as UTF-8, without a byte order mark and with "\n" for every line end: a view of `bytes`
// where they need no change, and else of `storage`. An empty encoding is UTF-8.
std::string_view decode(std::string_view bytes, const std::string& encoding,
                        const std::string& table, std::string& storage);

}  // namespace tenon
