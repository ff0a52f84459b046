#include "mcmc/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mcmc/kernels.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kLanes>;
using Vector = hn::Vec<Doubles>;
constexpr size_t kWidth = hn::MaxLanes(Doubles());

HWY_INLINE Vector load(const Pack* packs, size_t i) {
  return hn::Load(Doubles(), reinterpret_cast<const double*>(packs) + i);
}
HWY_INLINE void store(Vector x, Pack* packs, size_t i) {
  hn::Store(x, Doubles(), reinterpret_cast<double*>(packs) + i);
}
HWY_INLINE Vector splat(double x) { return hn::Set(Doubles(), x); }
HWY_INLINE double total(Vector x) { return hn::GetLane(hn::SumOfLanes(Doubles(), x)); }

double mask_momentum(Pack* momentum, const Pack* mask, size_t packs) {
  Vector squares = splat(0);
  for (size_t i = 0; i < packs * kLanes; i += kWidth) {
    const Vector p = load(momentum, i) * load(mask, i);
    store(p, momentum, i);
    squares = hn::MulAdd(p, p, squares);
  }
  return total(squares) / 2;
}

void begin_leapfrog(PhasePoint from, const Pack* gradient, const Stride& stride, PhasePoint to,
                    size_t packs) {
  for (size_t i = 0; i < packs * kLanes; i += kWidth) {
    const Vector p =
        hn::MulAdd(splat(stride.at(i).kick), load(gradient, i), load(from.momentum, i));
    store(p, to.momentum, i);
    store(hn::MulAdd(splat(stride.at(i).drift), p, load(from.position, i)), to.position, i);
  }
}

double end_leapfrog(Pack* momentum, const Pack* gradient, const Stride& stride, size_t packs) {
  Vector squares = splat(0);
  for (size_t i = 0; i < packs * kLanes; i += kWidth) {
    const Vector p = hn::MulAdd(splat(stride.at(i).kick), load(gradient, i), load(momentum, i));
    store(p, momentum, i);
    squares = hn::MulAdd(p, p, squares);
  }
  return total(squares) / 2;
}

// Each momentum is the mean of the half-step momenta on its two sides, and those between the ends
// add up to the displacement over the drift. With each end's own momentum for its outer half-step,
// the sum needs only the ends, and no running sums are stored.
bool makes_u_turn(PhasePoint first, PhasePoint last, const Stride& stride, size_t packs) {
  Vector along_first = splat(0), along_last = splat(0);
  for (size_t i = 0; i < packs * kLanes; i += kWidth) {
    const Vector a = load(first.momentum, i), b = load(last.momentum, i);
    const Vector displacement = load(last.position, i) - load(first.position, i);
    const Vector sum =
        hn::MulAdd(displacement, splat(1 / stride.at(i).drift), (a + b) * splat(0.5));
    along_first = hn::MulAdd(sum, a, along_first);
    along_last = hn::MulAdd(sum, b, along_last);
  }
  return !(total(along_first) > 0 && total(along_last) > 0);
}

void multiply_entries(const Pack* a, const Pack* b, Pack* product, size_t packs) {
  for (size_t i = 0; i < packs * kLanes; i += kWidth) store(load(a, i) * load(b, i), product, i);
}

void multiply_matrix(const Pack* matrix, int columns, const Pack* x, Pack* product, size_t packs) {
  const double* weights = reinterpret_cast<const double*>(x);
  for (size_t i = 0; i < packs * kLanes; i += kWidth) {
    Vector sum = splat(0);
    for (int j = 0; j < columns; ++j) {
      sum = hn::MulAdd(load(matrix + j * packs, i), splat(weights[j]), sum);
    }
    store(sum, product, i);
  }
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(mask_momentum);
HWY_EXPORT(begin_leapfrog);
HWY_EXPORT(end_leapfrog);
HWY_EXPORT(makes_u_turn);
HWY_EXPORT(multiply_entries);
HWY_EXPORT(multiply_matrix);

double mask_momentum(Pack* momentum, const Pack* mask, size_t packs) {
  return HWY_DYNAMIC_DISPATCH(mask_momentum)(momentum, mask, packs);
}

void begin_leapfrog(PhasePoint from, const Pack* gradient, const Stride& stride, PhasePoint to,
                    size_t packs) {
  HWY_DYNAMIC_DISPATCH(begin_leapfrog)(from, gradient, stride, to, packs);
}

double end_leapfrog(Pack* momentum, const Pack* gradient, const Stride& stride, size_t packs) {
  return HWY_DYNAMIC_DISPATCH(end_leapfrog)(momentum, gradient, stride, packs);
}

bool makes_u_turn(PhasePoint first, PhasePoint last, const Stride& stride, size_t packs) {
  return HWY_DYNAMIC_DISPATCH(makes_u_turn)(first, last, stride, packs);
}

void multiply_entries(const Pack* a, const Pack* b, Pack* product, size_t packs) {
  HWY_DYNAMIC_DISPATCH(multiply_entries)(a, b, product, packs);
}

void multiply_matrix(const Pack* matrix, int columns, const Pack* x, Pack* product, size_t packs) {
  HWY_DYNAMIC_DISPATCH(multiply_matrix)(matrix, columns, x, product, packs);
}

}  // namespace tenon
#endif
