// Columns of the probability p that a logit, probit or cloglog predictor stands for.
#pragma once

#include "family/expression.hpp"
#include "family/link.hpp"

namespace tenon {

Expression probability(Link link, Expression eta);

// log p where `sign` is 1, and log(1 - p) where it is -1.
Expression log_probability(Link link, Expression eta, Expression sign);
Expression log_success(Link link, Expression eta);
Expression log_failure(Link link, Expression eta);

// successes log p + failures log(1 - p) - reference
Expression log_binomial_kernel(Link link, Expression eta, Expression successes, Expression failures,
                               Expression reference);

}  // namespace tenon
