#include "numeric/poisson_draws.hpp"

#include <cmath>
#include <vector>

#include "numeric/random.hpp"
#include "support/instruction_sets.hpp"
#include "support/test.hpp"

using namespace tenon;

TEST(small_counts_are_those_that_are_drawn_one_by_one) {
  std::vector<double> means(4000), counts(means.size());
  for (size_t i = 0; i < means.size(); ++i)
    means[i] = i % 50 == 0 ? 0 : std::exp(3 - 0.3 * (i % 37));
  test::on_every_instruction_set([&] {
    Random together(1, 0), singly(1, 0);
    draw_poissons(means, together, counts);
    for (size_t i = 0; i < means.size(); ++i) CHECK(counts[i] == singly.poisson(means[i]));
  });
}

TEST(counts_of_mixed_sizes_have_their_means_and_variances) {
  const double kinds[] = {60, 70, 1e6, NAN, 2};
  constexpr int kEach = 4001;
  std::vector<double> means, counts(5 * kEach);
  for (int i = 0; i < 5 * kEach; ++i) means.push_back(kinds[i % 5]);
  Random random(2, 0);
  draw_poissons(means, random, counts);
  CHECK(std::isnan(counts[3]));
  for (const int kind : {0, 1, 2, 4}) {
    double sum = 0, squares = 0;
    for (int i = kind; i < 5 * kEach; i += 5) {
      const double z = (counts[i] - means[i]) / std::sqrt(means[i]);
      sum += z / kEach;
      squares += z * z / kEach;
    }
    CHECK_NEAR(sum, 0, 0.06);
    CHECK_NEAR(squares, 1, 0.09);
  }
}
