// The map b = P^-1 h + L^-T z, where P = L L', and its reverse, on small matrices in lanes.
// Matrices are n by n, by rows, and only their lower triangles are used. W is L^-1.
#if defined(TENON_LAPLACE_EFFECT_MAP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_LAPLACE_EFFECT_MAP_INL
#undef TENON_LAPLACE_EFFECT_MAP_INL
#else
#define TENON_LAPLACE_EFFECT_MAP_INL
#endif

#include "laplace/kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

// Overwrites P with L, writes W, and returns log det W: NaN unless P is positive definite.
HWY_INLINE Lanes factorise(int n, Lanes* p, Lanes* w) {
  constexpr int kFactorsPerLog = 8;  // few enough not to overflow
  Lanes log_det = all(0);
  // First L D L', with 1 / D in W's diagonal: that keeps square roots off the critical path.
  for (int i = 0; i < n; ++i) {
    Lanes pivot = p[i * n + i];
    for (int j = 0; j < i; ++j) {
      Lanes sum = p[i * n + j];
      for (int k = 0; k < j; ++k) sum = minus(sum, w[i * n + k], p[j * n + k]);
      w[i * n + j] = sum;
      p[i * n + j] = sum * w[j * n + j];
      pivot = minus(pivot, sum, p[i * n + j]);
    }
    p[i * n + i] = pivot;
    w[i * n + i] = 1 / pivot;
  }
  Lanes product = all(1);
  for (int i = 0; i < n; ++i) {
    p[i * n + i] = sqrt(p[i * n + i]);
    w[i * n + i] = w[i * n + i] * p[i * n + i];
    for (int j = 0; j < i; ++j) p[i * n + j] = p[i * n + j] * p[j * n + j];
    for (int j = 0; j < i; ++j) {
      Lanes sum = all(0);
      for (int k = j; k < i; ++k) sum = minus(sum, p[i * n + k], w[k * n + j]);
      w[i * n + j] = sum * w[i * n + i];
    }
    product = product * w[i * n + i];
    if ((i + 1) % kFactorsPerLog == 0 || i + 1 == n) {
      log_det = log_det + log(product);
      product = all(1);
    }
  }
  return log_det;
}

// y = T x and y = T' x for a lower triangle T of `count` rows, `stride` apart. y may be x.
HWY_INLINE void lower_times(int count, const Lanes* t, int stride, const Lanes* x, Lanes* y) {
  for (int i = count - 1; i >= 0; --i) {
    Lanes sum = t[i * stride + i] * x[i];
    for (int j = 0; j < i; ++j) sum = plus(sum, t[i * stride + j], x[j]);
    y[i] = sum;
  }
}
HWY_INLINE void upper_times(int count, const Lanes* t, int stride, const Lanes* x, Lanes* y) {
  for (int j = 0; j < count; ++j) {
    Lanes sum = t[j * stride + j] * x[j];
    for (int i = j + 1; i < count; ++i) sum = plus(sum, t[i * stride + j], x[i]);
    y[j] = sum;
  }
}

// Adds a site on the last r effects, whose curvature is a full r by r matrix, to P and h.
HWY_INLINE void add_site(int n, int r, const Lanes* curvature, const Lanes* shift, Lanes* p,
                         Lanes* h) {
  const int first = n - r;
  for (int i = 0; i < r; ++i) {
    Lanes* row = p + (first + i) * n + first;
    for (int j = 0; j <= i; ++j) row[j] = row[j] + curvature[i * r + j];
    h[first + i] = h[first + i] + shift[i];
  }
}

// m = P^-1 h
HWY_INLINE void solve(int n, const Lanes* w, const Lanes* h, Lanes* m) {
  lower_times(n, w, n, h, m);
  upper_times(n, w, n, m, m);
}

// The gradient in h and P of  log det W + share * h'm / 2 + E f(b),  where f reads the last r
// effects, `mean_score` is E f' and `z_score` is E z f'^T (r by r; it is overwritten).
//
// With v = P^-1 E f', the mean gives -(v m' + m v') / 2. Since dL = L Phi(W dP W'), where Phi takes
// the lower triangle with half the diagonal, L^-T z gives -W' S W / 2, where S is the symmetric
// matrix whose lower triangle is that of E z (W f')^T.
HWY_INLINE void reverse_map(int n, int r, const Lanes* w, const Lanes* m, double share,
                            const Lanes* mean_score, Lanes* z_score, Lanes* h_adjoint,
                            Lanes* p_adjoint) {
  const int first = n - r;
  const Lanes* w_active = r > 0 ? w + first * n + first : w;
  Lanes* v = h_adjoint;
  for (int i = 0; i < first; ++i) v[i] = all(0);
  lower_times(r, w_active, n, mean_score, v + first);
  upper_times(n, w, n, v, v);

  Lanes* s = z_score;
  for (int i = 0; i < r; ++i) lower_times(i + 1, w_active, n, s + i * r, s + i * r);
  Lanes* y = p_adjoint;  // (I + S) W
  for (int k = 0; k < n; ++k) {
    for (int j = 0; j <= k; ++j) {
      Lanes sum = w[k * n + j];
      for (int l = std::max(j, first); k >= first && l < n; ++l) {
        sum = plus(sum, s[(std::max(k, l) - first) * r + std::min(k, l) - first], w[l * n + j]);
      }
      y[k * n + j] = sum;
    }
  }
  for (int i = 0; i < n; ++i) {
    const Lanes total = plus(v[i], all(share), m[i]);
    for (int j = 0; j <= i; ++j) {
      Lanes sum = plus(total * m[j], m[i], v[j]);
      for (int k = i; k < n; ++k) sum = plus(sum, w[k * n + i], y[k * n + j]);
      p_adjoint[i * n + j] = -0.5 * sum;
    }
  }
  for (int i = 0; i < n; ++i) h_adjoint[i] = plus(v[i], all(share), m[i]);
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
