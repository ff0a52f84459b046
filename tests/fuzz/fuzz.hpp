// What the fuzzers share. Each input must give a result or a tenon::Error, and nothing else.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "numeric/error.hpp"

namespace tenon::fuzz {

// Each fuzzer defines it.
void try_input(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

inline std::string sample_path(const std::string& name) {
  return TENON_SOURCE_DIR "/tests/data/saved/" + name;
}

}  // namespace tenon::fuzz

// NOLINTNEXTLINE: each fuzzer is one source file, and libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    tenon::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const tenon::Error& error) {
    tenon::fuzz::require(error.status() != tenon::Status::internal && *error.what() != '\0');
  }
  return 0;
}
