// What ends the program early, and with which exit status.
#pragma once

#include <stdexcept>
#include <string>

namespace cli {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

class Failure : public std::runtime_error {
 public:
  Failure(int exit_status, const std::string& message)
      : std::runtime_error(message), exit_status_(exit_status) {}

  int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

}  // namespace cli
