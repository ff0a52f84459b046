#include "model/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/design/grouping.hpp"
#include "model/regression.hpp"
#include "model/weak_effects.hpp"
#include "numeric/large_vector.hpp"
#include "numeric/lists.hpp"
#include "numeric/parallel.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

// Starting standard deviations, in units: without an estimate, and the least with one.
constexpr double kUsualSd = 0.5;
constexpr double kLeastSd = 0.1;

// The working response about its mean and without the offset; zero where it is unknown.
struct Residuals {
  std::vector<double> values{};
  double mean = 0;
  double known = 0;
};

Residuals residuals_of(std::span<const double> working, std::span<const double> offset) {
  Residuals r{large_copy(working)};
  for (size_t i = 0; i < r.values.size(); ++i) {
    if (!offset.empty()) r.values[i] -= offset[i];
    if (!std::isfinite(r.values[i])) continue;
    r.mean += r.values[i];
    ++r.known;
  }
  if (r.known == 0) return {};
  r.mean /= r.known;
  for (double& value : r.values) value = std::isfinite(value) ? value - r.mean : 0;
  return r;
}

// How far, in units, a predictor at zero may be from its value at the columns' means.
double reach_of(const std::vector<Moments>& moments) {
  double reach = 1;
  for (const Moments& m : moments)
    if (m.sd > 0) reach = std::hypot(reach, m.mean / m.sd);
  return reach;
}

void refuse_collinear(const LeastSquares& fit, const std::vector<std::string>& columns,
                      bool intercept, const Formula& formula) {
  const std::vector<int>& found = fit.collinear();
  if (found.empty()) return;
  std::vector<std::string> names;
  for (const int k : found) names.push_back(columns[k]);
  if (names.size() == 1)
    throw formula.expr.error(
        fmt::format("the column {} is {} in every row{}. Remove its term.", in_quotes(names[0]),
                    fit.moments()[found[0]].mean,
                    intercept ? ", so it is collinear with the intercept" : ""),
        Status::invalid_data);
  throw formula.expr.error(
      fmt::format("the columns {} are collinear: the last is a linear function of the others, so "
                  "the data cannot tell their coefficients apart. Remove one of them.",
                  quoted_list(names)),
      Status::invalid_data);
}

void refuse_overflow(const Moments& moments, const std::string& column, const Formula& formula) {
  if (!std::isfinite(moments.sd))
    throw formula.expr.error(
        fmt::format("the values of {} are too large to square. Rescale it.", in_quotes(column)),
        Status::invalid_data);
}

LeastSquares factor_slopes(Coding::Matrix matrix, const std::vector<int>& places,
                           const std::vector<std::string>& names, bool intercept,
                           const Formula& formula) {
  Coding::Matrix columns;
  for (const int k : places) columns.push_back(std::move(matrix[k]));
  LeastSquares fit(std::move(columns), intercept);
  for (size_t j = 0; j < names.size(); ++j) refuse_overflow(fit.moments()[j], names[j], formula);
  refuse_collinear(fit, names, intercept, formula);
  return fit;
}

void refuse_collinear_effects(const Coding& coding, const Coding::Matrix& columns,
                              const Formula& formula) {
  const bool intercept = coding.columns()[0].is_intercept();
  if (columns.size() < 2) return;
  std::vector<std::string> names;
  Coding::Matrix slopes;
  for (int k = intercept; k < coding.size(); ++k) {
    names.push_back(coding.columns()[k].name);
    slopes.push_back(large_copy(columns[k]));
  }
  refuse_collinear(LeastSquares(std::move(slopes), intercept), names, intercept, formula);
}

// Sets the units of a random part's effects, and their starts for want of an estimate.
void set_units(const Coding& coding, const Coding::Matrix& columns, double scale,
               const Formula& formula, std::span<EffectScale> scales) {
  std::vector<Moments> moments;
  for (const std::vector<double>& column : columns) moments.push_back(moments_of(column));
  for (size_t k = 0; k < columns.size(); ++k) {
    const std::string& name = coding.columns()[k].name;
    refuse_overflow(moments[k], name, formula);
    const double spread = moments[k].sd > 0 ? moments[k].sd : std::abs(moments[k].mean);
    if (spread == 0)
      throw formula.expr.error(
          fmt::format("the random term's column {} is 0 in every row. Remove it.", in_quotes(name)),
          Status::invalid_data);
    scales[k] = {scale / spread * (moments[k].sd > 0 ? 1 : reach_of(moments)),
                 kUsualSd * scale / spread};
  }
}

}  // namespace

