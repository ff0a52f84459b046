// A block's covariance is C C', where row i of the lower triangular C is
//   C[i, j] = sd_i * z[i, j] * product over k < j of w[i, k],
// z being the partial correlations (z[i, i] = 1) and w = sqrt(1 - z^2). With W the inverse of C,
// the precision is P = W' W. For an adjoint A of P, that of C is -2 P A W', and that of log sd_i is
// -2 (P A)[i, i].
#include "model/covariance.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenon {
namespace {

template <class Number>
struct Square {
  Number* data;
  int size;

  Number& operator()(int i, int j) const { return data[i * size + j]; }
};

// One block's part of the scratch.
template <class Number>
struct Work {
  static int length(int d) { return 4 * d + 7 * d * d; }

  Work(const CovarianceBlock& block, Number*& scratch)
      : d(static_cast<int>(block.sds.size())),
        sd(scratch),
        log_sd(sd + d),
        sd_slope(log_sd + d),
        log_w(sd_slope + d),
        z{log_w + d, d},
        w{z.data + d * d, d},
        factor{w.data + d * d, d},
        inverse{factor.data + d * d, d},
        precision{inverse.data + d * d, d},
        adjoint{precision.data + d * d, d},
        product{adjoint.data + d * d, d} {
    scratch += length(d);
  }

  int d;
  Number* sd;
  Number* log_sd;
  Number* sd_slope;  // of the log prior, in log sd
  Number* log_w;     // summed over each column
  Square<Number> z, w, factor, inverse, precision;
  Square<Number> adjoint, product;  // A and P A
};

// Returns the log determinant of C.
double read_coordinates(const CovarianceBlock& block, const double* x, const Work<double>& work) {
  double log_det = 0;
  for (int j = 0, pair = 0; j < work.d; ++j) {
    const CovarianceBlock::Sd& sd = block.sds[j];
    work.log_sd[j] = sd.offset + (sd.coordinate < 0 ? 0 : x[sd.coordinate]);
    work.sd[j] = std::exp(work.log_sd[j]);
    work.log_w[j] = 0;
    for (int i = j + 1; i < work.d; ++i, ++pair) {
      const int first = block.first_pair_coordinate;
      const double angle = block.pair_offsets[pair] + (first < 0 ? 0 : x[first + pair]);
      const double e = std::exp(-std::abs(angle));
      const double r = 1 / (1 + e * e);
      work.z(i, j) = std::copysign((1 - e * e) * r, angle);
      work.w(i, j) = 2 * e * r;
      work.log_w[j] += std::log(work.w(i, j));
    }
    log_det += work.log_sd[j] + work.log_w[j];
  }
  return log_det;
}

void factor_and_invert(const Work<double>& work) {
  for (int i = 0; i < work.d; ++i) {
    double rest = work.sd[i];
    for (int j = 0; j < i; ++j) {
      work.factor(i, j) = rest * work.z(i, j);
      rest *= work.w(i, j);
    }
    work.factor(i, i) = rest;
    work.inverse(i, i) = 1 / rest;
    for (int j = 0; j < i; ++j) {
      double sum = 0;
      for (int k = j; k < i; ++k) sum += work.factor(i, k) * work.inverse(k, j);
      work.inverse(i, j) = -sum * work.inverse(i, i);
    }
  }
  for (int i = 0; i < work.d; ++i) {
    for (int j = 0; j <= i; ++j) {
      double sum = 0;
      for (int k = i; k < work.d; ++k) sum += work.inverse(k, i) * work.inverse(k, j);
      work.precision(i, j) = work.precision(j, i) = sum;
    }
  }
}

void multiply_by_precision(const Work<double>& work) {
  for (int i = 0; i < work.d; ++i) {
    // Only the lower triangle is read.
    for (int j = 0; j <= i; ++j) {
      double sum = 0;
      for (int k = 0; k < work.d; ++k) sum += work.precision(i, k) * work.adjoint(j, k);
      work.product(i, j) = sum;
    }
  }
}

// In a pair's coordinate, z changes by w^2 and log w by -z.
void pull_back_pairs(const CovarianceBlock& block, const Work<double>& work, double log_det_adjoint,
                     bool with_prior, double* gradient) {
  const int d = work.d;
  for (int i = 1; i < d; ++i) {
    // The sum over m > j of C[i, m] times its adjoint; over all m it is log sd_i's adjoint.
    double later = -2 * work.product(i, i);
    double rest = work.sd[i];
    for (int j = 0; j < i; ++j) {
      double adjoint = 0;
      for (int k = 0; k <= j; ++k) adjoint -= 2 * work.product(i, k) * work.inverse(j, k);
      later -= adjoint * work.factor(i, j);
      const double w = work.w(i, j);
      const double log_w_adjoint =
          later - 2 * log_det_adjoint + (with_prior ? 2 * block.pair_powers[j] : 0);
      const int pair = j * d - j * (j + 1) / 2 + i - j - 1;
      gradient[pair] += adjoint * rest * w * w - work.z(i, j) * log_w_adjoint;
      rest *= w;
    }
  }
}

}  // namespace

