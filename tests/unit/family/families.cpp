// Every family, link and modifier, against R and against the laws of probability.
#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>

#include "family/modifiers.hpp"
#include "numeric/random.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

// A distribution. Its coefficients are eta, the zero predictor, and then the own parameters.
struct Case {
  ResponseModel model;
  std::vector<double> coefficients;
  double trials = 1;

  Domain domain() const { return family_of(model).domain; }
  bool continuous() const { return !is_discrete(domain()) && domain() != Domain::category; }
  Unknowns unknowns() const { return {.coefficients = coefficients}; }

  Predictors predictors(size_t rows) const {
    const auto design = [rows](int index) {
      Design result;
      result.fixed.push_back({index, std::vector<double>(rows, 1)});
      return result;
    };
    Predictors result{design(0)};
    if (model.zeros != Zeros::none) result.zero = design(1);
    if (model.sigma_predictor) result.log_sigma = design(2);
    return result;
  }

  // Each response is a subject of its own.
  Likelihood likelihood(const std::vector<double>& y, Censoring side) const {
    Responses rows{{}, y, std::vector(y.size(), trials), std::vector(y.size(), side)};
    for (int row = 0; row < std::ssize(y); ++row) rows.subject.push_back(row);
    CHECK(!find_bad_response(model, rows));
    Likelihood result;
    result.subjects = static_cast<int>(y.size());
    add_responses(model, rows, predictors(y.size()), result);
    return result;
  }

  double log_p(double y, Censoring side) const {
    return log_likelihood(likelihood({y}, side), unknowns())[0];
  }

  double mean(bool conditional = false) const {
    Sheet sheet;
    sheet.owner = {0};
    const auto add = conditional ? add_conditional_mean : add_mean;
    const ColumnId column = add(model, add_predictors(predictors(1), sheet), sheet, {&trials, 1});
    return evaluate_column(sheet, column, unknowns())[0];
  }

  void near(double actual, double expected, double tolerance, std::string_view what) const {
    const std::string name = fmt::format(
        "{} of {} {} zeros={} {} marginal={} sigma={} eta={} own={}", what, model.family,
        link_name(model.link), static_cast<int>(model.zeros), link_name(model.zero_link),
        model.marginal, model.sigma_predictor, coefficients[0], coefficients[2]);
    test::check_near(actual, expected, tolerance, name, __FILE__, __LINE__);
  }
};

// An ordinal case has three categories, with `first` and `second` as its cuts.
Case make_case(ResponseModel model, double eta, double zero, double first, double second,
               double trials) {
  const bool ordinal = family_of(model).domain == Domain::category;
  model.categories = ordinal ? 3 : 0;
  model.parameters = model.sigma_predictor ? std::vector{3} : std::vector{2, 3};
  return {model,
          {eta, zero, ordinal ? first : std::log(first), ordinal ? second : std::log(second)},
          trials};
}

bool is_accepted(const ResponseModel& model) {
  return !(model.sigma_predictor && !family_of(model).has_sigma) &&
         !(model.zeros != Zeros::none && family_of(model).domain == Domain::category) &&
         !(model.marginal && (model.zeros != Zeros::hurdle || !family_of(model).eta_of_log_mean));
}

Case usual_case(const Family& family, const ResponseModel& model) {
  check_response_model(model);
  const bool ordinal = family.domain == Domain::category;
  const double first = ordinal ? -0.3 : family.has_sigma ? 0.6 : 4.5;
  return make_case(model, 0.4, -0.7, first, ordinal ? 0.9 : 7,
                   family.domain == Domain::successes ? 9 : 1);
}

