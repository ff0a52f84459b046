// Whole files of text.
#pragma once

#include <cstdint>
#include <string>

namespace tenon {

// A file's bytes, or a pipe's. One longer than `limit` is refused.
std::string read_file(const std::string& path, int64_t limit);

}  // namespace tenon
