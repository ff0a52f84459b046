// The two functions that Highway's dispatch calls, so that libtenon.so need not load libhwy.so.
// Loading that calibrates a benchmark timer for 3 ms, which is as long as a small fit takes.
#include <hwy/targets.h>

#if HWY_ARCH_X86_64

namespace hwy {

// These also ask whether the operating system saves the wide registers.
int64_t SupportedTargets() {
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
  return HWY_STATIC_TARGET | (avx2 ? HWY_AVX2 : 0) | (avx512 ? HWY_AVX3 : 0);
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy

#endif
