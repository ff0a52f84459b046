#include "numeric/autocovariance.hpp"

#include <bit>
#include <complex>
#include <unsupported/Eigen/FFT>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/autocovariance.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/contrib/dot/dot-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Returns the mean. Working from the first value makes a constant series exactly zero.
double centre(double* x, size_t length) {
  const hn::ScalableTag<double> d;
  const size_t whole = length - length % hn::Lanes(d);
  const double origin = x[0];
  auto sums = hn::Zero(d);
  for (size_t t = 0; t < whole; t += hn::Lanes(d)) sums += hn::LoadU(d, x + t) - hn::Set(d, origin);
  double sum = hn::GetLane(hn::SumOfLanes(d, sums));
  for (size_t t = whole; t < length; ++t) sum += x[t] - origin;
  const double mean = origin + sum / static_cast<double>(length);
  for (size_t t = 0; t < whole; t += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, x + t) - hn::Set(d, mean), d, x + t);
  }
  for (size_t t = whole; t < length; ++t) x[t] -= mean;
  return mean;
}

double lagged_product(const double* x, size_t length, size_t lag) {
  return hn::Dot::Compute<0>(hn::ScalableTag<double>(), x, x + lag, length - lag);
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

HWY_EXPORT(centre);
HWY_EXPORT(lagged_product);

// Up to here, the direct sums have cost about as much as a Fourier transform.
constexpr size_t kDirectLags = 512;

}  // namespace

Autocovariance::Autocovariance(std::vector<double> values, size_t series)
    : length_(values.size() / series), centred_(std::move(values)), means_(series) {
  for (size_t s = 0; s < series; ++s) {
    means_[s] = HWY_DYNAMIC_DISPATCH(centre)(&centred_[s * length_], length_);
  }
}

double Autocovariance::at(size_t lag) {
  double sum = 0;
  if (lag < kDirectLags) {
    for (size_t s = 0; s < means_.size(); ++s) {
      sum += HWY_DYNAMIC_DISPATCH(lagged_product)(&centred_[s * length_], length_, lag);
    }
  } else {
    if (all_lags_.empty()) transform_all_lags();
    sum = all_lags_[lag];
  }
  return sum / static_cast<double>(centred_.size());
}

// The inverse transform of the summed power spectra; zeros keep lags from wrapping around.
void Autocovariance::transform_all_lags() {
  const size_t size = std::bit_ceil(2 * length_);
  Eigen::FFT<double> fft({}, Eigen::FFT<double>::HalfSpectrum);
  std::vector<double> padded(size);
  std::vector<std::complex<double>> spectrum(size / 2 + 1), power(size / 2 + 1);
  for (size_t s = 0; s < means_.size(); ++s) {
    std::copy_n(&centred_[s * length_], length_, padded.begin());
    fft.fwd(spectrum.data(), padded.data(), std::ssize(padded));
    for (size_t k = 0; k < power.size(); ++k) power[k] += std::norm(spectrum[k]);
  }
  fft.inv(padded.data(), power.data(), std::ssize(padded));
  all_lags_ = std::move(padded);
}

}  // namespace tenon
#endif
