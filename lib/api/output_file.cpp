#include "api/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <set>
#include <system_error>

#include "numeric/error.hpp"
#include "tenon.h"

namespace tenon::api {
namespace {

namespace fs = std::filesystem;

// No other layer writes files, and so none has a name for it.
constexpr Status kWriteFailed{TENON_WRITE_FAILED};

[[noreturn]] void cannot_write(const std::string& path, int cause, Status status = Status::file) {
  throw Error(status,
              fmt::format("cannot write \"{}\": {}", path, std::generic_category().message(cause)));
}

bool is_stream(const std::string& path) {
  std::error_code absent;
  return fs::is_other(path, absent);
}

// A symbolic link stays, and the file that it points to is replaced.
fs::path destination_of(const std::string& path) {
  std::error_code failure;
  fs::path destination = fs::weakly_canonical(fs::path(".") / path, failure);
  if (failure) cannot_write(path, failure.value());
  return destination;
}

// A write to a closed pipe, or past the limit on a file's size, raises a signal that would end the
// host. While one of these exists, this thread's write only fails.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigemptyset(&held_);
    for (const int number : kSignals) sigaddset(&held_, number);
    pthread_sigmask(SIG_BLOCK, &held_, &earlier_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() {
    for (const int number : kSignals) {
      if (sigismember(&earlier_, number) == 1) sigdelset(&held_, number);  // the host's to collect
    }
    const timespec at_once{};
    while (sigtimedwait(&held_, nullptr, &at_once) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &earlier_, nullptr);
  }

 private:
  static constexpr int kSignals[] = {SIGPIPE, SIGXFSZ};
  sigset_t held_{};
  sigset_t earlier_{};
};

class File {
 public:
  File(int descriptor, const std::string& name) : descriptor_(descriptor), name_(name) {
    if (descriptor_ < 0) cannot_write(name_, errno, kWriteFailed);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  void write(std::string_view contents) const {
    const SignalsHeld held;
    while (!contents.empty()) {
      const ssize_t written = ::write(descriptor_, contents.data(), contents.size());
      if (written < 0 && errno != EINTR) cannot_write(name_, errno, kWriteFailed);
      contents.remove_prefix(std::max<ssize_t>(written, 0));
    }
  }

 private:
  int descriptor_;
  const std::string& name_;
};

// Makes a file beside the destination, under a name that no other thread or process holds.
int open_draft(const fs::path& destination, fs::path& draft) {
  for (int attempt = 0;; ++attempt) {
    draft = destination.parent_path() / fmt::format(".tenon-{}-{}.tmp", getpid(), attempt);
    const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
}

void replace(const std::string& path, std::string_view contents) {
  const fs::path destination = destination_of(path);
  fs::path draft;
  const int descriptor = open_draft(destination, draft);
  const File file(descriptor, path);
  try {
    struct stat earlier {};
    if (stat(destination.c_str(), &earlier) == 0) fchmod(descriptor, earlier.st_mode & 0777);
    file.write(contents);
    if (fsync(descriptor) != 0 || rename(draft.c_str(), destination.c_str()) != 0) {
      cannot_write(path, errno, kWriteFailed);
    }
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void add_input(InputFiles& inputs, const std::string& path) {
  std::error_code failure;
  const fs::path full = fs::absolute(path, failure);
  inputs.push_back(failure ? path : full.string());
}

void add_inputs(InputFiles& inputs, const InputFiles& more) {
  inputs.insert(inputs.end(), more.begin(), more.end());
}

void check_output(const std::string& path, const InputFiles& inputs) {
  if (path.empty()) throw Error(Status::invalid_argument, "the output path is empty");
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (!fs::equivalent(path, input, absent)) continue;
    throw Error(Status::invalid_argument,
                fmt::format("the output \"{}\" is the input file \"{}\"; choose another path", path,
                            input));
  }
  if (fs::is_directory(path, absent)) cannot_write(path, EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path, errno);
  if (is_stream(path)) return;
  const fs::path directory = destination_of(path).parent_path();
  if (access(directory.c_str(), W_OK | X_OK) != 0) cannot_write(path, errno);
}

void check_outputs(const std::vector<std::string>& paths, const InputFiles& inputs) {
  std::set<fs::path> destinations;
  for (const std::string& path : paths) {
    check_output(path, inputs);
    if (is_stream(path) || destinations.insert(destination_of(path)).second) continue;
    throw Error(Status::invalid_argument,
                fmt::format("two outputs are the file \"{}\"; give each its own path", path));
  }
}

void make_directory(const std::string& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) cannot_write(path, failure.value());
}

void write_output(const std::string& path, std::string_view contents) {
  if (is_stream(path)) {
    File(open(path.c_str(), O_WRONLY | O_CLOEXEC), path).write(contents);
  } else {
    replace(path, contents);
  }
}

}  // namespace tenon::api
