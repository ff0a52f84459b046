#include "simulate/prior_draw.hpp"

#include <algorithm>
#include <cmath>

#include "model/parameter_map.hpp"
#include "model/prior/density.hpp"
#include "numeric/random.hpp"

namespace tenon {
namespace {

using Kind = Step::Kind;

double draw_log_positive(const Kernel& kernel, Random& random) {
  const Density density = Density::from(kernel);
  const double value = draw_in_order({&density, 1}, 0, HUGE_VAL, random).front();
  return kernel.squared ? std::log(value) / 2 : std::log(value);
}

// The lower triangular C of a covariance C C', row by row. By Bartlett's decomposition, read from
// the last row up, the inverse of C has independent normal and chi entries.
std::vector<double> draw_wishart_root(const CovarianceBlock& block, Random& random) {
  const int d = static_cast<int>(block.sds.size());
  std::vector<double> root(block.sds.size() * block.sds.size());
  for (int i = 0; i < d; ++i) {
    const double freedom = block.wishart_df - (d - 1 - i);
    root[i * d + i] = std::sqrt(block.wishart_scale[i] / (2 * random.gamma(freedom / 2)));
    for (int k = 0; k < i; ++k) {
      const double inverse = random.normal() / std::sqrt(block.wishart_scale[k]);
      for (int j = 0; j <= k; ++j) root[i * d + j] -= root[i * d + i] * inverse * root[k * d + j];
    }
  }
  return root;
}

void set_pair(const CovarianceBlock& block, int pair, double angle, std::span<double> x) {
  x[block.first_pair_coordinate + pair] = angle - block.pair_offsets[pair];
}

// Entry j of a row, over the length of the entries after it, is sinh(atanh(partial correlation)).
void draw_wishart(const CovarianceBlock& block, Random& random, std::span<double> x) {
  const int d = static_cast<int>(block.sds.size());
  const std::vector<double> root = draw_wishart_root(block, random);
  const auto length_from = [&](int i, int first) {
    double length = 0;
    for (int k = first; k <= i; ++k) length = std::hypot(length, root[i * d + k]);
    return length;
  };
  for (int j = 0, pair = 0; j < d; ++j) {
    x[block.sds[j].coordinate] = std::log(length_from(j, 0)) - block.sds[j].offset;
    for (int i = j + 1; i < d; ++i) {
      set_pair(block, pair++, std::asinh(root[i * d + j] / length_from(i, j + 1)), x);
    }
  }
}

// Under LKJ, (1 + z) / 2 is a symmetric beta, so atanh z is half the log of a ratio of gammas.
void draw_block(const CovarianceBlock& block, Random& random, std::span<double> x) {
  if (block.wishart_df > 0) return draw_wishart(block, random, x);
  for (const CovarianceBlock::Sd& sd : block.sds) {
    if (sd.coordinate >= 0) x[sd.coordinate] = draw_log_positive(sd.prior, random) - sd.offset;
  }
  if (block.first_pair_coordinate < 0) return;
  const int d = static_cast<int>(block.sds.size());
  for (int j = 0, pair = 0; j < d; ++j) {
    for (int i = j + 1; i < d; ++i) {
      const double first = random.gamma(block.pair_powers[j]);
      set_pair(block, pair++, std::log(first / random.gamma(block.pair_powers[j])) / 2, x);
    }
  }
}

// Draws the steps' values in their order, and finds the coordinates that give them.
class StepSampler {
 public:
  StepSampler(const Layout& layout, Random& random, std::span<double> point)
      : layout_(layout), random_(random), point_(point), values_(layout.steps.size()) {}

  void run() {
    for (std::span<const Step> rest = layout_.steps; !rest.empty();) {
      rest = rest.subspan(draw_next(rest));
    }
  }

 private:
  double base(const Step& step) const {
    double sum = 0;
    for (const Step::Term& term : step.terms) sum += term.weight * values_[term.value];
    return sum;
  }

  void set_raw(const Step& step, double raw) {
    if (step.coordinate >= 0) point_[step.coordinate] = (raw - step.offset) / step.scale;
  }

  // Returns how many steps it has drawn.
  size_t draw_next(std::span<const Step> steps) {
    const Step& step = steps.front();
    const bool drawn = step.coordinate >= 0;
    if (step.kind == Kind::positive || step.kind == Kind::logged) {
      const double raw = drawn ? draw_log_positive(step.prior, random_) : step.offset;
      set_raw(step, raw);
      values_[step.value] = std::exp(raw);
    } else if (!drawn || step.coordinate >= layout_.free_count) {
      values_[step.value] = base(step) + step.offset + (drawn ? point_[step.coordinate] : 0);
    } else {
      const auto last = std::adjacent_find(steps.begin(), steps.end(), ends_run);
      const size_t count = last == steps.end() ? steps.size() : last - steps.begin() + 1;
      draw_run(steps.first(count));
      return count;
    }
    return 1;
  }

  static bool has_floor(const Step& step) {
    return step.kind == Kind::above || step.kind == Kind::between;
  }
  static bool ends_run(const Step& step, const Step& next) {
    return !has_floor(next) || next.terms.empty() || next.terms.front().value != step.value;
  }

  // A real number, or cuts in increasing order.
  void draw_run(std::span<const Step> run) {
    std::vector<Density> densities;
    for (const Step& step : run) densities.push_back(Density::from(step.prior));
    const bool has_ceiling = run.back().kind == Kind::below || run.back().kind == Kind::between;
    const std::vector<double> draws =
        draw_in_order(densities, has_floor(run.front()) ? base(run.front()) : -HUGE_VAL,
                      has_ceiling ? run.back().limit : HUGE_VAL, random_);
    for (size_t k = 0; k < run.size(); ++k) {
      const Step& step = run[k];
      values_[step.value] = draws[k] - (step.prior_shift < 0 ? 0 : values_[step.prior_shift]);
      const double rise = values_[step.value] - base(step);
      const double room = step.limit - values_[step.value];
      set_raw(step, step.kind == Kind::linear  ? rise
                    : step.kind == Kind::above ? std::log(rise)
                    : step.kind == Kind::below ? std::log(room)
                                               : std::log(rise / room));
    }
  }

  const Layout& layout_;
  Random& random_;
  std::span<double> point_;
  std::vector<double> values_;
};

}  // namespace

std::vector<double> prior_point(const Layout& layout, Random& random) {
  std::vector<double> point(layout.free_count);
  for (const CovarianceBlock& block : layout.subject) draw_block(block, random, point);
  for (const Layout::Factor& factor : layout.factors) {
    for (const CovarianceBlock& block : factor.covariance) {
      draw_block(block, random, point);
      if (!factor.walk) point.resize(point.size() + factor.levels * block.sds.size());
    }
    if (!factor.walk) continue;
    const CovarianceBlock::Sd& sd = factor.covariance.front().sds.front();
    const double spread = std::exp(sd.offset + (sd.coordinate < 0 ? 0 : point[sd.coordinate]));
    for (int k = 0; k < factor.levels; ++k) point.push_back(spread * random.normal());
  }
  StepSampler(layout, random, point).run();
  return point;
}

std::vector<double> prior_values(const Layout& layout, Random& random) {
  const ParameterMap map(layout);
  const std::vector<double> point = prior_point(layout, random);
  Natural natural = map.make_natural();
  map.forward(point, natural);
  std::vector<double> values(layout.parameters.size(), NAN);
  map.report(point, natural, values);
  return values;
}

}  // namespace tenon
