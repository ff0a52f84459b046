// From responses as a family draws them back to the columns that a formula computes them from.
#pragma once

#include <string>
#include <vector>

#include "spec/spec.hpp"
#include "table/frame.hpp"

namespace tenon {

// Where one argument of a response is stored.
struct ResponseColumn {
  enum class Transform { log, sqrt };

  std::string name{};  // empty if it follows from the others, as n - y does in cbind(y, n - y)
  std::vector<Transform> transforms{};  // outermost first
  std::vector<std::string> labels{};    // if there are any, cells are codes of these
  // In `column == level`: the cells that make it true and false.
  bool is_test = false;
  double yes = 1;
  double no = 0;

  double cell(double response) const;
  // The column of these cells; NaN is missing.
  Column stored(std::vector<double> cells) const;
  // Whether no cell gives this response, as none has a negative square root.
  bool is_impossible(double response) const;
};

// Per outcome and argument.
using ResponsePlan = std::vector<std::vector<ResponseColumn>>;

using KnownLevels = decltype(Spec::levels);

// Refuses a response that cannot be inverted. `levels` has those of the responses that are factors,
// and any that are known of a column which is compared with a level.
ResponsePlan plan_responses(const Spec& spec, const KnownLevels& levels);

// Lists the responses' labels under [levels], so that data in which one never occurs can be fitted.
void declare_labels(const ResponsePlan& plan, Spec& spec);

}  // namespace tenon
