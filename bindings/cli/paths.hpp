// What the paths on a command line stand for.
#pragma once

#include <span>
#include <string>

namespace cli {

// Where a fit comes from.
enum class Source { model, saved, elsewhere };

// By the file's first bytes, then by its extension; `usual` if neither tells.
Source source_of(const std::string& path, Source usual);

struct NamedPath {
  std::string name;
  std::string path;
};

// Splits NAME=FILE. The option and the form of its values are for the message.
NamedPath split_named_path(const std::string& text, const std::string& option, const char* form);

// For the small files that the program reads itself, and the library never sees.
std::string read_text(const std::string& path);
void refuse_overwriting(const std::string& output, std::span<const std::string> inputs);

}  // namespace cli