std::vector<Case> every_case() {
  constexpr std::pair<Zeros, Link> kZeroParts[] = {{Zeros::none, Link::logit},
                                                   {Zeros::inflated, Link::logit},
                                                   {Zeros::inflated, Link::cloglog},
                                                   {Zeros::hurdle, Link::logit},
                                                   {Zeros::hurdle, Link::probit}};
  std::vector<Case> cases;
  for (const Family* family : all_families()) {
    for (const Link link : family->links) {
      for (const auto& [zeros, zero_link] : kZeroParts) {
        for (const int flags : {0, 1, 2, 3}) {
          const ResponseModel model{
              std::string(family->name), link, zeros, zero_link, (flags & 1) != 0,
              (flags & 2) != 0};
          if (is_accepted(model)) cases.push_back(usual_case(*family, model));
        }
      }
    }
  }
  cases.push_back(make_case({"binomial", Link::probit}, 0.4, 0, 1, 1, 1));
  // Counts on both sides of the length where a product gives way to Stirling's series.
  cases.push_back(make_case({"betabinomial", Link::logit}, 0.4, 0, 4.5, 1, 60));
  // Hurdles whose families are nearly always zero.
  cases.push_back(make_case({"poisson", Link::log, Zeros::hurdle}, -5, -3, 1, 1, 1));
  cases.push_back(make_case({"negbinomial", Link::log, Zeros::hurdle}, -6, -3, 0.001, 1, 1));
  cases.push_back(make_case({"betabinomial", Link::logit, Zeros::hurdle}, -30, -3, 2, 1, 9));
  return cases;
}

// Points that carry a distribution's probability, or the part of it between two values.
struct Masses {
  std::vector<double> y;
  std::vector<double> mass;

  void add(double point, double weight) {
    y.push_back(point);
    mass.push_back(weight);
  }
  template <class Function>
  double expect(Function f) const {
    double sum = 0;
    for (size_t i = 0; i < y.size(); ++i) sum += mass[i] * f(y[i]);
    return sum;
  }
};

// The tanh-sinh rule, through x / (1 - x) where an end is infinite.
void add_nodes(double from, double to, Masses& nodes) {
  constexpr double kSpacing = 1.0 / 64;
  for (double t = -3; t <= 3; t += kSpacing) {
    const double odds = std::exp(std::numbers::pi * std::sinh(t));
    const double weight = kSpacing * std::numbers::pi * std::cosh(t) * odds;
    if (std::isinf(from)) {
      nodes.add(to - odds, weight);
    } else if (std::isinf(to)) {
      nodes.add(from + odds, weight);
    } else {
      nodes.add(from + (to - from) * odds / (1 + odds),
                (to - from) * weight / ((1 + odds) * (1 + odds)));
    }
  }
}

constexpr double kSplit = 0.55;  // inside every continuous domain

Masses masses(const Case& c) {
  Masses nodes;
  const Domain domain = c.domain();
  if (c.continuous()) {
    add_nodes(domain == Domain::real ? -HUGE_VAL : 0, kSplit, nodes);
    add_nodes(kSplit, domain == Domain::proportion ? 1 : HUGE_VAL, nodes);
    if (c.model.zeros != Zeros::none) nodes.add(0, 1);
  } else {
    const double last = domain == Domain::category ? 3 : domain == Domain::count ? 200 : c.trials;
    for (double y = domain == Domain::category ? 1 : 0; y <= last; ++y) nodes.add(y, 1);
  }
  const auto log_p = log_likelihood(c.likelihood(nodes.y, Censoring::none), c.unknowns());
  for (size_t i = 0; i < log_p.size(); ++i) nodes.mass[i] *= std::exp(log_p[i]);
  return nodes;
}

struct Reference {
  Case distribution;
  double y;
  Censoring side;
  double log_p;
};

std::vector<Reference> references() {
  std::ifstream file(test::source_path("tests/data/families/densities.txt"));
  std::string family, link, zeros, zero_link, side;
  std::getline(file, family);
  std::vector<Reference> rows;
  bool marginal = false;
  double eta = 0, zero = 0, first = 0, second = 0, trials = 0, y = 0, log_p = 0;
  while (file >> family >> link >> zeros >> zero_link >> marginal >> eta >> zero >> first >>
         second >> trials >> y >> side >> log_p) {
    const Zeros kind = zeros == "none"     ? Zeros::none
                       : zeros == "hurdle" ? Zeros::hurdle
                                           : Zeros::inflated;
    const ResponseModel model{family, *find_link(link), kind, *find_link(zero_link), marginal};
    rows.push_back({make_case(model, eta, zero, first, second, trials), y,
                    side == "none"    ? Censoring::none
                    : side == "below" ? Censoring::below
                                      : Censoring::above,
                    log_p});
  }
  CHECK(file.eof() && rows.size() > 400);
  return rows;
}

