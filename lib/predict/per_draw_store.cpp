#include <algorithm>
#include <bit>
#include <new>

#include "predict/per_draw.hpp"

namespace tenon {
namespace {

constexpr std::align_val_t kPackAlignment{alignof(Pack)};

thread_local PerDrawStore* store_in_use = nullptr;

}  // namespace

PerDraw PerDraw::unset(int count) {
  PerDraw made;
  auto packs = static_cast<unsigned>(packs_for(count));
  if (packs == 0) return made;
  made.size_ = static_cast<int>(packs) * kLanes;
  if (PerDrawStore* store = store_in_use) {
    packs = std::bit_ceil(packs);
    made.shelf_ = std::countr_zero(packs);
    if (PerDrawStore::Spare*& spare = store->shelves_[made.shelf_]) {
      made.packs_ = reinterpret_cast<Pack*>(std::exchange(spare, spare->next));
      return made;
    }
  }
  made.packs_ = static_cast<Pack*>(operator new(packs * sizeof(Pack), kPackAlignment));
  return made;
}

PerDraw::PerDraw(int count, double value) : PerDraw(unset(count)) { fill(value, *this); }

PerDraw::PerDraw(const PerDraw& other, int count) : PerDraw(unset(count)) {
  std::copy_n(other.packs_, size_ / kLanes, packs_);
}

PerDraw::~PerDraw() {
  if (packs_ == nullptr) return;
  PerDrawStore* store = shelf_ < 0 ? nullptr : store_in_use;
  if (store == nullptr) {
    operator delete(packs_, kPackAlignment);
    return;
  }
  store->shelves_[shelf_] = new (packs_) PerDrawStore::Spare{store->shelves_[shelf_]};
}

PerDrawStore::Use::Use(PerDrawStore& store) : earlier_(std::exchange(store_in_use, &store)) {}

PerDrawStore::Use::~Use() { store_in_use = earlier_; }

PerDrawStore::~PerDrawStore() {
  for (Spare* spare : shelves_) {
    while (spare) operator delete(std::exchange(spare, spare->next), kPackAlignment);
  }
}

}  // namespace tenon
