// The log density of a subject's unknown effects b given its evidence, at each draw:
//
//   h'b - b'Qb / 2 + f(b),
//
// where Q and h hold the population's precision and the Gaussian rows, and f the other sheets.
#pragma once

#include <vector>

#include "predict/drawn_gaussian.hpp"
#include "predict/drawn_sheet.hpp"

namespace tenon {

// For one thread. It is to be made last of all that adds to the inputs.
class EffectDensity {
 public:
  EffectDensity(const Likelihood& evidence, SubjectInputs& inputs);

  const SubjectInputs& inputs() const { return inputs_; }
  bool is_gaussian() const { return sheets_.empty(); }
  const DrawnMatrix& precision() const { return precision_; }  // Q
  const DrawnVector& shift() const { return shift_; }          // h

  // f, in as many lanes.
  PerDraw sheets_at(const InputTable& table, int count);
  PerDraw sheets_at(const DrawnVector& b);
  // Adds h'b - b'Qb / 2.
  void add_gaussian_part(const DrawnVector& b, PerDraw& sum) const;

 private:
  void absorb(const GaussianSheet& sheet, const LinearRows& means);

  const SubjectInputs& inputs_;
  std::vector<DrawnSheet> sheets_;
  DrawnMatrix precision_{0, 0};
  DrawnVector shift_;
};

// The mode of b and minus the Hessian of f there, made positive semidefinite, with all else at its
// posterior mean.
struct CentralMode {
  std::vector<double> effects;
  std::vector<double> curvature;  // full and symmetric
};
CentralMode find_central_mode(EffectDensity& density);

}  // namespace tenon
