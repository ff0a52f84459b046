#include "paths.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

#include "failure.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSavedFitStart = "\x89tenon";
constexpr size_t kMaxTextBytes = 1'000'000;

std::string first_bytes(const std::string& path, size_t count) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(count, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  if (!file.is_open() || file.bad()) {
    throw Failure(kBadInput,
                  "cannot read \"" + path + "\": " + std::generic_category().message(errno));
  }
  bytes.resize(file.gcount());
  return bytes;
}

}  // namespace

Source source_of(const std::string& path, Source usual) {
  std::error_code absent;
  if (fs::is_regular_file(path, absent) &&  // a pipe can be read only once
      first_bytes(path, kSavedFitStart.size()) == kSavedFitStart) {
    return Source::saved;
  }
  if (path.ends_with(".toml")) return Source::model;
  return path.ends_with(".csv") ? Source::elsewhere : usual;
}

NamedPath split_named_path(const std::string& text, const std::string& option, const char* form) {
  int depth = 0;  // a name may hold = within brackets
  for (size_t i = 0; i < text.size(); ++i) {
    depth += static_cast<int>(text[i] == '[') - static_cast<int>(text[i] == ']');
    if (text[i] == '=' && depth == 0 && i > 0) return {text.substr(0, i), text.substr(i + 1)};
  }
  throw Failure(kBadInput, option + " takes " + form + ", not \"" + text + '"');
}

std::string read_text(const std::string& path) {
  std::string text = first_bytes(path, kMaxTextBytes + 1);
  if (text.size() > kMaxTextBytes || text.find('\0') != std::string::npos) {
    throw Failure(kBadInput, '"' + path + "\" must be UTF-8 text of at most a megabyte");
  }
  return text;
}

void refuse_overwriting(const std::string& output, std::span<const std::string> inputs) {
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (!fs::equivalent(output, input, absent)) continue;
    throw Failure(kBadInput, "the output \"" + output + "\" is the input file \"" + input +
                                 "\"; choose another path");
  }
}

}  // namespace cli
