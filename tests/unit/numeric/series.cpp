#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "numeric/autocovariance.hpp"
#include "numeric/random.hpp"
#include "numeric/sort.hpp"
#include "support/instruction_sets.hpp"
#include "support/test.hpp"

using namespace tenon;

TEST(sorting_agrees_with_the_standard_library) {
  const std::function<double(double)> shapes[] = {
      [](double z) { return z; },
      [](double z) { return std::round(z); },
      [](double z) { return std::exp(150 * z); },
      [](double z) { return z * 1e-320; },
      [](double z) { return std::tanh(z) * 1.7e308; },
      [](double z) { return std::abs(z) > 1 ? z * INFINITY : z; },
      [](double) { return 1.0; }};
  Random random(1, 0);
  for (const auto& shape : shapes) {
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
