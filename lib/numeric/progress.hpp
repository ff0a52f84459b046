// How long computations report to, and are cancelled by, their caller.
#pragma once

#include <functional>
#include <utility>

#include "numeric/error.hpp"

namespace tenon {

class Progress {
 public:
  // Takes the stage's name and the part of it that is done; returns false to cancel.
  using Callback = std::function<bool(const char* stage, double fraction)>;

  Progress() = default;
  explicit Progress(Callback callback) : callback_(std::move(callback)) {}

  // Only the thread that entered the library may call this.
  void report(const char* stage, double fraction) const {
    if (callback_ && !callback_(stage, fraction)) throw Error(Status::cancelled, "cancelled");
  }

 private:
  Callback callback_;
};

}  // namespace tenon