// The gradient of a one-row sheet's terms in the coefficients, by the chain rule through its
// functions' own derivatives. `padding` zeroes the designs, as the engines do in unused lanes.
std::vector<double> sheet_gradient(Sheet sheet, const Case& c, bool padding = false) {
  for (Sheet::Column& column : sheet.columns) {
    if (padding && std::holds_alternative<Design>(column)) column = Design{};
  }
  const auto values = evaluate_columns(sheet, c.unknowns());
  std::vector<double> adjoint(values.size());
  std::vector<double> gradient(c.coefficients.size());
  for (const ColumnId term : sheet.terms) adjoint[term] += 1;
  for (int id = static_cast<int>(values.size()) - 1; id >= 0; --id) {
    CHECK(std::isfinite(values[id][0]) && std::isfinite(adjoint[id]));
    if (const auto* own = std::get_if<Sheet::Coefficient>(&sheet.columns[id])) {
      gradient[own->index] += adjoint[id];
    } else if (const auto* design = std::get_if<Design>(&sheet.columns[id])) {
      for (const auto& x : design->fixed) gradient[x.index] += adjoint[id] * x.values[0];
      for (const auto& x : design->lookup) gradient[x.index[0]] += adjoint[id] * x.values[0];
    } else if (const auto* call = std::get_if<Sheet::Function>(&sheet.columns[id])) {
      const RowFunction& f = *call->function;
      CHECK(std::ssize(call->inputs) == f.variables + f.constants);
      Pack input[kMaxRowInputs];
      Pack output[kMaxRowInputs + 1];
      RowBatch batch{.rows = 1, .output = output};
      for (size_t k = 0; k < call->inputs.size(); ++k) {
        CHECK(std::ssize(call->inputs) - f.constants > static_cast<int>(k) ||
              std::holds_alternative<Sheet::Constant>(sheet.columns[call->inputs[k]]));
        input[k] = broadcast(values[call->inputs[k]][0]);
        batch.input[k] = &input[k];
      }
      f.run(batch);
      for (int k = 0; k < f.variables; ++k)
        adjoint[call->inputs[k]] += adjoint[id] * output[k + 1][0];
    }
  }
  return gradient;
}

constexpr double kStep = 2e-5;

void check_gradient(const Sheet& sheet, const Case& c, std::string_view what,
                    double eta_step = kStep) {
  const std::vector<double> gradient = sheet_gradient(sheet, c);
  const double size = std::abs(evaluate_terms(sheet, c.unknowns())[0]);
  for (size_t k = 0; k < gradient.size(); ++k) {
    const double step = k == 0 ? eta_step : kStep;
    const auto at = [&](double steps) {
      Case moved = c;
      moved.coefficients[k] += steps * step;
      return evaluate_terms(sheet, moved.unknowns())[0];
    };
    const double slope = (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * step);
    c.near(gradient[k], slope, 1e-6 * (1 + std::abs(slope)) + 1e-9 * size,
           fmt::format("slope {} of {}", k, what));
  }
}

