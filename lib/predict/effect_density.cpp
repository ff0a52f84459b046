#include "predict/effect_density.hpp"

#include <algorithm>

namespace tenon {

EffectDensity::EffectDensity(const Likelihood& evidence, SubjectInputs& inputs) : inputs_(inputs) {
  for (const Sheet& sheet : evidence.sheets) {
    if (!sheets_.emplace_back(sheet, inputs).keep_terms_with_effects()) sheets_.pop_back();
  }
  std::vector<LinearRows> means;
  for (const GaussianSheet& sheet : evidence.gaussian) {
    means.emplace_back(sheet.mean, static_cast<int>(sheet.response.size()), inputs);
  }
  precision_ = prior_precision(inputs);
  for (int k = 0; k < inputs.unknown_count(); ++k) shift_.emplace_back(inputs.sample().count());
  for (size_t k = 0; k < means.size(); ++k) {
    absorb(evidence.gaussian[k], means[k]);
  }
}

// The rows are summed before the draws are visited.
void EffectDensity::absorb(const GaussianSheet& sheet, const LinearRows& means) {
  // Per unknown effect, its column's products with each input's, and then with the responses.
  const size_t width = inputs_.size() + 1;
  std::vector<double> products(inputs_.unknown_count() * width);
  for (int row = 0; row < means.size(); ++row) {
    for (const WeightedInput& a : means.terms(row)) {
      if (inputs_.known(a.input)) continue;
      double* own = &products[inputs_.unknown_of(a.input) * width];
      for (const WeightedInput& b : means.terms(row)) own[b.input] += a.weight * b.weight;
      own[width - 1] += a.weight * (sheet.response[row] - means.offset(row));
    }
  }
  PerDraw noise_precision = inputs_.sample().coefficients()[sheet.log_sigma];
  exponentiate(-2, noise_precision);
  const InputTable table = inputs_.table({});
  std::vector<WeightedInput> known;
  known.reserve(width);
  for (int i = 0; i < inputs_.unknown_count(); ++i) {
    const double* own = &products[i * width];
    if (own[inputs_.input_of(i)] == 0) continue;
    known.clear();
    for (int input = 0; input < inputs_.size(); ++input) {
      if (own[input] == 0) continue;
      const int j = inputs_.unknown_of(input);
      if (j < 0) known.push_back({input, -own[input]});
      if (j >= 0 && j <= i) add_scaled(own[input], noise_precision.packs(), precision_.at(i, j));
    }
    add_product(1, combine(own[width - 1], known, table.data(), noise_precision.size()),
                noise_precision, shift_[i]);
  }
}

bool EffectDensity::reads(int input) const {
  return std::ranges::any_of(sheets_, [&](const DrawnSheet& sheet) { return sheet.reads(input); });
}

PerDraw EffectDensity::sheets_at(const InputTable& table, int count) {
  PerDraw sum(count);
  for (DrawnSheet& sheet : sheets_) sheet.add_all(table, sum);
  return sum;
}

PerDraw EffectDensity::sheets_at(const DrawnVector& b) {
  return sheets_at(inputs_.table(b), b.front().size());
}

PerDraw EffectDensity::at(const DrawnVector& b) {
  PerDraw sum = sheets_at(b);
  for (int i = 0; i < precision_.size(); ++i) {
    PerDraw factor(shift_[i], sum.size());
    for (int j = 0; j <= i; ++j) add_product(j == i ? -0.5 : -1, precision_.at(i, j), b[j], factor);
    add_product(1, factor, b[i], sum);
  }
  return sum;
}

}  // namespace tenon
