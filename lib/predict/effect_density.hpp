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
  bool reads(int input) const;                                 // whether f does
  const DrawnMatrix& precision() const { return precision_; }  // Q
  const DrawnVector& shift() const { return shift_; }          // h

  // f, in as many lanes.
  PerDraw sheets_at(const InputTable& table, int count);
  // f, and the whole log density, at as many draws as b has.
  PerDraw sheets_at(const DrawnVector& b);
  PerDraw at(const DrawnVector& b);

 private:
  void absorb(const GaussianSheet& sheet, const LinearRows& means);

  const SubjectInputs& inputs_;
  std::vector<DrawnSheet> sheets_;
  DrawnMatrix precision_{0};
  DrawnVector shift_;
};

// f near the mode of b, as  slope'b - b'Cb / 2. The mode and C, which is made positive
// semidefinite, are those with all else at a typical value. The slope is linear in the other
// inputs.
struct CentralMode {
  struct Slope {
    double offset;
    std::vector<WeightedInput> terms{};
  };

  std::vector<double> effects;
  std::vector<double> curvature;  // C, full and symmetric
  std::vector<Slope> slopes;
};
CentralMode find_central_mode(EffectDensity& density);

}  // namespace tenon
