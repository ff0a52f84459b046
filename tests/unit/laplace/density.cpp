// The block kernels and the shared map, against the plain evaluator and finite differences.
#include <cmath>
#include <memory>

#include "laplace/approximation.hpp"
#include "laplace/subject_effects.hpp"
#include "numeric/constants.hpp"
#include "support/instruction_sets.hpp"
#include "support/small_model.hpp"
#include "support/test.hpp"

namespace tenon::test {
namespace {

const std::string kDeath = "Surv(years, dead) ~ arm + ";

// Between them they reach every kind of run and instruction, and every size of kernel.
std::vector<std::string> models() {
  const std::string slopes = outcome("y", "y ~ time + (1 + time | id)");
  return {
      outcome("y", "y ~ time * arm"),
      outcome("y", "flag ~ time + dose", "binomial"),
      // Lanes of many rows, whose logarithms are taken together.
      outcome("y", "flag ~ time + dose + (1 | centre)", "binomial", "link = \"probit\""),
      outcome("y", "flag ~ time + dose + (1 | dead)", "binomial"),  // 36 rows and 12
      kKeys + outcome("e", kDeath + "(1 | centre)", "lognormal"),
      kKeys + outcome("e", kDeath + "(1 | id)", "loglogistic"),
      kKeys + slopes,
      kKeys + outcome("y", "flag ~ arm + (1 | id) + (1 | centre)", "binomial"),  // equal rows
      kKeys + outcome("y", "y ~ time + (1 | id) + (1 | rater) + (1 + time | centre)"),
      kKeys + outcome("y", "count ~ time + offset(time / 3) + (1 | id) + (1 | rater)", "poisson"),
      kKeys + outcome("y", "grade ~ time + (1 + time + I(time^2) | id)", "ordinal"),
      kKeys + outcome("y", "count ~ time + (1 | id)", "negbinomial",
                      "zero_inflation = \"~ arm + (1 | id)\""),
      kKeys + outcome("y", "y ~ time + (1 | id)") + outcome("f", "flag ~ (1 | id)", "binomial"),
      kKeys + slopes + outcome("f", "flag ~ time + (1 + time | id)", "binomial"),
      kKeys + slopes + outcome("e", kDeath + "value(y)", "piecewise", "cuts = [3, 4, 5]"),
      kKeys + outcome("y", "y ~ time + (1 | id) + (1 | centre)") +
          outcome("e", kDeath + "value(y)", "weibull", "cure = \"~ 1\""),
  };
}

std::shared_ptr<const Approximation> fitted(const std::string& text,
                                            const Table& table = table_of(trial())) {
  return approximate(std::make_shared<Model>(model_of(text, table)), 0.03, 1, {});
}

// A position some way from the mode, so that the sites and maps are not at their anchors.
Vector displaced(const Approximation& fit, Random& random) {
  Vector position(fit.density.parameters().size());
  random.fill_normal(span_of(position));
  const Eigen::Index outer = fit.peak.x.size();
  position.head(outer) =
      fit.peak.x + CovarianceRoot(fit.peak.covariance).root * Vector(0.5 * position.head(outer));
  return position;
}

std::vector<Pack> random_z(const Blocks& blocks, int lanes, Random& random) {
  std::vector<Pack> z(size_t(blocks.count()) * blocks.active);
  for (size_t k = 0; k < z.size(); ++k) {
    for (int lane = 0; lane < lanes; ++lane) {
      if (blocks.subjects[k / blocks.active * kLanes + lane] >= 0) z[k][lane] = random.normal();
    }
  }
  return z;
}

template <class Function>
void check_slope(double slope, double& x, Function value) {
  constexpr double kStep = 1e-6;
  const double at = x;
  x = at + kStep;
  const double above = value();
  x = at - kStep;
  const double below = value();
  x = at;
  CHECK_NEAR(slope, (above - below) / (2 * kStep), 2e-6 * (1 + std::abs(slope)));
}

void check_gradients(const Approximation& fit) {
  Random random(3, 0);
  Evaluator evaluator(fit, 1);
  evaluator.position = displaced(fit, random);
  const int lanes = fit.density.parameters().basket_prior() ? kBasketsPerBlock : kLanes;
  std::vector<Pack> z = random_z(fit.density.blocks(), lanes, random);
  std::vector<Pack> z_gradient(z.size());
  const SubjectRule stars = star_rule(std::max(fit.density.blocks().active, 1), 2);
  for (const Nodes& nodes : {Nodes{.rule = &fit.subjects.rule}, Nodes{.rule = &stars},
                             Nodes{.z = z.data(), .z_gradient = z_gradient.data()}}) {
    const auto value = [&] { return evaluator.at_position(nodes); };
    value();
    const Vector gradient = evaluator.gradient;
    const std::vector<Pack> in_z(z_gradient.begin(), z_gradient.end());
    for (int k = 0; k < gradient.size(); ++k)
      check_slope(gradient[k], evaluator.position[k], value);
    for (size_t k = 0; nodes.z != nullptr && k < z.size(); ++k) {
      for (int lane = 0; lane < lanes; ++lane) check_slope(in_z[k][lane], z[k][lane], value);
    }
  }
}

// Subjects crossed with 110 raters, who are too many for the outer vector.
Table crossed_trial(int subjects = 150) {
  Random random(7, 0);
  std::vector<Visit> visits;
  for (int i = 0; i < 6 * subjects; ++i) {
    const int rater = static_cast<int>(random.below(110));
    const int id = i / 6;
    const double level = 0.5 * std::sin(2.3 * id) + 0.5 * std::sin(1.7 * rater) + 1;
    visits.push_back({id, rater % 3, rater, 0.3 * (i % 6), 0, "old", level + random.normal(),
                      static_cast<int>(random.poisson(std::exp(level))), 0, 1, 3, 0});
  }
  return table_of(visits);
}

const std::vector<std::string> kFieldModels{
    outcome("y", "y ~ time + (1 | id) + (1 + time | rater) + (1 | centre)"),
    outcome("y", "count ~ time + (1 | id) + (1 | rater)", "poisson")};

}  // namespace

// With b = m + W'z, the density of z is the plain density of b times det W. The effects that have
// no z are integrated exactly, which divides the plain density by their conditional one, N(z; 0,
// I).
TEST(the_density_of_z_is_the_plain_density_times_the_jacobian) {
  for (const std::string& text : models()) {
    const auto fit = fitted(text);
    const Blocks& blocks = fit->density.blocks();
    const int q = blocks.effects;
    Random random(1, 0);
    Evaluator evaluator(*fit, 1);
    fit->map.forward(displaced(*fit, random), evaluator.point, evaluator.map_workspace);
    const std::span<const double> point = span_of(evaluator.point);
    const std::vector<Pack> z = random_z(blocks, kLanes, random);
    std::vector<Pack> z_gradient(z.size());
    std::vector<Pack> maps(size_t(blocks.count()) * q * (q + 1));
    const auto fast = [&] {
      return fit->density.evaluate(
          point, {.z = z.data(), .z_gradient = z_gradient.data(), .maps = maps.data()},
          span_of(evaluator.gradient), evaluator.workspace);
    };
    fast();

    const ParameterMap& parameters = fit->density.parameters();
    Natural natural = parameters.make_natural();
    double plain = parameters.forward(point, natural);
    const Likelihood& likelihood = fit->model->likelihood();
    std::vector<double> effects(size_t(likelihood.subjects) * q);
    for (size_t place = 0; q > 0 && place < blocks.subjects.size(); ++place) {
      if (blocks.subjects[place] < 0) continue;
      const size_t block = place / kLanes;
      const int lane = static_cast<int>(place % kLanes);
      const Pack* mean = &maps[block * q * (q + 1)];
      double* b = &effects[size_t(blocks.subjects[place]) * q];
      const int first = q - blocks.active;
      for (int j = 0; j < q; ++j) {
        double& effect = b[blocks.effect_order[j]] = mean[j][lane];
        for (int i = first; i < q; ++i) {
          effect += mean[q + i * q + j][lane] * z[block * blocks.active + i - first][lane];
        }
        plain += std::log(mean[q + j * q + j][lane]);
      }
      plain += 0.5 * natural.log_det_precision;
      for (int k = 0; k < q * q; ++k) plain -= 0.5 * b[k / q] * natural.precision[k] * b[k % q];
    }
    const Unknowns unknowns{natural.coefficients, point.subspan(parameters.free_count()), effects,
                            q};
    for (const double part : log_likelihood(likelihood, unknowns)) plain += part;
    on_every_instruction_set([&] { CHECK_NEAR(fast(), plain, 1e-9); });
  }
}

TEST(subjects_values_are_the_same_without_the_gradient) {
  for (const std::string& text : models()) {
    const auto fit = fitted(text);
    Random random(1, 0);
    Evaluator evaluator(*fit, 1);
    fit->map.forward(displaced(*fit, random), evaluator.point, evaluator.map_workspace);
    const std::span<const double> point = span_of(evaluator.point);
    const SubjectRule* rule = &fit->subjects.rule;
    std::vector<Pack> with(fit->density.blocks().count()), without(with.size());
    fit->density.evaluate(point, {.rule = rule, .subject_values = with.data()},
                          span_of(evaluator.gradient), evaluator.workspace);
    fit->density.evaluate_subjects(point, {.rule = rule, .subject_values = without.data()},
                                   evaluator.workspace);
    for (size_t block = 0; block < with.size(); ++block) {
      for (int lane = 0; lane < kLanes; ++lane)
        CHECK_NEAR(without[block][lane], with[block][lane], 1e-12);
    }
  }
}

TEST(a_subjects_integral_matches_a_brute_force_sum) {
  const auto fit = fitted(kKeys + outcome("y", "flag ~ time + (1 | id)", "binomial"));
  const ParameterMap& parameters = fit->density.parameters();
  Natural natural = parameters.make_natural();
  double plain = parameters.forward(span_of(fit->peak.x), natural);
  const double sd = 1 / std::sqrt(natural.precision[0]);
  constexpr double kStep = 0.01;
  std::vector<double> integrals(12);
  for (int k = -800; k <= 800; ++k) {
    const double z = k * kStep;
    const std::vector<double> effects(12, sd * z);
    const auto parts =
        log_likelihood(fit->model->likelihood(), {natural.coefficients, {}, effects, 1});
    for (int i = 0; i < 12; ++i)
      integrals[i] += kStep * std::exp(parts[i] - z * z / 2 - kLogSqrtTwoPi);
  }
  for (const double integral : integrals) plain += std::log(integral);

  Evaluator evaluator(*fit, 1);
  evaluator.position = fit->peak.x;
  const SubjectRule fine = *subject_rule(1, {9});
  CHECK_NEAR(evaluator.at_position({&fine}), plain, 1e-8);
  Vector gradient;
  CHECK_NEAR(Evaluator(*fit, 1, Care::thorough).at_outer(fit->peak.x, gradient), plain, 0.03);
}

TEST(gradients_match_finite_differences) {
  for (const std::string& text : models()) check_gradients(*fitted(text));
  check_gradients(*fitted(outcome("y", "y ~ exnex(rater) + time")));
  check_gradients(*fitted(outcome("y", "flag ~ exnex(rater) + time", "binomial")));
  const auto joint = fitted(models()[9]);
  on_every_instruction_set([&] { check_gradients(*joint); });
}

TEST(a_fields_gradients_match_finite_differences) {
  for (const std::string& text : kFieldModels) {
    const auto fit = fitted(text, crossed_trial());
    CHECK(fit->map.field_size() >= 110);
    check_gradients(*fit);
  }
}

// Laplace's method over the field, with its Hessian taken by differences of gradients. For counts
// that Hessian also has the subjects' third derivatives, which the sparse one leaves out.
TEST(the_fields_determinant_matches_a_dense_one) {
  for (const std::string& text : kFieldModels) {
    const auto fit = fitted(text, crossed_trial());
    const int field = fit->map.field_size();
    Evaluator evaluator(*fit, 1);
    evaluator.field_tolerance = 1e-4;
    Random random(5, 0);
    std::vector<double> gaps;
    for (int point = 0; point < 3; ++point) {
      Vector gradient;
      const double fast =
          evaluator.at_outer(displaced(*fit, random).head(fit->peak.x.size()), gradient);
      const FieldCorrection& correction = fit->correction;
      const Vector offset = evaluator.position.head(gradient.size()) - correction.centre;
      const double tilt = correction.tilt.size() > 0 ? correction.tilt.dot(offset) : 0;
      const double top = evaluator.integrated() + tilt;
      const Vector at_top = evaluator.gradient.tail(field);
      Matrix hessian(field, field);
      for (int k = 0; k < field; ++k) {
        evaluator.position.tail(field)[k] += 1e-5;
        evaluator.integrated();
        hessian.col(k) = (at_top - evaluator.gradient.tail(field)) / 1e-5;
        evaluator.position.tail(field)[k] -= 1e-5;
      }
      gaps.push_back(fast - top - field * kLogSqrtTwoPi +
                     0.5 * Spectrum(hessian).values.array().log().sum());
    }
    if (fit->density.blocks().steps.empty()) CHECK_NEAR(gaps[0], 0, 0.05);
    for (const double gap : gaps) CHECK_NEAR(gap, gaps[0], 0.05);
  }
}

TEST(rules_integrate_polynomials_exactly) {
  const auto moment = [](const SubjectRule& rule, int dimension, int axis, int power) {
    double sum = 0;
    for (int node = 0; node < rule.size(); ++node) {
      sum += std::exp(rule.log_weights[node][3]) *
             std::pow(rule.nodes[node * dimension + axis][3], power);
    }
    return sum;
  };
  for (const int dimension : {1, 2, 6, 7, 20}) {
    const SubjectRule rule = *subject_rule(dimension, coarsest_levels(dimension));
    for (int power = 0; power < 4; ++power) {
      CHECK_NEAR(moment(rule, dimension, dimension - 1, power), 1 - power % 2, 1e-12);
    }
  }
  CHECK_NEAR(moment(*subject_rule(2, {0, 2}), 2, 1, 6), 15, 1e-11);
  CHECK_NEAR(moment(*subject_rule(1, {9}), 1, 0, 4), 3, 1e-9);
  CHECK(!subject_rule(3, {7, 7, 7}));
}

TEST(stars_are_exact_to_degree_3_each_and_to_degree_7_on_average) {
  for (const int dimension : {2, 3, 8}) {
    const SubjectRule rule = star_rule(dimension, 2);
    const int subjects = rule.variants * kLanes;
    Eigen::Array4d mean = Eigen::Array4d::Zero();
    for (int subject = 0; subject < subjects; ++subject) {
      Eigen::Array4d moments = Eigen::Array4d::Zero();  // of a squared coordinate
      for (int k = 0; k < rule.size(); ++k) {
        const int node = subject / kLanes * rule.size() + k;
        const double weight = std::exp(rule.log_weights[node][subject % kLanes]);
        for (int i = 0; i < dimension; ++i) {
          const double z = rule.nodes[node * dimension + i][subject % kLanes];
          moments += weight / dimension * pow(z * z, Eigen::Array4d(0, 1, 2, 3));
        }
      }
      CHECK_NEAR(moments[0], 1, 1e-12);
      CHECK_NEAR(moments[1], 1, 1e-12);
      mean += moments / subjects;
    }
    CHECK_NEAR(mean[2], 3, 0.05);
    CHECK_NEAR(mean[3], 15, 0.75);
  }
}

// Given the rest, a Poisson subject's effect has a density in one dimension, summed here on a grid.
TEST(drawn_effects_have_the_conditional_moments) {
  const auto fit = fitted(kKeys + outcome("y", "count ~ time + (1 | id)", "poisson"));
  Natural natural = fit->density.parameters().make_natural();
  fit->density.parameters().forward(span_of(fit->peak.x), natural);
  Matrix exact = Matrix::Zero(12, 3);
  for (int k = -600; k <= 600; ++k) {
    const std::vector<double> b(12, 0.01 * k);
    const auto parts = log_likelihood(fit->model->likelihood(), {natural.coefficients, {}, b, 1});
    for (int i = 0; i < 12; ++i) {
      exact.row(i) += std::exp(parts[i] - 0.5 * natural.precision[0] * b[0] * b[0]) *
                      Eigen::RowVector3d(1, b[0], b[0] * b[0]);
    }
  }
  constexpr int kDraws = 20'000;
  SubjectEffects sampler(fit->density, fit->subjects.reference.size());
  Random random(9, 0);
  Matrix drawn = Matrix::Zero(12, 2);
  for (int draw = 0; draw < kDraws; ++draw) {
    sampler.draw(span_of(fit->peak.x), random);
    const auto b = Vector::Map(sampler.effects().data(), 12);
    drawn.col(0) += b / kDraws;
    drawn.col(1) += b.cwiseAbs2() / kDraws;
  }
  for (int i = 0; i < 12; ++i) {
    const double mean = exact(i, 1) / exact(i, 0);
    const double sd = std::sqrt(exact(i, 2) / exact(i, 0) - mean * mean);
    CHECK_NEAR(drawn(i, 0), mean, 0.03 * sd);
    CHECK_NEAR(std::sqrt(drawn(i, 1) - drawn(i, 0) * drawn(i, 0)), sd, 0.03 * sd);
  }
}

// Given the parameters subjects are independent, so the variance of a sum is the sum of variances.
TEST(subjects_effects_are_drawn_independently) {
  constexpr int kSubjects = 1500, kDraws = 300;
  const auto fit =
      fitted(outcome("y", "count ~ time + (1 + time | id)", "poisson"), crossed_trial(kSubjects));
  SubjectEffects drawer(fit->density, 1);
  Random random(2, 0);
  Matrix draws(kSubjects, kDraws);
  for (int draw = 0; draw < kDraws; ++draw) {
    drawer.draw(span_of(fit->peak.x), random);
    draws.col(draw) = Matrix::Map(drawer.effects().data(), 2, kSubjects).row(1);
  }
  draws.colwise() -= Vector(draws.rowwise().mean());
  CHECK_NEAR(draws.colwise().sum().squaredNorm() / draws.squaredNorm(), 1,
             3 * std::sqrt(2.0 / kDraws));
}

}  // namespace tenon::test
