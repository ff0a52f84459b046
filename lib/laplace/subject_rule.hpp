// Quadrature rules for a standard normal vector: a subject's z.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "numeric/pack.hpp"

namespace tenon {

// Weights are positive, so that an integral is, and the first node is nearest the centre. Lanes may
// have different nodes and weights, and blocks take the variants in turn.
struct SubjectRule {
  std::vector<Pack> nodes;        // one pack per variant, node and dimension
  std::vector<Pack> log_weights;  // one per variant and node
  int variants = 1;

  int size() const { return static_cast<int>(log_weights.size()) / variants; }
};

// A rule is named by its levels of refinement: one for each axis of a product rule or, in many
// dimensions, one for a set of scattered points. The coarsest is exact to degree 3; there is none
// past a few thousand nodes.
std::vector<int> coarsest_levels(int dimension);
std::optional<SubjectRule> subject_rule(int dimension, const std::vector<int>& levels);

// The centre, and `stars` sets of 2 * dimension points on perpendicular axes. Each subject's are
// turned and stretched differently. Every one is exact to degree 3 only, but their mean is to
// degree 7, and it is the mean error over subjects that moves a posterior.
SubjectRule star_rule(int dimension, int stars);

// A rule whose nodes are spread at random over the whole line, heavy tails included, and which is
// unbiased. Picking a node by its weight in an integral draws nearly from the integrand. In one
// dimension, the nodes of consecutive seeds interleave evenly.
SubjectRule random_rule(int dimension, int size, uint64_t seed);

}  // namespace tenon
