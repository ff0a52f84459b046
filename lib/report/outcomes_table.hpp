// What a model is of.
#pragma once

#include "report/result_table.hpp"

namespace tenon {

class Model;

// A row for each outcome: its family, formula and counts.
ResultTable outcomes_table(const Model& model);

}  // namespace tenon
