// Equally long arrays of packs that are shared instead of copied, and reused instead of freed.
#pragma once

#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "numeric/pack.hpp"

namespace tenon {

// For one thread at a time. It must outlive its arrays.
class ArrayPool {
  struct Slot {
    std::vector<Pack> packs;
    ArrayPool* pool;
    Slot* next_free = nullptr;
    int users = 0;
  };

 public:
  // Goes back to the pool with its last copy.
  class Array {
   public:
    Array() = default;
    explicit Array(Slot* slot) : slot_(slot) {
      if (slot_) ++slot_->users;
    }
    Array(const Array& other) : Array(other.slot_) {}
    Array(Array&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
    Array& operator=(Array other) noexcept {
      std::swap(slot_, other.slot_);
      return *this;
    }
    ~Array() {
      if (slot_ && --slot_->users == 0) slot_->next_free = std::exchange(slot_->pool->free_, slot_);
    }

    Pack* data() const { return slot_->packs.data(); }

   private:
    Slot* slot_ = nullptr;
  };

  explicit ArrayPool(size_t packs) : packs_(packs) {}
  ArrayPool(const ArrayPool&) = delete;
  ArrayPool& operator=(const ArrayPool&) = delete;

  // The array that was given back last, and so is likeliest to be in cache, with its old contents.
  Array take() {
    if (!free_) free_ = &slots_.emplace_back(Slot{std::vector<Pack>(packs_), this});
    return Array(std::exchange(free_, free_->next_free));
  }

 private:
  size_t packs_;
  std::deque<Slot> slots_;
  Slot* free_ = nullptr;
};

}  // namespace tenon
