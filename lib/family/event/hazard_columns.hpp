// The columns that hazards are made of. Up to three markers take a single pass over the rows.
#pragma once

#include <optional>
#include <span>

#include "family/expression.hpp"

namespace tenon {

// The term alpha * marker of a log hazard.
struct Pull {
  Expression alpha;
  Expression marker;
};

// base + the pulls, and its exponential.
Expression linked(Expression base, std::span<const Pull> pulls);
Expression exp_linked(Expression base, std::span<const Pull> pulls);

// The same term on a segment where the marker is a straight line: its value in the middle, and its
// rise from there to the end.
struct RisingPull {
  Expression alpha;
  Expression marker;
  Expression rise;
};

// The mean over a segment of a hazard whose logarithm is a straight line, with the value m in the
// middle and m + d at the end: exp(m) sinh(d) / d.
Expression segment_mean(Expression base, std::optional<Expression> base_rise,
                        std::span<const RisingPull> pulls);

// exp(top) - exp(top + gap), for gap <= 0.
Expression exp_difference(Expression top, Expression gap);

// The log probability of an event within a stretch that has this cumulative hazard.
Expression log_event_probability(Expression cumulative);

// With p = expit(cure): log(1 - p), and log(p + (1 - p) exp(-cumulative)).
Expression log_uncured(Expression cure);
Expression log_survival_with_cure(Expression cure, Expression cumulative);

}  // namespace tenon
