// One number for each posterior draw. Prediction works on one subject at a time, with its vector
// lanes across draws, so that no subject's result depends on another's.
#pragma once

#include <array>
#include <span>
#include <utility>

#include "numeric/pack.hpp"
#include "posterior/summary.hpp"

namespace tenon {

class PerDraw {
 public:
  PerDraw() = default;
  // The count is rounded up to whole packs.
  explicit PerDraw(int count, double value = 0);
  // A copy of the first so many.
  PerDraw(const PerDraw& other, int count);
  static PerDraw unset(int count);

  PerDraw(const PerDraw& other) : PerDraw(other, other.size()) {}
  PerDraw(PerDraw&& other) noexcept { swap(other); }
  PerDraw& operator=(PerDraw other) noexcept {
    swap(other);
    return *this;
  }
  ~PerDraw();

  int size() const { return size_; }
  Pack* packs() { return packs_; }
  const Pack* packs() const { return packs_; }
  double* begin() { return reinterpret_cast<double*>(packs_); }
  const double* begin() const { return reinterpret_cast<const double*>(packs_); }
  double* end() { return begin() + size(); }
  const double* end() const { return begin() + size(); }
  double& operator[](int draw) { return begin()[draw]; }
  double operator[](int draw) const { return begin()[draw]; }
  double mean() const;

 private:
  void swap(PerDraw& other) noexcept {
    std::swap(packs_, other.packs_);
    std::swap(size_, other.size_);
    std::swap(shelf_, other.shelf_);
  }

  Pack* packs_ = nullptr;
  int size_ = 0;
  int shelf_ = -1;  // of a store, if it has room for 2^shelf packs
};

// Hands the memory of one subject's draws on to the next. The allocator would take longer over so
// many aligned blocks than the arithmetic does, and scatter them over the cache.
class PerDrawStore {
 public:
  // While it lives, its thread's PerDraws come from the store and go back to it.
  class Use {
   public:
    explicit Use(PerDrawStore& store);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

   private:
    PerDrawStore* earlier_;
  };

  PerDrawStore() = default;
  PerDrawStore(const PerDrawStore&) = delete;
  PerDrawStore& operator=(const PerDrawStore&) = delete;
  ~PerDrawStore();

 private:
  friend class PerDraw;
  struct Spare {
    Spare* next;
  };

  alignas(Pack) std::array<Spare*, 32> shelves_{};  // apart from other threads' in the cache
};

struct WeightedInput {
  int input;
  double weight;
};

// Below, what is read has at least as many draws as what is written.

// out = offset + the sum of weight * inputs[input], whose packs count from `first`.
void combine(double offset, std::span<const WeightedInput> terms, const Pack* const* inputs,
             int first, std::span<Pack> out);
PerDraw combine(double offset, std::span<const WeightedInput> terms, const Pack* const* inputs,
                int count);
// sum += weight * a, sum += weight * a * b, and sum += value.
void add_scaled(double weight, const Pack* a, std::span<Pack> sum);
void add_scaled(double weight, const Pack* a, PerDraw& sum);
void add_product(double weight, const PerDraw& a, const PerDraw& b, PerDraw& sum);
void add_constant(double value, PerDraw& sum);
void fill(double value, PerDraw& x);
void multiply(const PerDraw& factor, PerDraw& x);
// x = exp(factor * x), x = factor * log(x), and x = 1 / sqrt(x).
void exponentiate(double factor, PerDraw& x);
void take_logarithm(double factor, PerDraw& x);
void take_inverse_root(PerDraw& x);
// Copies the lanes whose gain is positive.
void keep_gains(const PerDraw& gain, const PerDraw& offered, PerDraw& held);

// Over a's draws.
double mean_product(const PerDraw& a, const PerDraw& b);
struct Spread {
  double mean;
  double sd;
};
// In one pass. Neither is finite if a value is not.
Spread spread_of(const PerDraw& values);

// As summarise_sample(), several times faster. Values may be infinite.
Summary summarise_per_draw(const PerDraw& values, std::span<const double> probabilities);

}  // namespace tenon
