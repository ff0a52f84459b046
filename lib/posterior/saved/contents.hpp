// What a saved fit holds, and the steps between it and a Fit.
#pragma once

#include <optional>
#include <vector>

#include "model/structure.hpp"
#include "posterior/fit.hpp"
#include "posterior/saved/archive.hpp"
#include "table/table.hpp"

namespace tenon::saved {

struct Contents {
  Structure structure;
  Fit fit;  // its plain values only
  JointDraws draws;
  std::optional<std::vector<Table>> tables;
};

// These bind every member of each type by name, so that a new member does not compile until it has
// been given a field, or has been passed over on purpose. The names in quotes are the format: they
// never change, and a field that is added must be optional when older files are read.
void transfer(Archive& archive, Contents& contents);
void transfer(Archive& archive, Structure& structure);
void transfer(Archive& archive, Layout& layout);
void transfer(Archive& archive, Support& support);

// Takes out all that names a subject or is kept per subject, or throws if that cannot be done.
void anonymise(Contents& contents, const Model* model);

// Throws unless every index is in range and every size agrees with the model file and the rest.
void check_contents(const Contents& contents);

}  // namespace tenon::saved
