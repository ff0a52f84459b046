#include "model/parameter_map.hpp"

#include <cmath>
#include <utility>

#include "numeric/constants.hpp"

namespace tenon {
namespace {

// What forward() leaves for backward(), per value. Entries that a step has no use for stay zero.
struct Tape {
  static constexpr int kArrays = 5;

  Tape(double* scratch, size_t count)
      : value(scratch),
        by_raw(value + count),
        by_base(by_raw + count),
        prior_by_value(by_base + count),
        prior_by_raw(prior_by_value + count) {}

  double* value;
  double* by_raw;   // the value's derivatives
  double* by_base;  // used by Kind::between alone
  double* prior_by_value;
  double* prior_by_raw;
};

// Sets the value of a step that is one of an ordered sequence, and returns its log Jacobian.
double forward_bounded(const Step& step, double raw, double base, const Tape& tape) {
  const int i = step.value;
  if (step.kind != Step::Kind::between) {
    const bool above = step.kind == Step::Kind::above;
    tape.by_raw[i] = above ? std::exp(raw) : -std::exp(raw);
    tape.value[i] = (above ? base : step.limit) + tape.by_raw[i];
    tape.prior_by_raw[i] = 1;
    return raw;
  }
  const double share = 1 / (1 + std::exp(-raw));
  tape.by_base[i] = 1 / (1 + std::exp(raw));
  tape.by_raw[i] = (step.limit - base) * share * tape.by_base[i];
  tape.value[i] = base + (step.limit - base) * share;
  tape.prior_by_raw[i] = 1 - 2 * share;
  return std::log(tape.by_raw[i]);
}

// Returns the step's share of the log prior.
double forward_step(const Step& step, double raw, const Tape& tape) {
  const int i = step.value;
  if (step.kind == Step::Kind::logged || step.kind == Step::Kind::positive) {
    tape.value[i] = tape.by_raw[i] = std::exp(raw);
    const Kernel::Result prior = step.prior.at_log(tape.value[i], raw);
    tape.prior_by_raw[i] = prior.slope;
    return prior.value;
  }
  double base = 0;
  for (const Step::Term& term : step.terms) base += term.weight * tape.value[term.value];
  double log_jacobian = 0;
  if (step.kind == Step::Kind::linear) {
    tape.value[i] = base + raw;
    tape.by_raw[i] = 1;
  } else {
    log_jacobian = forward_bounded(step, raw, base, tape);
  }
  const Kernel::Result prior =
      step.prior.at(tape.value[i] + (step.prior_shift < 0 ? 0 : tape.value[step.prior_shift]));
  tape.prior_by_value[i] = prior.slope;
  return prior.value + log_jacobian;
}

// Passes the adjoint of the step's value on to earlier values, and returns that of its raw number.
double backward_step(const Step& step, const Tape& tape, double* adjoints) {
  const int i = step.value;
  const double adjoint = adjoints[i] + tape.prior_by_value[i];
  if (step.prior_shift >= 0) adjoints[step.prior_shift] += tape.prior_by_value[i];
  const double base_adjoint = step.kind == Step::Kind::between
                                  ? tape.by_base[i] * (adjoint - 1 / (step.limit - tape.value[i]))
                                  : adjoint;
  for (const Step::Term& term : step.terms) adjoints[term.value] += term.weight * base_adjoint;
  return adjoint * tape.by_raw[i] + tape.prior_by_raw[i];
}

// A shared factor's part of the scratch.
struct FactorWork {
  static int length(const Covariance& covariance) {
    return 2 * covariance.size() * covariance.size() + covariance.scratch_size();
  }

  FactorWork(const Covariance& covariance, double* scratch)
      : precision(scratch, static_cast<size_t>(covariance.size() * covariance.size())),
        adjoint(precision.data() + precision.size(), precision.size()),
        own(adjoint.data() + adjoint.size(), static_cast<size_t>(covariance.scratch_size())) {}

