// The normal distribution's columns, which the log-normal family applies to log y.
#pragma once

#include "family/family_rows.hpp"

namespace tenon {

void add_normal_density(FamilyRows& rows, Expression y);
Expression log_normal_tail(FamilyRows& rows, Expression y, Censoring side);

}  // namespace tenon
