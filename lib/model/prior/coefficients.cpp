#include "model/prior/coefficients.hpp"

#include <algorithm>
#include <cmath>

#include "model/prior/walk.hpp"

namespace tenon {
namespace {

// A prior that is this much narrower than a parameter's scale sets its start and scale instead.
constexpr double kTightShare = 0.1;

int report_rank(const Name& name) {
  if (name.head == "beta") return 0;
  if (name.head == "alpha") return 1;
  return name.head == "mu" ? 3 : 2;
}

// A location's default prior, moved from its centred value to the value as reported, and widened by
// the uncertainty of that move.
Density uncentred_prior(const Declarations& declarations, int coefficient) {
  const Declarations::Scalar& scalar = declarations.scalars()[coefficient];
  Density density = scalar.declared.prior;
  if (scalar.centring < 0) return density;
  for (const CentringTerm& term : declarations.centrings()[scalar.centring]) {
    const Declaration& other = declarations.scalars()[term.coefficient].declared;
    density.move(-term.weight * other.start, term.weight * other.scale);
  }
  return density;
}

class CoefficientWriter {
 public:
  CoefficientWriter(const Declarations& declarations, Draft& draft)
      : declarations_(declarations),
        scalars_(declarations.scalars()),
        count_(static_cast<int>(scalars_.size())),
        draft_(draft),
        parameter_(count_, -1),
        smooth_parameter_(declarations.walks().size()),
        start_(count_ + declarations.centrings().size()) {}

  // Each step reads only values of the groups before its own.
  std::vector<int> write() {
    draft_.layout.coefficient_count = count_;
    add_parameters();
    for (int i = 0; i < count_; ++i) {
      if (scalars_[i].kind == Declarations::Kind::positive) write_positive(i);
      if (const int source = scalars_[i].source; source >= 0)
        add({.value = i, .terms = {{source, 1}}}, start_[source]);
      if (scalars_[i].kind == Declarations::Kind::real && scalars_[i].centring < 0) write_real(i);
    }
    for (size_t c = 0; c < declarations_.centrings().size(); ++c) write_shift(static_cast<int>(c));
    for (int i = 0; i < count_; ++i)
      if (scalars_[i].kind == Declarations::Kind::real && scalars_[i].centring >= 0) write_real(i);
    for (const Declarations::Run& run : declarations_.sequences()) write_sequence(run);
    for (size_t w = 0; w < declarations_.walks().size(); ++w) write_walk(w);
    return walk_steps_;
  }

 private:
  const Name& name(int i) const { return scalars_[i].declared.name; }
  int shift(int i) const { return scalars_[i].centring < 0 ? -1 : count_ + scalars_[i].centring; }
  double declared_start(int i) const {
    return scalars_[i].declared.start - (shift(i) < 0 ? 0 : start_[shift(i)]);
  }
  ChosenPrior choose(int i) {
    return draft_.choose(name(i), draft_.priors.find(name(i)), scalars_[i].declared.prior,
                         scalars_[i].kind == Declarations::Kind::positive);
  }
  double base_at_start(const Step& step) const {
    double base = 0;
    for (const Step::Term& term : step.terms) base += term.weight * start_[term.value];
    return base;
  }

  void add_parameters() {
    const std::vector<Declarations::Walk>& walks = declarations_.walks();
    for (int rank = 0; rank < 4; ++rank) {
      for (int i = 0; i < count_; ++i) {
        if (report_rank(name(i)) != rank || scalars_[i].kind == Declarations::Kind::unlogged)
          continue;
        parameter_[i] = draft_.add_parameter(
            name(i),
            scalars_[i].kind == Declarations::Kind::positive ? Support::positive : Support::real);
        for (size_t w = 0; w < walks.size(); ++w)
          if (walks[w].strata.back().first + walks[w].strata.back().count == i + 1)
            smooth_parameter_[w] = draft_.add_parameter(walks[w].sd, Support::positive);
      }
    }
  }

  void add(Step step, double start) {
    const bool positive = step.kind == Step::Kind::positive || step.kind == Step::Kind::logged;
    start_[step.value] = start;
    if (step.value < count_ && parameter_[step.value] >= 0) {
      step.parameter = parameter_[step.value];
      Parameter& parameter = draft_.layout.parameters[step.parameter];
      if (positive) parameter.support = Support::positive;
    }
    draft_.layout.steps.push_back(std::move(step));
  }

