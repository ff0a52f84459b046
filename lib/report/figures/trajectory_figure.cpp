// Fitted means over the data, which show only as summaries of several rows.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/model.hpp"
#include "model/responses.hpp"
#include "numeric/random.hpp"
#include "numeric/sort.hpp"
#include "posterior/fitted.hpp"
#include "report/figures/curve_figures.hpp"
#include "report/figures/panel_limit.hpp"
#include "spec/response.hpp"

namespace tenon {
namespace {

constexpr size_t kBins = 14;
constexpr size_t kLeastInBin = 5;
constexpr size_t kMostRows = 50'000;   // of one outcome, on average
constexpr size_t kRowBudget = 40'000;  // rows times draws
constexpr size_t kMostDraws = 32;

// What an outcome is drawn against: time or, without it, its first numeric covariate.
struct Abscissa {
  std::string name;
  std::span<const double> values;  // empty if there is none
};

Abscissa abscissa_of(const Model& model, size_t outcome) {
  const Structure& structure = *model.structure();
  const OutcomeData& data = model.data().dataset.outcomes[outcome];
  if (structure.spec.outcomes[outcome].is_event()) return {};
  if (!data.time.empty()) return {structure.spec.time, data.time};
  for (const CodedColumn& coded : structure.outcomes[outcome].predictors.front().fixed->columns()) {
    const Column* column = coded.parts.size() == 1 ? data.frame.find(coded.parts[0].name) : nullptr;
    if (column != nullptr && !column->is_factor) return {column->name, column->numbers};
  }
  return {};
}

std::vector<int32_t> some_rows(std::span<const double> x) {
  Random random(0, 0);
  std::vector<int32_t> rows;
  for (size_t row = 0; row < x.size(); ++row) {
    const bool is_taken = x.size() <= kMostRows || random.below(x.size()) < kMostRows;
    if (is_taken && std::isfinite(x[row])) rows.push_back(static_cast<int32_t>(row));
  }
  return rows;
}

// Places in x, ascending, with equal values together. A bin ends when it has its share of the rows
// or of the range, so that sparse late visits keep bins of their own.
std::vector<std::vector<int32_t>> bins_of(std::span<const double> x) {
  const std::vector<IndexedValue> sorted = sort_with_indices(x);
  if (sorted.size() < kLeastInBin) return {};
  const double width = (sorted.back().value - sorted.front().value) / kBins;
  std::vector<std::vector<int32_t>> bins(1);
  for (size_t i = 0; i < sorted.size(); ++i) {
    const std::vector<int32_t>& bin = bins.back();
    if (bin.size() >= kLeastInBin && sorted.size() - i >= kLeastInBin &&
        sorted[i].value > sorted[i - 1].value &&
        (bin.size() * kBins >= x.size() || sorted[i].value - x[bin.front()] > width)) {
      bins.emplace_back();
    }
    bins.back().push_back(static_cast<int32_t>(sorted[i].index));
  }
  return bins;
}

// On the scale of the fitted mean, which is that of one trial.
std::vector<double> responses_of(const Model& model, size_t outcome,
                                 std::span<const int32_t> rows) {
  const Responses all = read_responses(*model.structure(), model.data(), static_cast<int>(outcome));
  return cells<double>(rows, [&](int32_t row) {
    return all.trials.empty() ? all.value[row] : all.value[row] / all.trials[row];
  });
}

void draw_bins(const std::vector<double>& x, const std::vector<double>& observed,
               const std::vector<double>& fitted, const Series& series, Panel& panel) {
  std::vector<double> centres;
  std::vector<double> fitted_means;
  Band means;
  for (std::vector<int32_t>& bin : bins_of(x)) {
    std::erase_if(bin, [&](int32_t i) { return std::isnan(observed[i]); });  // without trials
    if (bin.size() < kLeastInBin) continue;
    const std::vector<double> values = gather(observed, bin);
    const double mean = mean_of(values);
    const double error = sd_of(values) / std::sqrt(static_cast<double>(bin.size()));
    centres.push_back(mean_of(gather(x, bin)));
    fitted_means.push_back(mean_of(gather(fitted, bin)));
    means.add({.quantiles = {mean - 2 * error, mean, mean + 2 * error}});
  }
  panel.intervals({"observed mean", kDataStyle}, centres, means.median, means.low, means.high);
  const Series own{"fitted to the same rows", series.style};
  panel.line(own, centres, fitted_means);
  if (centres.size() == 1) panel.points(own, centres, fitted_means);
}

}  // namespace

Figure trajectory_figure(const Fit& fit, const Series& series,
                         std::span<const PredictedCurve> population) {
  const Model& model = *fit.model;
  const std::vector<OutcomeSpec>& outcomes = fit.structure->spec.outcomes;
  std::vector<size_t> drawable;
  size_t total = 0;
  for (size_t outcome = 0; outcome < outcomes.size(); ++outcome) {
    total += model.data().dataset.outcomes[outcome].frame.rows();
    if (!abscissa_of(model, outcome).values.empty()) drawable.push_back(outcome);
  }
  if (drawable.empty()) return {};
  const std::vector<DrawnValues> draws =
      drawn_values_with_effects(fit, std::clamp<size_t>(kRowBudget / total, 1, kMostDraws));

  Figure figure{fmt::format(
      "Means of the responses in bins of at least {} rows, with two naive standard errors on each "
      "side, and the mean that {} fits to the same rows with their own random effects.",
      kLeastInBin, series.label)};
  for (const size_t outcome : std::span(drawable).first(std::min(drawable.size(), kMostPanels))) {
    const Abscissa abscissa = abscissa_of(model, outcome);
    const std::vector<int32_t> rows = some_rows(abscissa.values);
    if (rows.size() < kLeastInBin) continue;
    if (abscissa.values.size() > kMostRows) {
      figure.caption += fmt::format(" Those of {} hold a random sample of {} rows.",
                                    outcomes[outcome].name, rows.size());
    }
    if (outcomes[outcome].is_censored()) {
      figure.caption += fmt::format(" A censored {} counts at its limit.", outcomes[outcome].name);
    }
    Panel panel{
        outcomes[outcome].name, {abscissa.name}, {response_label(outcomes[outcome].response)}};
    for (const PredictedCurve& curve : population) {
      if (curve.outcome != panel.title || basket_of(model, curve) >= 0) continue;
      band_of(curve).draw({"whole population", 2}, curve.times, panel);
    }
    draw_bins(cells<double>(rows, [&](int32_t row) { return abscissa.values[row]; }),
              responses_of(model, outcome, rows), fitted_means(model, outcome, rows, draws), series,
              panel);
    figure.panels.push_back(std::move(panel));
  }
  if (!population.empty()) {
    figure.caption +=
        " The population's mean (median and 95% interval) is that of all who started, so it parts "
        "from the data where those who leave differ from those who stay.";
  }
  figure.caption += first_of(std::min(drawable.size(), kMostPanels), drawable.size(), "outcomes");
  return figure;
}

}  // namespace tenon
