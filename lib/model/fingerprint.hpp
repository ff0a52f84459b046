// Hashes that tell whether two fits are of one posterior. They do not resist an adversary.
#pragma once

#include "model/data/dataset.hpp"
#include "model/structure.hpp"

namespace tenon {

// Neither the order of rows nor unused columns count.
uint64_t hash_data(const Dataset& dataset);
// Starting values do not count.
Fingerprints take_fingerprints(const Structure& structure, uint64_t data_hash);

}  // namespace tenon