template <class Body>
void on_every_target(Body body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace

TEST(densities_and_tails_match_r) {
  const std::vector<Reference> rows = references();
  on_every_target([&] {
    for (const Reference& row : rows) {
      // Millions of trials, or as large a shape, magnify the rounding of the inputs.
      const Case& c = row.distribution;
      const double magnitude = std::max({row.y, c.trials, std::exp(c.coefficients[2])});
      c.near(c.log_p(row.y, row.side), row.log_p,
             1e-10 * (1 + std::abs(row.log_p)) + 4e-15 * magnitude,
             fmt::format("y={} side={}", row.y, static_cast<int>(row.side)));
    }
  });
}

TEST(counts_in_the_millions_keep_their_digits) {
  // dpois(5e6, 5e6, log = TRUE) is -log(2 pi y) / 2 - 1 / (12 y).
  const Case c = make_case({"poisson", Link::log}, std::log(5e6), 0, 1, 1, 1);
  CHECK_NEAR(c.log_p(5e6, Censoring::none), -0.5 * std::log(2 * std::numbers::pi * 5e6) - 1 / 6e7,
             1e-13);
}

TEST(derivatives_match_finite_differences) {
  std::vector<Reference> rows = references();
  for (const Reference& row : references()) {
    Reference varying = row;
    ResponseModel& model = varying.distribution.model;
    model.sigma_predictor = true;
    model.parameters = {3};
    if (is_accepted(model)) rows.push_back(varying);
  }
  on_every_target([&] {
    for (const Reference& row : rows) {
      // A count's density varies over a distance of 1 / sqrt(y) in eta.
      const double step = std::min(kStep, 0.004 / std::sqrt(1 + std::abs(row.y)));
      for (const Sheet& sheet : row.distribution.likelihood({row.y}, row.side).sheets) {
        check_gradient(sheet, row.distribution,
                       fmt::format("y={} side={}", row.y, static_cast<int>(row.side)), step);
        sheet_gradient(sheet, row.distribution, true);
      }
    }
  });
}

TEST(densities_sum_to_one_and_to_their_tails) {
  for (const Case& c : every_case()) {
    const Masses all = masses(c);
    c.near(all.expect([](double) { return 1; }), 1, 1e-6, "total");
    if (family_of(c.model).log_tail == nullptr) continue;
    // A count's limits need not be whole, and may be at the ends of its range.
    for (const double limit : c.continuous()
                                  ? std::vector{kSplit}
                                  : std::vector{0.0, kSplit, 1.0, std::min(c.trials, 9.0)}) {
      const double slack = c.continuous() ? 1e-13 : 0;
      c.near(std::exp(c.log_p(limit, Censoring::below)),
             all.expect([&](double y) { return y <= limit - slack; }), 1e-6, "lower tail");
      c.near(std::exp(c.log_p(limit, Censoring::above)),
             all.expect([&](double y) { return y >= limit + slack; }), 1e-6, "upper tail");
    }
  }
}

TEST(means_match_densities) {
  for (const Case& c : every_case()) {
    const Masses all = masses(c);
    const double mean = all.expect([](double y) { return y; });
    c.near(c.mean(), mean, 1e-6, "mean");
    if (c.model.zeros == Zeros::hurdle) {
      c.near(c.mean(true), mean / all.expect([](double y) { return y != 0; }), 1e-6,
             "positive mean");
    }
    Sheet sheet;
    sheet.owner = {0};
    sheet.terms = {add_mean(c.model, add_predictors(c.predictors(1), sheet), sheet)};
    check_gradient(sheet, c, "mean");
  }
}

TEST(draws_match_densities) {
  constexpr int kDraws = 4000;
  Random random(1, 0);
  for (const Case& c : every_case()) {
    const Masses all = masses(c);
    const std::vector<double> draws =
        draw_responses(c.model, c.predictors(kDraws), std::vector<int32_t>(kDraws),
                       std::vector(kDraws, c.trials), c.unknowns(), random);
    const auto check_average = [&](auto f) {
      const double mean = all.expect(f);
      const double variance = all.expect([&](double y) { return (f(y) - mean) * (f(y) - mean); });
      double sum = 0;
      for (const double y : draws) sum += f(y);
      c.near(sum / kDraws, mean, 4.5 * std::sqrt(variance / kDraws) + 1e-6, "average");
    };
    check_average([](double y) { return y; });
    check_average([](double y) { return std::cos(2 * y); });
    check_average([](double y) { return y == 0 ? 1.0 : 0.0; });
    check_average([](double y) { return y == 1 ? 1.0 : 0.0; });
  }
}
