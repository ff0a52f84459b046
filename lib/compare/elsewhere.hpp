// Posteriors that another program found.
#pragma once

#include <span>
#include <string>

#include "posterior/fit.hpp"
#include "table/table.hpp"

namespace tenon {

// Reads tables of draws (tenon's own, CmdStan's, or any with a column per parameter), or one table
// of bare summaries. A renaming holds lines of the form `THEIRS = OURS`.
Fit read_elsewhere(std::span<const Table> tables, std::span<const std::string> renamings);

}  // namespace tenon
