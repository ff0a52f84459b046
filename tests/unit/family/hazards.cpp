#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "family/evaluate.hpp"
#include "family/event/event_family.hpp"
#include "family/event/hazard_columns.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

// One row, whose inputs are coefficients.
struct Row {
  Sheet sheet{.owner = {0}, .columns = {}, .parts = {}, .terms = {}, .weight = {}};
  std::vector<double> inputs{};

  Expression input(double value) {
    inputs.push_back(value);
    return coefficient(sheet, static_cast<int>(inputs.size()) - 1);
  }
  double value(Expression result) const {
    return evaluate_column(sheet, result.column, {inputs})[0];
  }
};

// The value, then the derivatives.
std::vector<double> run(const RowFunction& function, const std::vector<double>& inputs) {
  Pack packs[kMaxRowInputs];
  Pack output[kMaxRowInputs + 1];
  RowBatch batch{.rows = 1, .output = output};
  for (size_t k = 0; k < inputs.size(); ++k) {
    packs[k] = broadcast(inputs[k]);
    batch.input[k] = &packs[k];
  }
  function.run(batch);
  std::vector<double> results;
  for (int k = 0; k <= function.variables; ++k) results.push_back(output[k][0]);
  return results;
}

void check_function(const RowFunction& function, std::vector<double> inputs) {
  const std::vector<double> results = run(function, inputs);
  for (int k = 0; k < function.variables; ++k) {
    std::vector<double> up = inputs, down = inputs;
    up[k] += 1e-6;
    down[k] -= 1e-6;
    CHECK_NEAR(results[k + 1], (run(function, up)[0] - run(function, down)[0]) / 2e-6,
               1e-7 * (std::abs(results[0]) + std::abs(results[k + 1])));
  }
  // Rows of padding.
  std::fill_n(inputs.begin(), function.variables, 0.0);
  for (const double result : run(function, inputs)) CHECK(std::isfinite(result));
}

// Checks the result, and the derivatives of every function that leads to it.
void check(const Row& row, Expression result, double expected) {
  CHECK_NEAR(row.value(result), expected, 1e-13 * std::abs(expected));
  const auto columns = evaluate_columns(row.sheet, {row.inputs});
  for (const Sheet::Column& column : row.sheet.columns) {
    const auto* function = std::get_if<Sheet::Function>(&column);
    if (!function) continue;
    std::vector<double> inputs;
    for (const ColumnId input : function->inputs) inputs.push_back(columns[input][0]);
    check_function(*function->function, inputs);
  }
}

double mean_of_exp(double middle, double rise) {
  return std::exp(middle) * (rise == 0 ? 1 : std::sinh(rise) / rise);
}

}  // namespace

TEST(any_number_of_markers_pull_on_a_hazard) {
  for (int markers = 0; markers <= 7; ++markers) {
    Row row;
    std::vector<Pull> pulls;
    double sum = 0.3;
    for (int k = 0; k < markers; ++k) {
      pulls.push_back({row.input(0.5 - 0.3 * k), row.input(std::sin(k + 1))});
      sum += (0.5 - 0.3 * k) * std::sin(k + 1);
    }
    check(row, linked(row.input(0.3), pulls), sum);
    check(row, exp_linked(row.input(0.3), pulls), std::exp(sum));
  }
}

TEST(segments_have_their_closed_form_however_steep) {
  for (int markers = 0; markers <= 5; ++markers) {
    for (const double steep : {0.0, 1e-9, -0.4, 1.999, 2.001, -7.0, 30.0}) {
      Row row;
      std::vector<RisingPull> pulls;
      double middle = -1, rise = 0;
      for (int k = 1; k <= markers; ++k) {
        pulls.push_back({row.input(1.0 / k), row.input(std::cos(k)), row.input(steep / k)});
        middle += std::cos(k) / k;
        rise += steep / k / k;
      }
      check(row, segment_mean(row.input(-1), {}, pulls), mean_of_exp(middle, rise));
      check(row, segment_mean(row.input(-1), row.input(steep), pulls),
            mean_of_exp(middle, rise + steep));
    }
  }
}

TEST(a_steep_segment_with_a_low_middle_stays_finite) {
  Row row;
  CHECK_NEAR(row.value(segment_mean(row.input(-900), row.input(900), {})), 1.0 / 1800, 1e-16);
}

TEST(differences_and_probabilities_keep_their_digits) {
  for (const double small : {1e-3, 0.5, 30.0}) {
    Row row;
    check(row, exp_difference(row.input(1), row.input(-small)), -std::exp(1) * std::expm1(-small));
    check(row, log_event_probability(row.input(small + 0.01)),
          std::log1p(-std::exp(-small - 0.01)));
  }
  Row row;
  CHECK_NEAR(row.value(log_event_probability(row.input(1e-40))), std::log(1e-40), 1e-12);
}

TEST(cure_mixes_survival) {
  for (const double logit : {-6.0, 0.0, 1.5}) {
    const double p = 1 / (1 + std::exp(-logit));
    for (const double cumulative : {0.1, 2.0, 900.0}) {
      Row row;
      check(row, log_uncured(row.input(logit)), std::log1p(-p));
      check(row, log_survival_with_cure(row.input(logit), row.input(cumulative)),
            std::log(p + (1 - p) * std::exp(-cumulative)));
    }
  }
}

TEST(accelerated_families_match_their_distributions) {
  const double sigma = 0.7;
  for (const double time : {0.05, 1.0, 3.0, 400.0}) {
    const double z = (std::log(time) - 0.4) / sigma;
    const auto check_family = [&](const char* name, double density, double log_survival) {
      const AcceleratedFailure& noise = *find_event_family(name)->accelerated;
      Row row;
      const Expression eta = row.input(0.4);
      const Expression log_sigma = row.input(std::log(sigma));
      const Expression log_time = constant(row.sheet, std::log(time));
      check(row, call(*noise.log_density, {eta, log_sigma, log_time}),
            std::log(density / (sigma * time)));
      check(row, call(*noise.cumulative_hazard, {eta, exp_minus(log_sigma), log_time}),
            -log_survival);
    };
    const double tail = std::erfc(std::abs(z) / std::numbers::sqrt2) / 2;
    check_family("lognormal", std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi),
                 z > 0 ? std::log(tail) : std::log1p(-tail));
    check_family("loglogistic", std::exp(z) / std::pow(1 + std::exp(z), 2),
                 -std::log1p(std::exp(z)));
  }
}
