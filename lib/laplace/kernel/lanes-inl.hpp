// Arithmetic on whole packs, in as many registers as the target needs.
#if defined(TENON_LAPLACE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_LAPLACE_LANES_INL
#undef TENON_LAPLACE_LANES_INL
#else
#define TENON_LAPLACE_LANES_INL
#endif

#include <algorithm>

#include "numeric/pack.hpp"
#include "numeric/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

inline constexpr int kParts = kLanes / kWidth;

struct __attribute__((may_alias)) Lanes {
  Vec part[kParts];
};
static_assert(sizeof(Lanes) == sizeof(Pack));

HWY_INLINE Lanes* lanes(Pack* packs) { return reinterpret_cast<Lanes*>(packs); }
HWY_INLINE const Lanes* lanes(const Pack* packs) { return reinterpret_cast<const Lanes*>(packs); }
HWY_INLINE Pack* packs(Lanes* values) { return reinterpret_cast<Pack*>(values); }

// Before a loop that is short, and of known length in the kernels for small sizes.
#define TENON_UNROLLED _Pragma("GCC unroll 4")

// The body of a function whose result's part i is the expression.
#undef TENON_EACH_PART
#define TENON_EACH_PART(expression)                                                       \
  Lanes result;                                                                           \
  _Pragma("GCC unroll 2") for (int i = 0; i < kParts; ++i) result.part[i] = (expression); \
  return result

HWY_INLINE Lanes all(double x) { TENON_EACH_PART(splat(x)); }
HWY_INLINE const Lanes& all(const Lanes& x) { return x; }
HWY_INLINE Lanes operator+(const Lanes& a, const Lanes& b) {
  TENON_EACH_PART(a.part[i] + b.part[i]);
}
HWY_INLINE Lanes operator-(const Lanes& a, const Lanes& b) {
  TENON_EACH_PART(a.part[i] - b.part[i]);
}
HWY_INLINE Lanes operator*(const Lanes& a, const Lanes& b) {
  TENON_EACH_PART(a.part[i] * b.part[i]);
}
HWY_INLINE Lanes operator*(double a, const Lanes& b) { TENON_EACH_PART(a * b.part[i]); }
HWY_INLINE Lanes operator/(double a, const Lanes& b) { TENON_EACH_PART(a / b.part[i]); }
HWY_INLINE Lanes abs(const Lanes& a) { TENON_EACH_PART(hn::Abs(a.part[i])); }
HWY_INLINE Lanes sqrt(const Lanes& a) { TENON_EACH_PART(hn::Sqrt(a.part[i])); }
HWY_INLINE Lanes exp(const Lanes& a) { TENON_EACH_PART(exp(a.part[i])); }
HWY_INLINE Lanes log(const Lanes& a) { TENON_EACH_PART(log(a.part[i])); }

// sum + a * b and sum - a * b
HWY_INLINE Lanes plus(const Lanes& sum, const Lanes& a, const Lanes& b) {
  TENON_EACH_PART(hn::MulAdd(a.part[i], b.part[i], sum.part[i]));
}
HWY_INLINE Lanes minus(const Lanes& sum, const Lanes& a, const Lanes& b) {
  TENON_EACH_PART(hn::NegMulAdd(a.part[i], b.part[i], sum.part[i]));
}
// sum + a * b, where a zero in `a` silences an overflow in `b`.
HWY_INLINE Lanes plus_unless_zero(const Lanes& sum, const Lanes& a, const Lanes& b) {
  TENON_EACH_PART(
      select(a.part[i] == splat(0), sum.part[i], hn::MulAdd(a.part[i], b.part[i], sum.part[i])));
}
// A comparison with NaN picks `no`.
HWY_INLINE Lanes if_less(const Lanes& a, const Lanes& b, const Lanes& yes, const Lanes& no) {
  TENON_EACH_PART(select(a.part[i] < b.part[i], yes.part[i], no.part[i]));
}
HWY_INLINE bool all_less(const Lanes& a, const Lanes& b) {
  bool less = true;
  for (int i = 0; i < kParts; ++i) less = less && hn::AllTrue(Tag(), a.part[i] < b.part[i]);
  return less;
}

HWY_INLINE Lanes gather(const double* values, const int32_t* at) {
  const Pack pack = {{values[at[0]], values[at[1]], values[at[2]], values[at[3]], values[at[4]],
                      values[at[5]], values[at[6]], values[at[7]]}};
  return *lanes(&pack);
}

HWY_INLINE void clear(Lanes* values, int count) {
  for (int i = 0; i < count; ++i) values[i] = all(0);
}

// Hands out a kernel's scratch space; a copy hands out the same space again.
class Arena {
 public:
  explicit Arena(Pack* scratch) : next_(lanes(scratch)) {}

  Lanes* take(int count) {
    next_ += count;
    return next_ - count;
  }

 private:
  Lanes* next_;
};

// A small array that lives in registers if its size is known, and in the arena if it is negative.
template <int kSize>
class Local {
 public:
  HWY_INLINE Local(Arena& arena, int size) {
    if constexpr (kSize < 0) values_ = arena.take(size);
  }
  HWY_INLINE operator Lanes*() { return values_; }

 private:
  std::conditional_t<(kSize < 0), Lanes*, Lanes[std::max(kSize, 1)]> values_;
};

inline constexpr int kDynamic = -1;
constexpr int squared(int size) { return size < 0 ? kDynamic : size * size; }

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