  std::span<double> precision;
  std::span<double> adjoint;  // of the precision: minus half the effects' cross-products
  std::span<double> own;
};

double forward_factor(const SharedFactor& factor, std::span<const double> point, const double* u,
                      const FactorWork& work) {
  const int d = factor.covariance.size();
  double total = 0.5 * factor.levels * factor.covariance.precision(point, work.precision, work.own);
  for (int i = 0; i < d; ++i) {
    for (int j = 0; j <= i; ++j) {
      double sum = 0;
      for (int level = 0; level < factor.levels; ++level)
        sum += u[level * d + i] * u[level * d + j];
      work.adjoint[i * d + j] = work.adjoint[j * d + i] = -sum / 2;
      total -= (i == j ? 0.5 : 1) * sum * work.precision[i * d + j];
    }
  }
  return total + factor.covariance.log_prior(work.own);
}

void backward_effects(const SharedFactor& factor, const double* u, const FactorWork& work,
                      double* gradient) {
  const int d = factor.covariance.size();
  for (int i = 0; i < d; ++i) {
    for (int j = 0; j < d; ++j) {
      const double precision = work.precision[i * d + j];
      for (int level = 0; level < factor.levels; ++level)
        gradient[level * d + i] -= precision * u[level * d + j];
    }
  }
}

}  // namespace

ParameterMap::ParameterMap(Layout layout)
    : layout_(std::move(layout)),
      subject_covariance_(layout_.subject),
      subject_scratch_(Tape::kArrays * static_cast<int>(layout_.steps.size())),
      scratch_size_(subject_scratch_ + subject_covariance_.scratch_size()) {
  for (const Layout::Factor& factor : layout_.factors) {
    Covariance covariance(factor.covariance);
    factor_scratch_.push_back(scratch_size_);
    scratch_size_ += FactorWork::length(covariance);
    const int count = factor.levels * covariance.size();
    shared_factors_.push_back({shared_count_, factor.levels, std::move(covariance), factor.walk});
    shared_count_ += count;
  }
  log_constant_ = layout_.log_constant - shared_count_ * kLogSqrtTwoPi;
  initial_point_.assign(free_count(), 0.0);
  initial_point_.insert(initial_point_.end(), layout_.initial_steps.begin(),
                        layout_.initial_steps.end());
  initial_point_.resize(size(), 0.0);
}

Natural ParameterMap::make_natural() const {
  const size_t effects = subject_covariance_.size();
  return {std::vector<double>(coefficient_count()), std::vector<double>(effects * effects), 0,
          std::vector<double>(scratch_size_)};
}

double ParameterMap::forward(std::span<const double> point, Natural& natural) const {
  double* scratch = natural.scratch.data();
  const Tape tape(scratch, layout_.steps.size());
  double total = log_constant_;
  for (const Step& step : layout_.steps) {
    const double raw =
        step.offset + (step.coordinate < 0 ? 0 : step.scale * point[step.coordinate]);
    total += forward_step(step, raw, tape);
    if (step.value < coefficient_count())
      natural.coefficients[step.value] =
          step.kind == Step::Kind::logged ? raw : tape.value[step.value];
  }
  if (subject_covariance_.size() > 0) {
    const auto own = std::span(natural.scratch).subspan(subject_scratch_);
    natural.log_det_precision = subject_covariance_.precision(point, natural.precision, own);
    total += subject_covariance_.log_prior(own);
  }
  for (size_t f = 0; f < shared_factors_.size(); ++f) {
    const SharedFactor& factor = shared_factors_[f];
    total += forward_factor(factor, point, point.data() + free_count() + factor.offset,
                            {factor.covariance, scratch + factor_scratch_[f]});
  }
  return total;
}

void ParameterMap::backward(std::span<const double> point, Natural& natural, Natural& adjoint,
                            std::span<double> gradient) const {
  double* scratch = natural.scratch.data();
  const Tape tape(scratch, layout_.steps.size());
  double* adjoints = adjoint.scratch.data();
  for (const Step& step : layout_.steps) {
    const bool read = step.value < coefficient_count() && step.kind != Step::Kind::logged;
    adjoints[step.value] = read ? adjoint.coefficients[step.value] : 0;
  }
  for (auto step = layout_.steps.rbegin(); step != layout_.steps.rend(); ++step) {
    double raw_adjoint = backward_step(*step, tape, adjoints);
    if (step->kind == Step::Kind::logged) raw_adjoint += adjoint.coefficients[step->value];
    if (step->coordinate >= 0) gradient[step->coordinate] += step->scale * raw_adjoint;
  }
  subject_covariance_.backward_with_prior(adjoint.precision, adjoint.log_det_precision,
                                          std::span(natural.scratch).subspan(subject_scratch_),
                                          gradient);
  for (size_t f = 0; f < shared_factors_.size(); ++f) {
    const SharedFactor& factor = shared_factors_[f];
    const FactorWork work(factor.covariance, scratch + factor_scratch_[f]);
    const int first = free_count() + factor.offset;
    backward_effects(factor, point.data() + first, work, gradient.data() + first);
    factor.covariance.backward_with_prior(work.adjoint, 0.5 * factor.levels, work.own, gradient);
  }
}

void ParameterMap::report(std::span<const double>, const Natural& natural,
                          std::span<double> values) const {
  const std::span<const double> scratch = natural.scratch;
  for (const Step& step : layout_.steps)
    if (step.parameter >= 0) values[step.parameter] = scratch[step.value];
  subject_covariance_.report(scratch.subspan(subject_scratch_), values);
  for (size_t f = 0; f < shared_factors_.size(); ++f) {
    const Covariance& covariance = shared_factors_[f].covariance;
    const int own = factor_scratch_[f] + FactorWork::length(covariance) - covariance.scratch_size();
    covariance.report(scratch.subspan(own), values);
  }
  for (const Layout::Constant& fixed : layout_.fixed) values[fixed.parameter] = fixed.value;
}

}  // namespace tenon
