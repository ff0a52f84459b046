// Which grouping factor plays the likelihood's subjects, and where all other effects lie in u.
#pragma once

#include "family/sheet.hpp"
#include "model/bound_data.hpp"
#include "model/structure.hpp"

namespace tenon {

inline constexpr int kMaxSharedEffects = 10'000'000;

// Gives the groupings the levels that the data have. Baskets keep those that they were given first.
void read_levels(Structure& structure, const Dataset& dataset);

// Sets Structure::subjects and Grouping::of_subjects, after read_levels(). Refuses a grouping
// factor with one level.
void choose_subjects(Structure& structure, const Dataset& dataset);

// Gives each row its subject, and moves the subjects' labels from the structure to the data.
void assign_subjects(Structure& structure, Data& data);

// Sets the clusters' numbers of levels in the layout, and their offsets in u.
void place_clusters(Structure& structure);

// Renumbers subject effects so that those come first that no sheet but a Gaussian one reads.
void put_gaussian_effects_first(Structure& structure, Likelihood& likelihood);

}  // namespace tenon
