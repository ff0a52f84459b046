// The floating-point environment that all our code assumes.
#pragma once

#include <cfenv>

namespace tenon {

// While it exists, this thread rounds to nearest, keeps subnormal numbers and traps nothing,
// whatever a host asked for with -ffpe-trap or -ffast-math. The host then gets its modes and flags
// back.
class StandardArithmetic {
 public:
  StandardArithmetic() noexcept {
    std::fegetenv(&earlier_);
    std::fesetenv(FE_DFL_ENV);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;
  ~StandardArithmetic() { std::fesetenv(&earlier_); }

 private:
  std::fenv_t earlier_{};
};

}  // namespace tenon