  void write_shift(int centring) {
    Step step{.value = count_ + centring};
    for (const CentringTerm& term : declarations_.centrings()[centring])
      step.terms.push_back({term.coefficient, term.weight});
    const double start = base_at_start(step);
    add(std::move(step), start);
  }

  void write_exponential(int i, Step::Kind kind, const ChosenPrior& prior, double start) {
    Step step{.kind = kind, .value = i, .coordinate = prior.fixed ? -1 : draft_.add_coordinate()};
    step.offset = draft_.log_start(name(i), prior, start);
    step.prior = draft_.apply(parameter_[i], prior, true);
    if (!prior.fixed) {
      const double declared = kind == Step::Kind::logged ? scalars_[i].declared.scale : 1;
      step.scale = std::min(declared, prior.density.bulk(true).spread);
      draft_.layout.log_constant += std::log(step.scale);
    }
    start = std::exp(step.offset);
    add(std::move(step), start);
  }

  void write_positive(int i) {
    write_exponential(i, Step::Kind::logged, choose(i), scalars_[i].declared.start);
  }

  void write_fixed(int i, double value) {
    draft_.initial_value(name(i), false);
    draft_.fix(parameter_[i], value);
    add({.value = i, .offset = value}, value);
  }

  void write_real(int i) {
    const ChosenPrior prior = choose(i);
    const double scale = scalars_[i].declared.scale;
    if (prior.fixed) return write_fixed(i, *prior.fixed);
    if (prior.density.positive())
      return write_exponential(i, Step::Kind::positive, prior,
                               std::max(declared_start(i), kTightShare * scale));

    const Density::Bulk bulk = prior.density.bulk(false);
    const bool tight = !prior.declared && bulk.spread < kTightShare * scale;
    const double start =
        draft_.initial_value(name(i), false).value_or(tight ? bulk.centre : declared_start(i));
    Step step{.value = i, .coordinate = draft_.add_coordinate()};
    if (shift(i) >= 0 && !tight) step.terms.push_back({shift(i), -1});
    step.offset = start - base_at_start(step);
    step.scale = std::min(scale, bulk.spread);
    step.prior_shift = prior.declared ? shift(i) : -1;
    step.prior = draft_.apply(parameter_[i], prior, false, step.prior_shift >= 0);
    draft_.layout.log_constant += std::log(step.scale);
    add(std::move(step), start);
  }

  // Fixed cuts split a sequence into runs of free ones, each between two limits.
  void write_sequence(Declarations::Run run) {
    std::vector<ChosenPrior> priors;
    for (int k = 0; k < run.count; ++k) priors.push_back(choose(run.first + k));
    const bool centred =
        std::all_of(priors.begin(), priors.end(), [](const auto& p) { return p.declared; });
    for (int k = 0; k < run.count && !centred; ++k) {
      if (priors[k].declared) priors[k].density = uncentred_prior(declarations_, run.first + k);
    }
    double lower = -HUGE_VAL;
    for (int begin = 0, end = 0; begin < run.count; begin = ++end) {
      std::vector<Density> densities;
      for (; end < run.count && !priors[end].fixed; ++end) densities.push_back(priors[end].density);
      const double upper = end < run.count ? *priors[end].fixed : HUGE_VAL;
      const double log_order =
          lower < upper ? log_probability_of_order(densities, lower, upper) : -HUGE_VAL;
      if (!std::isfinite(log_order)) throw disorder(priors);
      draft_.layout.log_constant -= log_order;

      write_cuts(run.first + begin, std::span(priors).subspan(begin, end - begin), lower, upper,
                 centred);
      if (end < run.count) write_fixed(run.first + end, upper);
      lower = upper;
    }
  }

  void write_cuts(int first, std::span<const ChosenPrior> priors, double lower, double upper,
                  bool centred) {
    if (!priors.empty() && priors.front().density.positive()) lower = std::max(lower, 0.0);
    for (int k = 0; k < std::ssize(priors); ++k) {
      if (priors[k].density.positive() && lower < 0)
        throw draft_.priors.error(*priors[k].rule,
                                  fmt::format("a positive prior on {} needs one on {} as well.",
                                              name(first + k).text(), name(first).text()));
      write_cut(first + k, priors[k], k == 0, lower, upper, centred);
    }
  }

