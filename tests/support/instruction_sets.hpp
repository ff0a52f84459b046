// Running a check with each instruction set that the kernels are built for and this processor has.
#pragma once

#include <hwy/targets.h>

namespace tenon::test {

template <class Check>
void on_every_instruction_set(Check check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
}

}  // namespace tenon::test
