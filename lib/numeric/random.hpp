// Random variates that depend only on a seed, a stream and how many were drawn before.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace tenon {

// Philox 4x64 keyed by (seed, stream); different keys give independent sequences. A variate whose
// parameter is NaN is NaN.
class Random {
 public:
  // `position` resumes a sequence: it is the number of 64-bit words that were already used.
  Random(uint64_t seed, uint64_t stream, uint64_t position = 0);

  uint64_t seed() const { return seed_; }
  uint64_t stream() const { return stream_; }
  uint64_t position() const { return position_; }

  uint64_t bits() {
    if (position_ % kBlock == 0) load_block();
    return block_[position_++ % kBlock];
  }
  // Each of 0, ..., n - 1 with equal probability; n must be positive.
  uint64_t below(uint64_t n);

  // Strictly inside (0, 1).
  double uniform() { return to_uniform(bits()); }
  void fill_uniform(std::span<double> values);
  double normal();
  void fill_normal(std::span<double> values);

  double exponential();        // with mean 1
  double gamma(double shape);  // with scale 1
  double beta(double a, double b);
  // Counts are doubles, like the responses that they become.
  double poisson(double mean);
  double binomial(double trials, double probability);

 private:
  static constexpr uint64_t kBlock = 4;

  static double to_uniform(uint64_t word) {
    return (static_cast<double>(static_cast<int64_t>(word >> 12)) + 0.5) * 0x1p-52;
  }
  void load_block();
  double log_of_gamma(double shape);

  uint64_t seed_;
  uint64_t stream_;
  uint64_t position_;
  std::array<uint64_t, kBlock> block_{};
};

}  // namespace tenon
