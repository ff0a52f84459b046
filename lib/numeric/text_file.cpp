#include "numeric/text_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "numeric/error.hpp"
#include "numeric/large_vector.hpp"

namespace tenon {
namespace {

constexpr size_t kChunk = 1 << 16;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

Error unreadable(const std::string& path) {
  return Error(Status::file, fmt::format("Cannot read \"{}\": {}.", path,
                                         std::generic_category().message(errno)));
}

void require_within(const std::string& path, uintmax_t size, int64_t limit) {
  if (size <= static_cast<uintmax_t>(limit)) return;
  throw Error(Status::limit,
              fmt::format("\"{}\" is longer than the limit of {} bytes.", path, limit));
}

}  // namespace

std::string read_file(const std::string& path, int64_t limit) {
  const std::unique_ptr<std::FILE, Closer> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw unreadable(path);

  std::string bytes;
  std::error_code not_regular;
  const uintmax_t size = std::filesystem::file_size(path, not_regular);
  if (!not_regular) {
    require_within(path, size, limit);
    reserve_large(bytes, size + kChunk);
  }
  for (size_t count = kChunk; count == kChunk;) {
    const size_t start = bytes.size();
    bytes.resize(start + kChunk);
    count = std::fread(bytes.data() + start, 1, kChunk, file.get());
    bytes.resize(start + count);
    require_within(path, bytes.size(), limit);
  }
  if (std::ferror(file.get())) throw unreadable(path);
  return bytes;
}

}  // namespace tenon
