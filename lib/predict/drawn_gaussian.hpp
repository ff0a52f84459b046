// Small symmetric matrices and their Cholesky factors, one for each draw.
#pragma once

#include <vector>

#include "predict/subject_inputs.hpp"

namespace tenon {

// Per unknown effect.
using DrawnVector = std::vector<PerDraw>;

class DrawnMatrix {
 public:
  // Its entries have no draws yet.
  explicit DrawnMatrix(int size) : size_(size), lower_(size * (size + 1) / 2) {}

  int size() const { return size_; }
  PerDraw& at(int i, int j) { return lower_[index(i, j)]; }
  const PerDraw& at(int i, int j) const { return lower_[index(i, j)]; }

 private:
  static int index(int i, int j) { return i >= j ? i * (i + 1) / 2 + j : index(j, i); }

  int size_;
  std::vector<PerDraw> lower_;
};

// That of a subject's unknown effects in their population.
DrawnMatrix prior_precision(const SubjectInputs& inputs);

// precision = L L'.
class DrawnFactor {
 public:
  explicit DrawnFactor(DrawnMatrix precision);

  void solve_lower(DrawnVector& x) const;  // x becomes L^-1 x
  // z becomes L'^-1 z, which gives standard normals that precision.
  void solve_upper(DrawnVector& z) const;

 private:
  DrawnMatrix factor_;  // with the inverses of its diagonal
};

}  // namespace tenon
