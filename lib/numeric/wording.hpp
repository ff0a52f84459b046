// Pieces of messages: suggestions, lists and quotations.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tenon {

// The candidate that the fewest edits turn `word` into, case aside; empty if none is close.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

// ` Did you mean "gaussian"?`, to end a message with, or the candidates if none is close.
std::string did_you_mean(std::string_view word, std::span<const std::string> candidates);

// The text in double quotes, cut short if it is long, with control characters made harmless.
std::string in_quotes(std::string_view text);

// `a, b and c`, or `a, b, c and 7 more`.
std::string list_of(std::span<const std::string> items, size_t at_most = 10);
// The same with each item in quotes.
std::string quoted_list(std::span<const std::string> items, size_t at_most = 10);

// `1 row`, `2 rows`.
std::string count_of(int64_t count, std::string_view noun);

// With the letters of ASCII, Latin-1, Greek and Cyrillic in lower case, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace tenon
