#include "laplace/kernel/level_map.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laplace/kernel/level_map.cpp"
#include <hwy/foreach_target.h>

#include "laplace/kernel/effect_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

int lanes_used(const LevelMap& map, int group) {
  return std::min(kLanes, map.levels - group * kLanes);
}

HWY_INLINE void load(const LevelMap& map, int group, const double* values, Lanes* out) {
  const int used = lanes_used(map, group);
  values += group * kLanes * map.size;
  if (map.size == 1 && used == kLanes) {
    std::copy_n(values, kLanes, packs(out)->lane);
    return;
  }
  clear(out, map.size);
  for (int lane = 0; lane < used; ++lane) {
    for (int k = 0; k < map.size; ++k) packs(out)[k][lane] = *values++;
  }
}

HWY_INLINE void store(const LevelMap& map, int group, Lanes* in, double* values) {
  const int used = lanes_used(map, group);
  values += group * kLanes * map.size;
  if (map.size == 1 && used == kLanes) {
    std::copy_n(packs(in)->lane, kLanes, values);
    return;
  }
  for (int lane = 0; lane < used; ++lane) {
    for (int k = 0; k < map.size; ++k) *values++ = packs(in)[k][lane];
  }
}

// Zero in the lanes past the last level.
HWY_INLINE Lanes without_padding(const LevelMap& map, int group, const Lanes& values) {
  static constexpr Pack kLaneNumbers = {{0, 1, 2, 3, 4, 5, 6, 7}};
  return if_less(*lanes(&kLaneNumbers), all(lanes_used(map, group)), values, all(0));
}

double forward(const LevelMap& map, const double* h, const double* z, double* u) {
  const int n = map.size;
  Arena arena(map.scratch);
  Lanes* p = arena.take(3 * n * n + 3 * n);
  Lanes* effect = p + n * n;
  Pack log_jacobian{};
  for (int group = 0; group < packs_for(map.levels); ++group) {
    Lanes* w = arena.take(n * n);
    Lanes* m = arena.take(n);
    Lanes* own_z = arena.take(n);
    const Lanes* curvature = lanes(map.curvature) + group * n * n;
    for (int i = 0; i < n * n; ++i) p[i] = curvature[i] + all(map.precision[i]);
    *lanes(&log_jacobian) = *lanes(&log_jacobian) + without_padding(map, group, factorise(n, p, w));
    load(map, group, h, m);
    load(map, group, z, own_z);
    solve(n, w, m, m);
    upper_times(n, w, n, own_z, effect);
    for (int i = 0; i < n; ++i) effect[i] = effect[i] + m[i];
    store(map, group, effect, u);
  }
  return lane_sum(log_jacobian);
}

void reverse(const LevelMap& map, const double* u_gradient, double* h_gradient, double* z_gradient,
             double* precision_gradient) {
  const int n = map.size;
  Arena arena(map.scratch);
  Lanes* sums = arena.take(n * n);
  Lanes* z_score = arena.take(n * n);
  Lanes* p_adjoint = arena.take(n * n);
  Lanes* score = arena.take(n);
  Lanes* h_adjoint = arena.take(n);
  Lanes* z_adjoint = arena.take(n);
  clear(sums, n * n);
  for (int group = 0; group < packs_for(map.levels); ++group) {
    const Lanes* w = arena.take(n * n);
    const Lanes* m = arena.take(n);
    const Lanes* z = arena.take(n);
    load(map, group, u_gradient, score);
    for (int i = 0; i < n * n; ++i) z_score[i] = z[i / n] * score[i % n];
    reverse_map(n, n, w, m, 0, score, z_score, h_adjoint, p_adjoint);
    lower_times(n, w, n, score, z_adjoint);
    store(map, group, h_adjoint, h_gradient);
    store(map, group, z_adjoint, z_gradient);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) {
        sums[i * n + j] = sums[i * n + j] + without_padding(map, group, p_adjoint[i * n + j]);
      }
    }
  }
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      precision_gradient[i * n + j] = precision_gradient[j * n + i] =
          lane_sum(packs(sums)[i * n + j]);
    }
  }
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(forward);
HWY_EXPORT(reverse);

double map_levels(const LevelMap& map, const double* h, const double* z, double* u) {
  return HWY_DYNAMIC_DISPATCH(forward)(map, h, z, u);
}

void reverse_levels(const LevelMap& map, const double* u_gradient, double* h_gradient,
                    double* z_gradient, double* precision_gradient) {
  HWY_DYNAMIC_DISPATCH(reverse)(map, u_gradient, h_gradient, z_gradient, precision_gradient);
}

}  // namespace tenon
#endif
