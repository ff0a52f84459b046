#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "numeric/autocovariance.hpp"
#include "numeric/log_sum.hpp"
#include "numeric/random.hpp"
#include "numeric/selection.hpp"
#include "numeric/sort.hpp"
#include "support/instruction_sets.hpp"
#include "support/test.hpp"

using namespace tenon;

static const std::function<double(double)> kShapes[] = {
    [](double z) { return z; },
    [](double z) { return std::round(z); },
    [](double z) { return std::exp(150 * z); },
    [](double z) { return z * 1e-320; },
    [](double z) { return std::tanh(z) * 1.7e308; },
    [](double z) { return std::abs(z) > 1 ? z * INFINITY : z; },
    [](double) { return 1.0; }};

TEST(sorting_agrees_with_the_standard_library) {
  Random random(1, 0);
  for (const auto& shape : kShapes) {
    for (const int count : {0, 1, 24, 25, 5000}) {
      std::vector<double> values(count);
      for (double& x : values) x = shape(random.normal());
      std::vector<double> expected = values;
      std::sort(expected.begin(), expected.end());
      const std::vector<IndexedValue> sorted = sort_with_indices(values);
      CHECK(sorted.size() == values.size());
      for (int k = 0; k < count; ++k) {
        CHECK(sorted[k].value == expected[k] && values[sorted[k].index] == expected[k]);
        values[sorted[k].index] = NAN;
      }
    }
  }
}

TEST(autocovariances_agree_with_their_definition) {
  for (const int length : {1, 5, 701}) {
    std::vector<double> values(2 * length);
    Random(2, 0).fill_normal(values);
    std::vector<double> expected(length);
    for (const double* x : {&values[0], &values[length]}) {
      const double mean = std::accumulate(x, x + length, 0.0) / length;
      for (int t = 0; t < length; ++t) {
        for (int s = 0; s <= t; ++s)
          expected[t - s] += (x[s] - mean) * (x[t] - mean) / (2 * length);
      }
    }
    test::on_every_instruction_set([&] {
      Autocovariance covariance(values, 2);
      for (int lag = 0; lag < length; ++lag) CHECK_NEAR(covariance.at(lag), expected[lag], 1e-14);
    });
  }
}

TEST(settled_places_hold_what_sorting_would) {
  Random random(2, 0);
  for (const auto& shape : kShapes) {
    for (const size_t count : {1, 9, 17, 1003}) {
      std::vector<double> given(count);
      for (double& x : given) x = shape(random.normal());
      std::vector<double> expected = given;
      std::ranges::sort(expected);
      const std::vector<size_t> places = {count - 1, 0, count / 2, count / 40};
      test::on_every_instruction_set([&] {
        std::vector<double> values = given;
        settle_places(values, places);
        for (const size_t place : places) CHECK(values[place] == expected[place]);

        values = given;
        const std::vector<double> thresholds = {expected[count / 3], expected[count / 2],
                                                expected[count - 1 - count / 9] + 1e-9};
        const std::vector<size_t> counts = settle_and_count(values, places, thresholds);
        for (const size_t place : places) CHECK(values[place] == expected[place]);
        for (size_t k = 0; k < counts.size(); ++k)
          CHECK(expected.begin() + ptrdiff_t(counts[k]) ==
                std::ranges::upper_bound(expected, thresholds[k]));
        std::ranges::sort(values);
        CHECK(values == expected);
      });
    }
  }
}

TEST(sums_of_logarithms_match_closed_forms) {
  for (const int n : {1, 7, 8, 29}) {
    std::vector<double> logs = {-INFINITY};
    for (int k = 1; k <= n; ++k) {
      logs.push_back(std::log(k) - 2000);
    }
    test::on_every_instruction_set(
        [&] { CHECK_NEAR(log_sum_exp(logs), std::log(n * (n + 1) / 2) - 2000, 1e-12); });
  }
}
