#include "predict/effect_density.hpp"

namespace tenon {

EffectDensity::EffectDensity(const Likelihood& evidence, SubjectInputs& inputs) : inputs_(inputs) {
  for (const Sheet& sheet : evidence.sheets) sheets_.emplace_back(sheet, inputs);
  std::vector<LinearRows> means;
  for (const GaussianSheet& sheet : evidence.gaussian) {
    means.emplace_back(sheet.mean, static_cast<int>(sheet.response.size()), inputs);
  }
  precision_ = prior_precision(inputs);
  shift_.assign(inputs.unknown_count(), PerDraw(inputs.sample().count()));
  for (size_t k = 0; k < means.size(); ++k) {
    absorb(evidence.gaussian[k], means[k]);
  }
}

void EffectDensity::absorb(const GaussianSheet& sheet, const LinearRows& means) {
  PerDraw noise_precision = inputs_.sample().coefficients()[sheet.log_sigma];
  exponentiate(-2, noise_precision);
  const InputTable table = inputs_.table({});
  PerDraw residual(noise_precision.size());
  std::vector<WeightedInput> known, unknown;
  for (int row = 0; row < std::ssize(sheet.response); ++row) {
    known.clear();
    unknown.clear();
    for (const WeightedInput& term : means.terms(row)) {
      const int effect = inputs_.unknown_of(term.input);
      if (effect < 0) known.push_back({term.input, -term.weight});
      if (effect >= 0) unknown.push_back({effect, term.weight});
    }
    combine(sheet.response[row] - means.offset(row), known, table.data(), residual.packs(),
            residual.size() / kLanes);
    for (const WeightedInput& a : unknown) {
      add_product(a.weight, residual, noise_precision, shift_[a.input]);
      for (const WeightedInput& b : unknown) {
        if (b.input > a.input) continue;
        add_scaled(a.weight * b.weight, noise_precision.packs(), precision_.at(a.input, b.input));
      }
    }
  }
}

PerDraw EffectDensity::sheets_at(const InputTable& table, int count) {
  PerDraw sum(count);
  for (DrawnSheet& sheet : sheets_) sheet.add_all(table, sum);
  return sum;
}

PerDraw EffectDensity::sheets_at(const DrawnVector& b) {
  return sheets_at(inputs_.table(b), inputs_.sample().count());
}

void EffectDensity::add_gaussian_part(const DrawnVector& b, PerDraw& sum) const {
  PerDraw factor;
  for (int i = 0; i < precision_.size(); ++i) {
    factor = shift_[i];
    for (int j = 0; j <= i; ++j) add_product(j == i ? -0.5 : -1, precision_.at(i, j), b[j], factor);
    add_product(1, factor, b[i], sum);
  }
}

}  // namespace tenon
