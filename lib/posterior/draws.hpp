// Draws of several variables, each variable's contiguous and chain after chain.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace tenon {

class Draws {
 public:
  Draws() = default;
  Draws(int variables, int chains, int length)
      : variables_(variables),
        chains_(chains),
        length_(length),
        values_(static_cast<size_t>(variables) * count()) {}

  int variables() const { return variables_; }
  int chains() const { return chains_; }
  int length() const { return length_; }  // of one chain
  size_t count() const { return static_cast<size_t>(chains_) * length_; }

  std::span<double> of(int variable) { return {values_.data() + variable * count(), count()}; }
  std::span<const double> of(int variable) const {
    return {values_.data() + variable * count(), count()};
  }

  // One draw of all the variables.
  void get(size_t draw, std::span<double> values) const {
    for (int v = 0; v < variables_; ++v) values[v] = of(v)[draw];
  }
  void set(size_t draw, std::span<const double> values) {
    for (int v = 0; v < variables_; ++v) of(v)[draw] = values[v];
  }
  // All of the part's draws, from `first` on.
  void set(size_t first, const Draws& part) {
    for (int v = 0; v < variables_; ++v) std::ranges::copy(part.of(v), &of(v)[first]);
  }

 private:
  int variables_ = 0;
  int chains_ = 0;
  int length_ = 0;
  std::vector<double> values_;
};

}  // namespace tenon
