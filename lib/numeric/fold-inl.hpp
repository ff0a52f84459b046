// Loops over plain arrays, a vector at a time.
#if defined(TENON_NUMERIC_FOLD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_NUMERIC_FOLD_INL
#undef TENON_NUMERIC_FOLD_INL
#else
#define TENON_NUMERIC_FOLD_INL
#endif

#include <algorithm>
#include <span>

#include "numeric/pack.hpp"
#include "numeric/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

// Folds the values into a pack, eight at a time, so that the register width changes nothing. The
// last eight are filled up with `neutral`, which must leave the fold as it is.
template <class Step>
HWY_INLINE Pack fold(std::span<const double> values, double start, double neutral, Step step) {
  Pack result = broadcast(start), last = broadcast(neutral);
  const size_t whole = values.size() - values.size() % kLanes;
  std::ranges::copy(values.subspan(whole), last.lane);
  for (int lane = 0; lane < kLanes; lane += kWidth) {
    Vec folded = splat(start);
    for (size_t i = lane; i < whole; i += kLanes)
      folded = step(folded, hn::LoadU(Tag(), &values[i]));
    hn::Store(step(folded, hn::Load(Tag(), last.lane + lane)), Tag(), result.lane + lane);
  }
  return result;
}

// The sum of f(value), where f(neutral) is zero.
template <class Function>
HWY_INLINE double sum_of(std::span<const double> values, double neutral, Function f) {
  return lane_sum(fold(values, 0, neutral, [&](Vec sum, Vec x) HWY_ATTR { return sum + f(x); }));
}

// results[i] = f(values[i]). They may be the same array.
template <class Function>
HWY_INLINE void transform(std::span<const double> values, double* results, Function f) {
  size_t i = 0;
  for (; i + kWidth <= values.size(); i += kWidth)
    hn::StoreU(f(hn::LoadU(Tag(), &values[i])), Tag(), results + i);
  if (i == values.size()) return;
  Pack last = broadcast(values.back());
  std::ranges::copy(values.subspan(i), last.lane);
  hn::Store(f(hn::Load(Tag(), last.lane)), Tag(), last.lane);
  std::copy_n(last.lane, values.size() - i, results + i);
}

// results[i] = f(i).
template <class Function>
HWY_INLINE void fill_by_place(std::span<double> results, Function f) {
  Vec place = hn::Iota(Tag(), 0) - kWidth;
  transform(results, results.data(), [&](Vec) HWY_ATTR { return f(place = place + kWidth); });
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