  Error disorder(const std::vector<ChosenPrior>& priors) const {
    const auto last = std::find_if(priors.rbegin(), priors.rend(), [](auto& p) { return p.rule; });
    return draft_.priors.error(*last->rule, "cuts must increase, which their priors rule out.");
  }

  // The cut lies above the one before it or, if it is the first of its run, above `lower`.
  void write_cut(int i, const ChosenPrior& prior, bool first, double lower, double upper,
                 bool centred) {
    const double least = first ? lower : start_[i - 1];
    const double start = cut_start(i, least, upper);
    Step step{.value = i, .coordinate = draft_.add_coordinate(), .limit = upper};
    if (std::isinf(least) && std::isinf(upper)) {
      if (shift(i) >= 0) step.terms.push_back({shift(i), -1});
      step.offset = start - base_at_start(step);
    } else if (std::isinf(least)) {
      step.kind = Step::Kind::below;
      step.offset = std::log(upper - start);
    } else {
      step.kind = std::isinf(upper) ? Step::Kind::above : Step::Kind::between;
      if (!first || lower != 0) step.terms.push_back({i - 1, 1});
      step.offset = std::log(start - least) - (std::isinf(upper) ? 0 : std::log(upper - start));
    }
    if (std::isinf(upper)) step.limit = 0;
    step.prior_shift = centred ? shift(i) : -1;
    step.prior = draft_.apply(parameter_[i], prior, false, step.prior_shift >= 0);
    add(std::move(step), start);
  }

  double cut_start(int i, double lower, double upper) {
    const Rules<double>::Match given = draft_.initial.find(name(i));
    const double start = given ? given.rule->value : declared_start(i);
    if (lower < start && start < upper) return start;
    if (given)
      throw draft_.initial.error(
          *given.rule,
          fmt::format("cuts must increase, so {} cannot start at {}. Give each cut its "
                      "own starting value.",
                      name(i).text(), start));
    if (std::isinf(lower)) return upper - 1;
    return std::isinf(upper) ? lower + 1 : (lower + upper) / 2;
  }

  void write_walk(size_t w) {
    const Declarations::Walk& walk = declarations_.walks()[w];
    const int length = walk.strata.front().count;
    const Density by_default = default_smoothing_prior(draft_.preset, length, walk.order);
    const ChosenPrior prior = draft_.choose(walk.sd, draft_.priors.find(walk.sd), by_default, true);
    CovarianceBlock block;
    block.sds.push_back(draft_.standard_deviation(walk.sd, smooth_parameter_[w], prior,
                                                  by_default.bulk(true).centre));
    int steps = 0;
    for (const Declarations::Run& run : walk.strata)
      for (int k = walk.order; k < run.count; ++k, ++steps) write_walk_step(run.first + k, walk);
    draft_.layout.factors.push_back({steps, {std::move(block)}, true});
  }

  void write_walk_step(int i, const Declarations::Walk& walk) {
    std::vector<double>& initial_steps = draft_.layout.initial_steps;
    Step step{.value = i, .coordinate = static_cast<int>(initial_steps.size())};
    step.terms.push_back({i - 1, static_cast<double>(walk.order)});
    if (walk.order == 2) step.terms.push_back({i - 2, -1});
    const double base = base_at_start(step);
    const double start = draft_.initial_value(name(i), false).value_or(base);
    initial_steps.push_back(start - base);
    walk_steps_.push_back(static_cast<int>(draft_.layout.steps.size()));
    draft_.layout.parameters[parameter_[i]].prior =
        fmt::format("rw{} with sd {}", walk.order, walk.sd.text());
    add(std::move(step), start);
  }

  const Declarations& declarations_;
  const std::vector<Declarations::Scalar>& scalars_;
  const int count_;
  Draft& draft_;
  std::vector<int> parameter_;         // per coefficient
  std::vector<int> smooth_parameter_;  // per walk
  std::vector<double> start_;          // per value
  std::vector<int> walk_steps_;
};

}  // namespace

std::vector<int> write_coefficients(const Declarations& declarations, Draft& draft) {
  return CoefficientWriter(declarations, draft).write();
}

}  // namespace tenon
