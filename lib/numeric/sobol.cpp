#include "numeric/sobol.hpp"

#include <algorithm>
#include <bit>
#include <boost/random/detail/sobol_table.hpp>

#include "numeric/random.hpp"

namespace tenon {
namespace {

using Table = boost::random::detail::qrng_tables::sobol;

// Streams of their own, so that a scramble may equal a seed that is used elsewhere.
constexpr uint64_t kKeyStream = uint64_t{0x50b01} << 40;
constexpr uint64_t kFirstPointStream = kKeyStream + 1;

uint32_t reverse_bits(uint32_t x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  return __builtin_bswap32(x);
}

// Sobol's recurrence, from Joe and Kuo's primitive polynomials and starting numbers.
void fill_directions(int coordinate, std::span<uint32_t, 32> directions) {
  if (coordinate == 0) {
    for (int j = 0; j < 32; ++j) directions[j] = 1u << j;
    return;
  }
  const unsigned polynomial = Table::polynomial(coordinate - 1);
  const int degree = static_cast<int>(std::bit_width(polynomial)) - 1;
  for (int j = 0; j < degree; ++j) {
    directions[j] = reverse_bits(uint32_t{Table::minit(coordinate - 1, j)} << (31 - j));
  }
  for (int j = degree; j < 32; ++j) {
    uint32_t direction = directions[j - degree] << degree;
    for (int k = 0; k < degree; ++k)
      direction ^= (polynomial >> k & 1) * directions[j - degree + k];
    directions[j] = direction;
  }
}

// Owen's scrambling flips each digit by a random function of the digits before it. With the digits
// reversed, carries do that: sums and products only move information toward higher bits (Laine and
// Karras 2011; Burley 2020).
uint32_t scramble_digits(uint32_t x, std::span<const uint64_t, 2> keys) {
  for (const uint64_t key : keys) {
    x += static_cast<uint32_t>(key);
    x *= static_cast<uint32_t>(key >> 32) | 1;
    x ^= x * 0x6c50b47c;
    x ^= x * 0xb82f1e52;
  }
  return x;
}

}  // namespace

Sobol::Sobol(int dimension, uint64_t scramble)
    : dimension_(dimension),
      scramble_(scramble),
      coordinates_(std::min(dimension, int{Table::max_dimension})) {
  Random random(scramble, kKeyStream);
  for (size_t k = 0; k < coordinates_.size(); ++k) {
    fill_directions(static_cast<int>(k), coordinates_[k].directions);
    for (uint64_t& key : coordinates_[k].keys) key = random.bits();
  }
}

void Sobol::point(uint32_t index, std::span<double> uniforms) const {
  const size_t tabled = coordinates_.size();
  for (size_t k = 0; k < tabled; ++k) {
    uint32_t digits = 0;
    for (uint32_t rest = index; rest != 0; rest &= rest - 1) {
      digits ^= coordinates_[k].directions[std::countr_zero(rest)];
    }
    uniforms[k] = (reverse_bits(scramble_digits(digits, coordinates_[k].keys)) + 0.5) * 0x1p-32;
  }
  Random(scramble_, kFirstPointStream + index)
      .fill_uniform(uniforms.subspan(tabled, dimension_ - tabled));
}

}  // namespace tenon
