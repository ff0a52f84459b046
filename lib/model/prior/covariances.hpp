// The priors of a grouping factor's standard deviations and correlations.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/builder.hpp"
#include "model/prior/draft.hpp"

namespace tenon {

CovarianceLayout write_covariance(const Grouping& grouping, std::span<const EffectScale> scales,
                                  Draft& draft, std::vector<std::string>& warnings);

}  // namespace tenon
