// Hashes that tell whether two fits are of one posterior. They do not resist an adversary.
#pragma once

#include "model/data/dataset.hpp"
#include "model/structure.hpp"

namespace tenon {

// Neither the order of rows, nor unused columns, nor starting values count.
Fingerprints take_fingerprints(const Structure& structure, const Dataset& dataset);

}  // namespace tenon
