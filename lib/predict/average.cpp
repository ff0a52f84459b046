#include "predict/average.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <map>

#include "family/design.hpp"
#include "numeric/normal.hpp"
#include "numeric/parallel.hpp"
#include "numeric/sobol.hpp"
#include "predict/drawn_gaussian.hpp"

namespace tenon {
namespace {

constexpr int kChunks = 4;           // of the nodes; fixed, so that threads change no sum
constexpr int kNodesPerRound = 128;  // between chances to cancel

// Equal for subjects whose forecasts are.
std::vector<double> covariate_key(const BoundCohort& cohort, int subject) {
  const Spec& spec = cohort.structure().spec;
  std::vector<double> key;
  for (int o = 0; o < std::ssize(spec.outcomes); ++o) {
    const CovariateHistory& history = cohort.history(o);
    const RowRange rows = cohort.history_rows(o, subject);
    key.push_back(cohort.coverage(o).complete[subject] ? rows.size() : -1);
    for (int32_t row = rows.first; row < rows.end; ++row) {
      key.push_back(history.from[row]);
      for (const Column& column : history.frame.columns) {
        if (column.name == spec.subject) continue;
        key.push_back(column.codes.empty() ? column.numbers[row] : column.codes[row]);
      }
    }
  }
  return key;
}

bool has_unknown_effects(const BoundCohort& cohort) {
  const std::vector<Grouping>& groupings = cohort.structure().groupings;
  for (int g = 0; g < std::ssize(groupings); ++g) {
    if (groupings[g].of_subjects) return true;
    for (int level = 0; level < std::ssize(groupings[g].levels); ++level) {
      if (cohort.fitted_level(g, level) < 0) return true;
    }
  }
  return false;
}

// A mean with a zero part has no closed form, and if it is unbounded much of it lies in the
// effects' far tail. A sketch from a sample of the subjects can do without.
int effect_nodes(const Structure& structure, std::span<const Curve> curves, bool sketch) {
  constexpr int kUsual = 256, kForTails = 8192;
  const auto has_tail = [&](const Curve& curve) {
    if (curve.kind != CurveKind::mean) return false;
    const ResponseModel& response = structure.outcomes[curve.outcomes.front()].response;
    const Domain domain = find_family(response.family)->domain;
    return response.zeros != Zeros::none && (domain == Domain::count || domain == Domain::positive);
  };
  return !sketch && std::ranges::any_of(curves, has_tail) ? kForTails : kUsual;
}

// Each lane of a pack has a block of the sequence to itself, so the rule's error differs from draw
// to draw and does not add up.
void place_node(const Sobol& sobol, int node, int nodes, DrawnVector& z) {
  std::vector<double> point(z.size());
  for (int lane = 0; lane < kLanes; ++lane) {
    sobol.point(lane * std::bit_ceil(static_cast<uint32_t>(nodes)) + node, point);
    normal_quantiles(point);
    for (size_t k = 0; k < z.size(); ++k) z[k][lane] = point[k];
  }
  for (PerDraw& one : z)
    std::fill(one.packs() + 1, one.packs() + one.size() / kLanes, one.packs()[0]);
}

}  // namespace

PopulationAverage::PopulationAverage(const BoundCohort& cohort, std::span<const Curve> curves,
                                     const PredictionSettings& settings)
    : cohort_(cohort),
      curves_(curves),
      settings_(settings),
      subjects_(settings.most_subjects > 0 ? std::min(settings.most_subjects, cohort.size())
                                           : cohort.size()) {
  std::map<std::vector<double>, Pattern> distinct;
  for (int64_t k = 0; k < subjects_; ++k) {
    const int subject = static_cast<int>(k * cohort.size() / subjects_);
    ++distinct.try_emplace(covariate_key(cohort, subject), Pattern{subject}).first->second.count;
  }
  const double nodes = has_unknown_effects(cohort) && !settings.typical
                           ? effect_nodes(cohort.structure(), curves, settings.most_subjects > 0)
                           : 0;
  int next = 0;
  for (const auto& entry : distinct) {
    Pattern& pattern = patterns_.emplace_back(entry.second);
    pattern.first = next;
    pattern.end = next +=
        std::max(1, static_cast<int>(std::lround(nodes * pattern.count / subjects_)));
  }
}

void PopulationAverage::add_pattern(const Pattern& pattern, int first, int end,
                                    const ParameterSample& sample, CurveTimes times,
                                    Sums& sums) const {
  const double weight = 1.0 * pattern.count / (pattern.end - pattern.first);
  for (int c = 0; c < std::ssize(curves_); ++c) {
    if (!can_forecast(cohort_, pattern.subject, curves_, c)) times[c].clear();
    if (times[c].empty()) continue;
    sums.weights[c] += weight * (end - first);
    if (!std::isnan(times[c][0])) continue;
    times[c].assign(cohort_.history_rows(curves_[c].outcomes[0], pattern.subject).size(),
                    kUndefined);
  }
  SubjectInputs inputs(cohort_, sample);
  Forecast forecast(cohort_, pattern.subject, curves_, times, 0, settings_,
                    nodes() > kManyNodes ? HazardDigits::six : HazardDigits::all, inputs);
  const DrawnFactor factor(prior_precision(inputs));
  const Sobol sobol(inputs.unknown_count(), settings_.seed);
  DrawnVector effects(inputs.unknown_count(), PerDraw(sample.count()));
  const auto adder = [&](double by) {
    const auto add_draws = [&, by](int c, int place, const PerDraw& values) {
      const bool by_rows = std::isnan(times[c][0]);
      add_scaled(by_rows ? by / static_cast<double>(times[c].size()) : by, values.packs(),
                 sums.values[c][by_rows ? 0 : place]);
    };
    const auto add_hazard = [&, by](int c, int place, FloatHazard hazard) {
      add_survival(by, hazard, sums.values[c][place]);
      return true;
    };
    return CurveVisitor{add_draws, add_hazard};
  };
  if (!settings_.typical) forecast.take_averages(inputs, factor, adder(weight * (end - first)));
  const CurveVisitor add = adder(weight);
  for (int node = first; node < end && !forecast.is_empty(); ++node) {
    if (!settings_.typical) place_node(sobol, node, nodes(), effects);
    factor.solve_upper(effects);
    forecast.run(inputs.table(effects), add);
  }
}

void PopulationAverage::add_nodes(int first, int end, const ParameterSample& sample,
                                  const CurveTimes& times, Sums& sums) const {
  for (auto pattern = std::ranges::upper_bound(patterns_, first, {}, &Pattern::end); first < end;
       first = pattern++->end) {
    add_pattern(*pattern, first, std::min(pattern->end, end), sample, times, sums);
  }
}

DrawnCurves PopulationAverage::average(const ParameterSample& sample, const CurveTimes& times,
                                       const std::function<void(double)>& report) const {
  const int chunks = std::min(kChunks, nodes());
  std::vector<Sums> sums(chunks);
  for (Sums& chunk : sums) {
    for (const std::vector<double>& own : times)
      chunk.values.emplace_back(own.size(), PerDraw(sample.count()));
    chunk.weights.resize(times.size());
  }
  const int threads = std::min(chunks, resolve_threads(settings_.threads));
  std::vector<PerDrawStore> stores(threads);
  for (int done = 0; done < nodes(); done += kNodesPerRound) {
    report(1.0 * done / nodes());
    const int count = std::min(kNodesPerRound, nodes() - done);
    parallel_for(chunks, threads, [&](int chunk, int thread) {
      const PerDrawStore::Use use(stores[thread]);
      add_nodes(done + chunk * count / chunks, done + (chunk + 1) * count / chunks, sample, times,
                sums[chunk]);
    });
  }
  Sums& total = sums.front();
  for (size_t c = 0; c < times.size(); ++c) {
    for (int chunk = 1; chunk < chunks; ++chunk) total.weights[c] += sums[chunk].weights[c];
    for (size_t k = 0; k < times[c].size(); ++k) {
      PerDraw& value = total.values[c][k];
      for (int chunk = 1; chunk < chunks; ++chunk)
        add_scaled(1, sums[chunk].values[c][k].packs(), value);
      for (double& sum : value) sum /= total.weights[c];
    }
  }
  return std::move(total.values);
}

void PopulationAverage::average_at(const std::vector<std::vector<int>>& places,
                                   const ParameterSample& sample, const CurveTimes& times,
                                   const std::function<void(double)>& report,
                                   DrawnCurves& values) const {
  if (std::ranges::all_of(places, [](auto& own) { return own.empty(); })) return;
  CurveTimes chosen;
  for (size_t c = 0; c < times.size(); ++c) chosen.push_back(take_rows(times[c], places[c]));
  DrawnCurves found = average(sample, chosen, report);
  for (size_t c = 0; c < times.size(); ++c) {
    for (size_t k = 0; k < places[c].size(); ++k) values[c][places[c][k]] = std::move(found[c][k]);
  }
}

std::optional<Thinning> PopulationAverage::thinning_of(int curve,
                                                       std::span<const double> times) const {
  const bool is_mean = curves_[curve].kind == CurveKind::mean;
  const bool is_lone =
      curves_[curve].kind == CurveKind::survival && curves_[curve].outcomes.size() == 1;
  if (!(is_mean || is_lone) || nodes() <= kManyNodes) return std::nullopt;
  std::optional<Thinning> thinning =
      is_mean ? Thinning::of(times) : Thinning::of_survival(0, times);
  const int outcome = curves_[curve].outcomes.front();
  std::atomic<bool> smooth = thinning.has_value();
  parallel_for(static_cast<int>(patterns_.size()), resolve_threads(settings_.threads),
               [&](int k, int) {
                 const int subject = patterns_[k].subject;
                 if (!smooth || !can_forecast(cohort_, subject, curves_, curve)) return;
                 if (is_mean ? !is_smooth(cohort_, subject, outcome, times, *thinning)
                             : !AcceleratedHazard::applies(cohort_, outcome, subject))
                   smooth = false;
               });
  return smooth ? thinning : std::nullopt;
}

// A smooth curve is averaged at its anchors, and then in the gaps that those cannot fill.
DrawnCurves PopulationAverage::run(const ParameterSample& sample, const CurveTimes& times,
                                   const std::function<void(double)>& report) const {
  DrawnCurves values;
  std::vector<std::optional<Thinning>> thinnings;
  std::vector<std::vector<int>> first(times.size()), later(times.size());
  for (int c = 0; c < std::ssize(times); ++c) {
    values.emplace_back(times[c].size());
    const std::optional<Thinning>& thinning = thinnings.emplace_back(thinning_of(c, times[c]));
    for (int place = 0; place < std::ssize(times[c]); ++place) {
      if (!thinning || !thinning->skips(place)) first[c].push_back(place);
    }
  }
  average_at(first, sample, times, report, values);
  for (size_t c = 0; c < times.size(); ++c) {
    const std::optional<Thinning>& thinning = thinnings[c];
    for (int gap = 0; thinning && gap < Thinning::kGaps; ++gap) {
      if (thinning->fill(gap, values[c])) continue;
      for (int k = thinning->anchor(gap) + 1; k < thinning->anchor(gap + 1); ++k)
        later[c].push_back(k);
    }
  }
  average_at(
      later, sample, times, [&](double) { report(1); }, values);
  return values;
}

}  // namespace tenon
