// The parts of a report that look into Markov chains.
#pragma once

#include <memory>
#include <vector>

#include "posterior/quantity.hpp"
#include "report/report.hpp"

namespace tenon {

// Adds none for a fit without chains. All but the sampler's summary are computed on request.
void add_chain_parts(const std::shared_ptr<const Fit>& fit, const std::vector<Quantity>& quantities,
                     const std::vector<double>& probabilities, std::vector<Part>& parts);

}  // namespace tenon
