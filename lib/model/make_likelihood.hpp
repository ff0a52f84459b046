// Every outcome's rows as one Likelihood.
#pragma once

#include "family/sheet.hpp"
#include "model/bound_data.hpp"
#include "model/structure.hpp"

namespace tenon {

// Its subjects are the data's owners.
Likelihood make_likelihood(const Structure& structure, const Data& data);

}  // namespace tenon
