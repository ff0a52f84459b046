// Prints the CPU seconds of one evaluation by each engine, on one thread: the integrated density at
// one of INLA's points, and the gradient of one of MCMC's steps. Usage: bench_evaluation MODEL.toml
#include <fmt/core.h>

#include <ctime>

#include "mcmc/posterior_target.hpp"
#include "model/model.hpp"
#include "posterior/fit_options.hpp"

namespace tenon {
namespace {

// Reading the clock takes as long as a small evaluation, so the batch doubles until it is long.
double seconds_each(const std::function<void()>& evaluate) {
  constexpr double kLongEnough = 0.003;
  evaluate();
  for (int count = 1;; count *= 2) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < count; ++i) evaluate();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (seconds > kLongEnough) return seconds / count;
  }
}

// A field is sought for longer at some points than at others, so this is an average.
double time_point(const Approximation& approximation, Random& random) {
  constexpr int kPoints = 8;
  const Matrix root = CovarianceRoot(approximation.peak.covariance).root;
  Evaluator evaluator(approximation, 1);
  Vector normal(approximation.peak.x.size()), gradient;
  double seconds = 0;
  for (int k = 0; k < kPoints; ++k) {
    random.fill_normal(span_of(normal));
    const Vector outer = approximation.peak.x + root * normal;
    seconds += seconds_each([&] { evaluator.at_outer(outer, gradient); });
  }
  return seconds / kPoints;
}

double time_gradient(const Approximation& approximation, Random& random) {
  PosteriorTarget target(approximation, 1);
  const std::vector<Pack> position = target.overdispersed_start(random);
  std::vector<Pack> gradient(position.size());
  return seconds_each([&] { target.evaluate(position, gradient); });
}

}  // namespace
}  // namespace tenon

int main(int count, char** arguments) {
  using namespace tenon;
  if (count != 2) return 2;
  const auto model = std::make_shared<const Model>(Spec::from_file(arguments[1]));
  const auto approximation = approximate(model, FitOptions().tolerance, 1, Progress());
  Random random(1, 0);
  const double point = time_point(*approximation, random);
  fmt::print("{} {}\n", point, time_gradient(*approximation, random));
}
