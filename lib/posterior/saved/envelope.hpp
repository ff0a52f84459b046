// The outer layer of a saved fit: a signature, the
// version, two sections and checksums.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tenon::saved {

inline constexpr uint32_t kVersion = 1;

struct Sections {
  std::string_view document;
  std::string_view numbers;
};

std::string seal(const Sections& sections);
// Views of `bytes`. Refuses what is foreign, newer, cut short or altered, and calls it by `name`.
Sections unseal(std::string_view bytes, const std::string& name);

}  // namespace tenon::saved
