// Which differences survive longer chains and finer INLA settings.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compare/dependence.hpp"

namespace tenon {

// A difference stands out from Monte Carlo noise beyond this many MCSEs. It may still be too small
// to matter.
inline constexpr double kStandsOut = 3;

struct Persistence {
  // It fades if it stands out only at first, and emerges if only in the rerun. If in both, it
  // persists where it keeps its sign and half its size, and otherwise shrinks.
  enum class Fate { persists, emerges, shrinks, fades };

  std::string name;
  Difference first, again;
  Fate fate;

  const char* fate_name() const;
};

// The differences that stand out in either run, in the order of their fates. Of the
// correlations, only those that differ most in either run are followed.
std::vector<Persistence> persistence(std::span<const ComparedRow> first,
                                     std::span<const ComparedRow> again,
                                     const Dependence& first_pairs, const Dependence& again_pairs);

}  // namespace tenon
