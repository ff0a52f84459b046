// The conventions of CmdStan's output files.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compare/elsewhere/number_table.hpp"
#include "posterior/fit.hpp"

namespace tenon {

// Such as lp__ and energy__.
inline bool is_sampler_column(std::string_view name) { return name.ends_with("__"); }

// beta[1,2] for beta.1.2.
std::string with_brackets(std::string_view name);

// The leading rows that are warm-up. Refuses the output of a method that does not sample.
int warmup_rows(const NumberTable& table);

// Copies the settings that the comments state, and leaves the others.
void read_stan_settings(const NumberTable& table, FitOptions& options);

// Of these rows; none if the table has no sampler columns.
std::optional<ChainRecord> sampler_record(const NumberTable& table, std::span<const int> rows);

}  // namespace tenon