Builder::Builder(Structure& structure, const Data& data, int threads)
    : structure_(structure), data_(data), threads_(threads) {
  for (const Grouping& grouping : structure.groupings)
    effect_scales_.emplace_back(grouping.effects.size());
}

DeclaredPredictor Builder::declare_coefficients(int outcome, int predictor, Coding fixed,
                                                const PredictorSample& sample) {
  Predictor& target = structure_.outcomes[outcome].predictors[predictor];
  const Formula& formula = spec().outcomes[outcome].predictors[predictor].formula;
  const std::vector<double> offset = fixed.offset(sample.rows);
  target.location = sample.location - moments_of(offset).mean;
  target.scale = sample.scale;
  target.coefficients.assign(fixed.size(), -1);

  std::vector<int> places;  // of the slopes, among the coding's columns
  std::vector<std::string> names;
  for (int k = 0; k < fixed.size(); ++k) {
    const CodedColumn& column = fixed.columns()[k];
    if (column.is_intercept()) {
      target.coefficients[k] = declare_intercept({"beta", {target.name, column.name}}, target);
    } else if (column.associations.empty()) {
      places.push_back(k);
      names.push_back(column.name);
    }
  }
  if (!formula.exnex.empty()) declare_intercept({"mu", {target.name}}, target);
  const bool intercept = target.intercept >= 0 || sample.implicit_intercept;

  note_knots(target.name, fixed);
  std::optional<LeastSquares> factored;
  std::vector<PartSample> parts;
  parallel_for(2, sample.rows.size() < kLeastRowsForThreads ? 1 : threads_, [&](int task, int) {
    if (task == 0)
      factored = factor_slopes(fixed.values(sample.rows), places, names, intercept, formula);
    if (task == 1) parts = sample_parts(outcome, predictor, sample);
  });
  const LeastSquares& fit = *factored;
  Residuals residuals = residuals_of(sample.working, offset);
  if (residuals.values.empty()) residuals.values.resize(sample.rows.size());
  // Without an intercept, the slopes must reach the predictor's location themselves.
  if (!intercept)
    for (double& value : residuals.values) value += target.location;
  const std::vector<double> slopes = fit.fit(residuals.values);
  const double reach = std::hypot(target.location, sample.scale * reach_of(fit.moments()));

  Centring centring;
  for (size_t j = 0; j < names.size(); ++j) {
    const Moments& m = fit.moments()[j];
    double unit = m.sd > 0 ? sample.scale / m.sd : 0;
    if (!intercept) unit = std::max(unit, reach / std::hypot(m.mean, m.sd));
    const int coefficient =
        parameters_.real(slope_declaration({"beta", {target.name, names[j]}}, unit, slopes[j]));
    target.coefficients[places[j]] = coefficient;
    centring.push_back({coefficient, m.mean});
  }
  target.fixed = std::move(fixed);
  const Noise noise = scale_effects(parts, sample, residuals.values, residuals.known);
  const auto coefficients = static_cast<double>(names.size() + intercept);
  return {std::move(centring), noise.sd, noise.freedom > coefficients};
}

void Builder::note_knots(const std::string& predictor, const Coding& coding) {
  for (const CodedVariable& variable : coding.state().variables) {
    const std::vector<double>& knots = variable.knots;
    if (knots.size() <= 2) continue;
    std::string text = fmt::format("In {}, {} runs from {:.6g} to {:.6g}, with knots at {:.6g}.",
                                   in_quotes(predictor), variable.name, knots.front(), knots.back(),
                                   fmt::join(knots.begin() + 1, knots.end() - 1, ", "));
    if (!contains(notes_, text)) note(std::move(text));
  }
}

int Builder::declare_intercept(Name name, Predictor& predictor) {
  const Density prior = Density::normal(predictor.location, kPriorUnits * predictor.scale);
  return predictor.intercept =
             parameters_.real({std::move(name), prior, predictor.location, predictor.scale});
}

std::vector<int32_t> Builder::level_codes(int outcome, int grouping, const Frame& frame) const {
  const Grouping& factor = structure_.groupings[grouping];
  return factor.of_subjects ? large_copy(data_.owners[outcome])
                            : group_codes(frame, factor.columns, factor.levels);
}

