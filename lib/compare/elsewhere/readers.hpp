// The two kinds of table that read_elsewhere() takes. Each reader fills in a fit's parameters and
// posterior, under the other program's names.
#pragma once

#include <span>

#include "compare/elsewhere/number_table.hpp"
#include "posterior/fit.hpp"

namespace tenon {

void read_draws(std::span<const NumberTable> tables, Fit& fit);

bool holds_summaries(const NumberTable& table);
void read_summaries(const NumberTable& table, Fit& fit);

}  // namespace tenon
