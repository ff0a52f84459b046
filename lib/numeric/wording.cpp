#include "numeric/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

namespace tenon {
namespace {

constexpr size_t kLongestQuotation = 120;
constexpr size_t kMostListed = 32;

// Insertions, deletions, substitutions and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), current(b.size() + 1);
  std::iota(current.begin(), current.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      current[j] =
          std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

// For the characters that take two bytes in UTF-8.
unsigned lower_code_point(unsigned c) {
  const bool latin = c >= 0xC0 && c <= 0xDE && c != 0xD7;
  const bool greek = c >= 0x391 && c <= 0x3A9;
  const bool cyrillic = c >= 0x410 && c <= 0x42F;
  return latin || greek || cyrillic ? c + 0x20 : c;
}

}  // namespace

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  const auto folded = [](std::string_view text) {
    return lower_case(text.substr(0, kLongestQuotation));
  };
  const std::string target = folded(word);
  std::string best;
  size_t least = std::numeric_limits<size_t>::max();
  for (const std::string& candidate : candidates) {
    const std::string other = folded(candidate);
    const size_t distance = edit_distance(target, other);
    const size_t length = std::max(target.size(), other.size());
    const bool close = 2 * distance < length || (distance == 1 && length == 2);
    if (close && distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view word, std::span<const std::string> candidates) {
  if (candidates.empty()) return {};
  const std::string best = nearest(word, candidates);
  if (!best.empty()) return fmt::format(" Did you mean {}?", in_quotes(best));
  return fmt::format(" There {} {}.", candidates.size() == 1 ? "is only" : "are",
                     quoted_list(candidates, kMostListed));
}

std::string in_quotes(std::string_view text) {
  size_t length = std::min(text.size(), kLongestQuotation);
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
  return fmt::format("\"{}{}\"", shown, length < text.size() ? "..." : "");
}

std::string list_of(std::span<const std::string> items, size_t at_most) {
  const size_t shown = std::min(items.size(), at_most);
  std::string text;
  for (size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  if (shown < items.size()) text += fmt::format(" and {} more", items.size() - shown);
  return text;
}

std::string quoted_list(std::span<const std::string> items, size_t at_most) {
  std::vector<std::string> quoted(items.size());
  for (size_t i = 0; i < std::min(items.size(), at_most); ++i) quoted[i] = in_quotes(items[i]);
  return list_of(quoted, at_most);
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (size_t i = 0; i < lower.size(); ++i) {
    const auto byte = static_cast<unsigned char>(lower[i]);
    if (byte >= 'A' && byte <= 'Z') lower[i] = static_cast<char>(byte + 0x20);
    if ((byte & 0xE0) == 0xC0 && i + 1 < lower.size() && continues_character(lower[i + 1])) {
      const unsigned c = lower_code_point((byte & 0x1Fu) << 6 | (lower[i + 1] & 0x3Fu));
      lower[i] = static_cast<char>(0xC0 | c >> 6);
      lower[++i] = static_cast<char>(0x80 | (c & 0x3F));
    }
  }
  return lower;
}

}  // namespace tenon
