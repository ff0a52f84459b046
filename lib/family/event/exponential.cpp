// hazard = exp(eta).
#include "family/event/event_family.hpp"

namespace tenon {
namespace {

void add_nothing(const Baseline&, const BaselineRows&, Design&) {}

constexpr ProportionalHazards kHazard{ProportionalHazards::Course::constant, &add_nothing};

}  // namespace

extern const EventFamily kExponentialTimes{
    .name = "exponential", .defaults = &constant_rate_defaults, .proportional = &kHazard};

}  // namespace tenon
