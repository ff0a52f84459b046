#include "predict/drawn_gaussian.hpp"

#include <utility>

namespace tenon {

DrawnMatrix prior_precision(const SubjectInputs& inputs) {
  DrawnMatrix precision(inputs.unknown_count());
  for (const SubjectInputs::Block& block : inputs.blocks()) {
    for (int i = 0; i < block.size; ++i) {
      for (int j = -block.first; j <= i; ++j) {
        precision.at(block.first + i, block.first + j) =
            j < 0 ? PerDraw(inputs.sample().count())
                  : inputs.sample().precision(block.grouping, i, j);
      }
    }
  }
  return precision;
}

DrawnFactor::DrawnFactor(DrawnMatrix precision) : factor_(std::move(precision)) {
  for (int i = 0; i < factor_.size(); ++i) {
    for (int j = 0; j <= i; ++j) {
      PerDraw& entry = factor_.at(i, j);
      for (int k = 0; k < j; ++k) add_product(-1, factor_.at(i, k), factor_.at(j, k), entry);
      if (j < i) multiply(factor_.at(j, j), entry);
    }
    take_inverse_root(factor_.at(i, i));
  }
}

void DrawnFactor::solve_lower(DrawnVector& x) const {
  for (int i = 0; i < factor_.size(); ++i) {
    for (int k = 0; k < i; ++k) add_product(-1, factor_.at(i, k), x[k], x[i]);
    multiply(factor_.at(i, i), x[i]);
  }
}

void DrawnFactor::solve_upper(DrawnVector& z) const {
  for (int i = factor_.size() - 1; i >= 0; --i) {
    for (int k = i + 1; k < factor_.size(); ++k) add_product(-1, factor_.at(k, i), z[k], z[i]);
    multiply(factor_.at(i, i), z[i]);
  }
}

}  // namespace tenon