Covariance::Covariance(CovarianceLayout blocks) : blocks_(std::move(blocks)) {
  for (const CovarianceBlock& block : blocks_) {
    const int d = static_cast<int>(block.sds.size());
    size_ += d;
    scratch_size_ += Work<double>::length(d);
    for (const CovarianceBlock::Sd& sd : block.sds)
      if (sd.coordinate >= 0) coordinates_.push_back(sd.coordinate);
    if (block.first_pair_coordinate < 0) continue;
    for (int k = 0; k < d * (d - 1) / 2; ++k)
      coordinates_.push_back(block.first_pair_coordinate + k);
  }
  std::sort(coordinates_.begin(), coordinates_.end());
}

double Covariance::precision(std::span<const double> x, std::span<double> precision,
                             std::span<double> scratch) const {
  if (blocks_.size() > 1) std::fill_n(precision.data(), size_ * size_, 0.0);
  double* next = scratch.data();
  double log_det = 0;
  for (const CovarianceBlock& block : blocks_) {
    const Work<double> work(block, next);
    log_det -= 2 * read_coordinates(block, x.data(), work);
    factor_and_invert(work);
    for (int i = 0; i < work.d; ++i)
      for (int j = 0; j < work.d; ++j)
        precision[block.sds[i].effect * size_ + block.sds[j].effect] = work.precision(i, j);
  }
  return log_det;
}

double Covariance::log_prior(std::span<double> scratch) const {
  double* next = scratch.data();
  double total = 0;
  for (const CovarianceBlock& block : blocks_) {
    const Work<double> work(block, next);
    for (int i = 0; i < work.d; ++i) {
      const Kernel::Result prior = block.sds[i].prior.at_log(work.sd[i], work.log_sd[i]);
      total += prior.value - block.wishart_df * work.log_sd[i];
      work.sd_slope[i] = prior.slope - block.wishart_df;
      if (!block.pair_powers.empty()) total += 2 * block.pair_powers[i] * work.log_w[i];
      if (!block.wishart_scale.empty()) total -= block.wishart_scale[i] * work.precision(i, i) / 2;
    }
  }
  return total;
}

void Covariance::backward(std::span<const double>, std::span<const double> precision_adjoint,
                          double log_det_adjoint, std::span<double> scratch,
                          std::span<double> gradient) const {
  pull_back(precision_adjoint.data(), log_det_adjoint, false, scratch.data(), gradient.data());
}

void Covariance::backward_with_prior(std::span<const double> precision_adjoint,
                                     double log_det_adjoint, std::span<double> scratch,
                                     std::span<double> gradient) const {
  pull_back(precision_adjoint.data(), log_det_adjoint, true, scratch.data(), gradient.data());
}

void Covariance::pull_back(const double* precision_adjoint, double log_det_adjoint, bool with_prior,
                           double* scratch, double* gradient) const {
  for (const CovarianceBlock& block : blocks_) {
    const Work<double> work(block, scratch);
    for (int i = 0; i < work.d; ++i) {
      for (int j = 0; j < work.d; ++j)
        work.adjoint(i, j) = precision_adjoint[block.sds[i].effect * size_ + block.sds[j].effect];
      if (with_prior && !block.wishart_scale.empty())
        work.adjoint(i, i) -= block.wishart_scale[i] / 2;
    }
    multiply_by_precision(work);
    for (int i = 0; i < work.d; ++i) {
      if (block.sds[i].coordinate < 0) continue;
      gradient[block.sds[i].coordinate] +=
          (with_prior ? work.sd_slope[i] : 0) - 2 * (work.product(i, i) + log_det_adjoint);
    }
    if (block.first_pair_coordinate >= 0)
      pull_back_pairs(block, work, log_det_adjoint, with_prior,
                      gradient + block.first_pair_coordinate);
  }
}

void Covariance::report(std::span<const double> scratch, std::span<double> values) const {
  const double* next = scratch.data();
  for (const CovarianceBlock& block : blocks_) {
    const Work<const double> work(block, next);
    for (int j = 0, pair = block.first_pair_parameter; j < work.d; ++j) {
      values[block.sds[j].parameter] = work.sd[j];
      for (int i = j + 1; i < work.d; ++i, ++pair) {
        double covariance = 0;
        for (int k = 0; k <= j; ++k) covariance += work.factor(i, k) * work.factor(j, k);
        values[pair] = covariance / (work.sd[i] * work.sd[j]);
      }
    }
  }
}

}  // namespace tenon
