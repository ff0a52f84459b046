// A model's single random effects, by number and by name.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tenon {

struct Data;
struct Grouping;
struct Structure;

// One random effect of one level.
struct RandomEffect {
  std::string name;  // "b[id,LEVEL,y.time]"
  bool shared;
  // In u if it is shared; otherwise subject * (effects per subject) + effect.
  int64_t index;
};

// By grouping factor, then level, then effect. Baskets' effects are parameters instead. Without
// data there are only those of clusters that span subjects. Both arguments must outlive it.
class RandomEffects {
 public:
  RandomEffects(const Structure& structure, const Data* data)
      : structure_(structure), data_(data) {}

  int64_t count() const;
  RandomEffect at(int64_t number) const;
  std::optional<RandomEffect> find(std::string_view name) const;

 private:
  std::span<const std::string> labels_of(const Grouping& grouping) const;

  const Structure& structure_;
  const Data* data_;
};

}  // namespace tenon
