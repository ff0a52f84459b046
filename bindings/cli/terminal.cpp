#include "terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>
#include <string>
#include <system_error>

#include "failure.hpp"

namespace cli {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr size_t kBarWidth = 24;
constexpr std::string_view kEraseLine = "\r\033[K";

// Shared with the signal handler, which may run on any thread.
std::atomic<bool> progress_shown = false;
std::atomic<bool> writing_file = false;
std::atomic<int> pending_signal = 0;

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

void erase_progress() {
  if (progress_shown.exchange(false)) write_all(STDERR_FILENO, kEraseLine);
}

// Dying of the signal itself tells a calling shell to stop its loop too.
void interrupt(int number) {
  const bool repeated = pending_signal.exchange(number) != 0;
  if (writing_file && !repeated) return;
  erase_progress();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

std::string duration_text(double seconds) {
  const long whole = std::lround(std::ceil(seconds));
  if (whole < 100) return std::to_string(whole) + " s";
  const long minutes = (whole + 30) / 60;
  if (minutes < 100) return std::to_string(minutes) + " min";
  return std::to_string(minutes / 60) + " h " + std::to_string(minutes % 60) + " min";
}

// The time left is that of the stage, at the pace that it has had so far.
class ProgressLine {
 public:
  void update(const char* stage, double fraction) {
    const Clock::time_point now = Clock::now();
    if (stage != stage_ || fraction < fraction_) {
      stage_ = stage;
      started_ = now;
      first_fraction_ = fraction;
    }
    fraction_ = fraction;
    if (now - drawn_ < kRedrawInterval) return;
    drawn_ = now;
    progress_shown = true;
    write_all(STDERR_FILENO, std::string(kEraseLine) + bar() + " " + stage_ + time_left(now));
  }

 private:
  std::string bar() const {
    const auto percent = static_cast<size_t>(100 * fraction_);
    std::string marks(percent * kBarWidth / 100, '#');
    marks.resize(kBarWidth, '-');
    return "[" + marks + "] " + std::to_string(percent) + "%";
  }

  std::string time_left(Clock::time_point now) const {
    const double seconds = std::chrono::duration<double>(now - started_).count();
    if (seconds < 1 || fraction_ <= first_fraction_) return "";
    return ", " + duration_text(seconds * (1 - fraction_) / (fraction_ - first_fraction_)) +
           " left";
  }

  std::string stage_;
  Clock::time_point started_;
  Clock::time_point drawn_ = Clock::now();  // a quick fit never draws
  double first_fraction_ = 0;
  double fraction_ = 0;
};

}  // namespace

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM}) {
    // A background job inherits an order to ignore the keyboard, and keeps it.
    if (std::signal(number, interrupt) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

Uninterrupted::Uninterrupted() { writing_file = true; }

Uninterrupted::~Uninterrupted() {
  writing_file = false;
  if (pending_signal != 0) interrupt(pending_signal);
}

void print_result(std::string_view text) {
  erase_progress();
  if (write_all(STDOUT_FILENO, text)) return;
  const std::string cause = std::generic_category().message(errno);
  throw Failure(kFailed, "cannot write to standard output: " + cause);
}

void print_message(const char* kind, std::string_view message) {
  erase_progress();
  write_all(STDERR_FILENO, std::string("tenon: ") + kind + ": " + std::string(message) + "\n");
}

int32_t show_progress(void* /*context*/, const char* stage, double fraction) {
  static const bool on_terminal = isatty(STDERR_FILENO) != 0;
  static ProgressLine line;
  if (on_terminal) line.update(stage, std::clamp(fraction, 0.0, 1.0));
  return pending_signal;
}

}  // namespace cli
