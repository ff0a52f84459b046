// Standard output, standard error and signals.
#pragma once

#include <cstdint>
#include <string_view>

namespace cli {

// Ctrl-C then ends the program at once, and a closed pipe or a file size limit fails the write.
void handle_signals();

// While one exists Ctrl-C waits, so that no half-written file is left behind.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

void print_result(std::string_view text);
void print_message(const char* kind, std::string_view message);

// A tenon_progress callback. It keeps one line up to date, and only on a terminal. It cancels
// the call if Ctrl-C is waiting.
int32_t show_progress(void* context, const char* stage, double fraction);

}  // namespace cli
