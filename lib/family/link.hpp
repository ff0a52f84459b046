// Links between a linear predictor and a mean.
#pragma once

#include <optional>
#include <string_view>

namespace tenon {

enum class Link { identity, log, logit, probit, cloglog };

inline constexpr Link kIdentityLink[] = {Link::identity};
inline constexpr Link kLogLink[] = {Link::log};
inline constexpr Link kProbabilityLinks[] = {Link::logit, Link::probit, Link::cloglog};

std::string_view link_name(Link link);
std::optional<Link> find_link(std::string_view name);

// The linear predictor that gives this mean.
double apply_link(Link link, double mean);

}  // namespace tenon
