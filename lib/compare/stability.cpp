#include "compare/stability.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace tenon {
namespace {

using Fate = Persistence::Fate;

bool stands_out(const Difference& difference) { return std::abs(difference.in_mcse) > kStandsOut; }

Fate fate_of(const Difference& first, const Difference& again) {
  if (!stands_out(again)) return Fate::fades;
  if (!stands_out(first)) return Fate::emerges;
  return again.value / first.value >= 0.5 ? Fate::persists : Fate::shrinks;
}

void follow(std::string name, const Difference& first, const Difference& again,
            std::vector<Persistence>& found) {
  if (!stands_out(first) && !stands_out(again)) return;
  found.push_back({std::move(name), first, again, fate_of(first, again)});
}

void follow_pairs(const Dependence& first, const Dependence& again,
                  std::vector<Persistence>& found) {
  if (first.names() != again.names()) return;  // as when chains were stuck in one run
  std::set<std::pair<size_t, size_t>> followed;
  for (const Dependence* run : {&first, &again}) {
    for (const Dependence::Pair& pair : run->largest()) {
      if (!followed.emplace(pair.row, pair.column).second) continue;
      follow(first.names()[pair.row] + " and " + first.names()[pair.column],
             first.measured_pair(pair.row, pair.column).as_difference(),
             again.measured_pair(pair.row, pair.column).as_difference(), found);
    }
  }
}

}  // namespace

const char* Persistence::fate_name() const {
  constexpr const char* kNames[] = {"persists", "emerges", "shrinks", "fades"};
  return kNames[static_cast<int>(fate)];
}

std::vector<Persistence> persistence(std::span<const ComparedRow> first,
                                     std::span<const ComparedRow> again,
                                     const Dependence& first_pairs, const Dependence& again_pairs) {
  std::vector<Persistence> found;
  for (size_t k = 0; k < first.size(); ++k) {
    for (const Difference& before : first[k].differences) {
      for (const Difference& after : again[k].differences) {
        if (before.kind != after.kind || before.at != after.at) continue;
        follow(first[k].name(), before, after, found);
      }
    }
  }
  follow_pairs(first_pairs, again_pairs, found);
  std::stable_sort(found.begin(), found.end(),
                   [](const Persistence& a, const Persistence& b) { return a.fate < b.fate; });
  return found;
}

}  // namespace tenon
