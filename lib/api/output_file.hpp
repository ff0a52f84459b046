// Writing results without harming what is on the disk.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::api {

// Absolute paths of the files that a result came from.
using InputFiles = std::vector<std::string>;

// The host may change its working directory before it writes a result.
void add_input(InputFiles& inputs, const std::string& path);
void add_inputs(InputFiles& inputs, const InputFiles& more);

// Refuses a path that is one of the inputs under any name, or that plainly cannot be written.
void check_output(const std::string& path, const InputFiles& inputs);
// The same for each path; and two must not be one file.
void check_outputs(const std::vector<std::string>& paths, const InputFiles& inputs);

// With its parents, unless it exists.
void make_directory(const std::string& path);

// A regular file is replaced whole or not at all. A device or a pipe is written as it is.
void write_output(const std::string& path, std::string_view contents);

}  // namespace tenon::api
