// draw_responses() for rows that are drawn many times.
#pragma once

#include <span>
#include <vector>

#include "family/response.hpp"

namespace tenon {

// The model must outlive it. Safe to use from many threads.
class ResponseDrawer {
 public:
  ResponseDrawer(const ResponseModel& model, Predictors predictors,
                 std::span<const int32_t> subject, std::vector<double> trials);

  const std::vector<double>& trials() const { return trials_; }
  std::vector<double> draw(const Unknowns& unknowns, Random& random) const;

 private:
  const ResponseModel& model_;
  std::vector<double> trials_;
  Sheet sheet_;
  ColumnId eta_ = -1, mean_ = -1, log_sigma_ = -1, zero_ = -1;
};

}  // namespace tenon
