#include "compare/stability.hpp"

#include <algorithm>
#include <cmath>

namespace tenon {
namespace {

using Fate = Persistence::Fate;

bool stands_out(const Difference& difference) { return std::abs(difference.in_mcse) > kStandsOut; }

Fate fate_of(const Difference& first, const Difference& again) {
  if (!stands_out(again)) return Fate::fades;
  if (!stands_out(first)) return Fate::emerges;
  return again.value / first.value >= 0.5 ? Fate::persists : Fate::shrinks;
}

}  // namespace

const char* Persistence::fate_name() const {
  constexpr const char* kNames[] = {"persists", "emerges", "shrinks", "fades"};
  return kNames[static_cast<int>(fate)];
}

std::vector<Persistence> persistence(std::span<const ComparedRow> first,
                                     std::span<const ComparedRow> again) {
  std::vector<Persistence> found;
  for (size_t k = 0; k < first.size(); ++k) {
    for (const Difference& before : first[k].differences) {
      for (const Difference& after : again[k].differences) {
        if (before.kind != after.kind || before.at != after.at) continue;
        if (!stands_out(before) && !stands_out(after)) continue;
        found.push_back({first[k].name(), before, after, fate_of(before, after)});
      }
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Persistence& a, const Persistence& b) { return a.fate < b.fate; });
  return found;
}

}  // namespace tenon