std::vector<int32_t> Builder::levels_of(int outcome, int grouping,
                                        const PredictorSample& sample) const {
  const Rows& rows = sample.rows;
  const std::vector<int32_t> codes = level_codes(outcome, grouping, rows.frame());
  std::vector<int32_t> levels = large_vector<int32_t>(rows.size());
  for (size_t i = 0; i < levels.size(); ++i)
    levels[i] = std::isfinite(sample.working[i]) ? codes[rows.frame_row(i)] : -1;
  return levels;
}

void Builder::review_part(int outcome, int predictor, const RandomPart& part,
                          const Coding::Matrix& columns, const Rows& rows) {
  if (!part.coding.columns()[0].is_intercept()) return;
  const Grouping& grouping = structure_.groupings[part.grouping];
  for (int k = 1; k < part.coding.size(); ++k) {
    const Moments m = moments_of(columns[k]);
    if (auto warning = distant_slope_warning(grouping, part.first_effect + k, m.mean, m.sd))
      warn(std::move(*warning));
  }
  const size_t levels = grouping.of_subjects ? data_.labels.size() : grouping.levels.size();
  if (predictor > 0 || rows.size() > levels) return;
  std::vector<int32_t> codes = level_codes(outcome, part.grouping, rows.frame());
  std::sort(codes.begin(), codes.end());
  if (std::adjacent_find(codes.begin(), codes.end()) != codes.end()) return;
  if (auto warning = single_rows_warning(structure_, outcome, grouping)) warn(std::move(*warning));
}

std::vector<Builder::PartSample> Builder::sample_parts(int outcome, int predictor,
                                                       const PredictorSample& sample) {
  const Formula& formula = spec().outcomes[outcome].predictors[predictor].formula;
  const Predictor& target = structure_.outcomes[outcome].predictors[predictor];
  std::vector<PartSample> parts;
  for (const RandomPart& part : target.random) {
    Coding::Matrix columns = part.coding.values(sample.rows);
    const auto scales = std::span(effect_scales_[part.grouping]).subspan(part.first_effect);
    set_units(part.coding, columns, sample.scale, formula, scales);
    refuse_collinear_effects(part.coding, columns, formula);
    note_knots(target.name, part.coding);
    review_part(outcome, predictor, part, columns, sample.rows);
    if (sample.working.empty()) continue;
    parts.push_back({std::move(columns), levels_of(outcome, part.grouping, sample), scales,
                     part.coding.columns()[0].is_intercept()});
  }
  return parts;
}

// Each effect in turn is fitted level by level to what the earlier ones left.
Builder::Noise Builder::scale_effects(std::span<const PartSample> parts,
                                      const PredictorSample& sample, std::span<double> residuals,
                                      double known) {
  for (size_t i = 0; i < sample.working.size(); ++i)
    if (!std::isfinite(sample.working[i])) residuals[i] = 0;
  const auto mean_square = [&](double count) {
    const Moments m = moments_of(residuals);
    return (m.sd * m.sd + m.mean * m.mean) * static_cast<double>(residuals.size()) / count;
  };
  const double total = known > 0 ? mean_square(known) : sample.scale * sample.scale;
  std::vector<std::pair<EffectScale*, Explained>> estimates;
  double freedom = known;
  for (const PartSample& part : parts) {
    for (size_t k = 0; k < part.columns.size(); ++k) {
      const Explained explained =
          fit_within_levels(part.columns[k], k > 0 && part.has_intercept, part.levels, residuals);
      freedom -= explained.levels;
      if (explained.levels > 0) estimates.emplace_back(&part.scales[k], explained);
    }
  }
  const double noise = known == 0               ? total
                       : freedom > 0.05 * known ? mean_square(freedom)
                                                : total / 2;
  for (const auto& [scale, explained] : estimates) {
    const double least = scale->start * kLeastSd / kUsualSd;
    scale->start = std::sqrt(std::max(explained.variance(noise), least * least));
  }
  const double rounding = 1e-20 * sample.scale * sample.scale;
  return {noise > rounding ? std::sqrt(noise) : 0, total > rounding ? freedom : known};
}

void Builder::centre_intercept(int outcome, int predictor, Centring centring) {
  const int intercept = structure_.outcomes[outcome].predictors[predictor].intercept;
  if (intercept >= 0) parameters_.centre(intercept, 1, std::move(centring));
}

}  // namespace tenon
