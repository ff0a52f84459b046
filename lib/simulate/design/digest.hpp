// FNV-1a, which tells designs apart and notices a damaged shard. It does not resist an adversary.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tenon {

class Digest {
 public:
  void add(std::string_view bytes) {
    for (const char byte : bytes) mix(static_cast<unsigned char>(byte));
    mix(bytes.size());
  }
  template <class Number>
  void add_numbers(std::span<const Number> numbers) {
    add({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
  }
  uint64_t value() const { return state_; }

 private:
  void mix(uint64_t word) { state_ = (state_ ^ word) * 0x100000001b3; }

  uint64_t state_ = 0xcbf29ce484222325;
};

}  // namespace tenon
