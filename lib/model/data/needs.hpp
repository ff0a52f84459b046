// Which columns each outcome uses, and for what.
#pragma once

#include <string>
#include <vector>

#include "spec/spec.hpp"
#include "table/interpret.hpp"

namespace tenon {

struct ColumnNeed {
  std::string name{};
  ColumnUse use{};
  bool own = false;       // it must be in the outcome's own table
  bool optional = false;  // it is read if that table has it
  bool complete = false;  // no cell may be missing
  bool response = false;
  bool covariate = false;
  bool in_history = false;
};

// Points into the Spec.
struct OutcomeNeeds {
  std::vector<ColumnNeed> columns;       // the subject first, then time, then the response's
  std::vector<const Expr*> comparisons;  // every ==, != and %in%
  bool has_time = false;                 // whether visit times are among the columns, as numbers
  std::vector<int> readers;              // the outcomes whose associations name this one
};

std::vector<OutcomeNeeds> find_needs(const Spec& spec);

}  // namespace tenon
