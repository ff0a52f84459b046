#include "compare/difference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/parallel.hpp"
#include "posterior/chain_warnings.hpp"

namespace tenon {
namespace {

using Kind = Difference::Kind;

double ratio(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : kUndefined;
}

Difference make_difference(Kind kind, double at, std::array<double, 2> sides, double mcse,
                           double spread) {
  const double value = sides[0] - sides[1];
  return {kind, at, sides, value, mcse, ratio(value, mcse), ratio(std::abs(value), spread)};
}

// Branch and bound along a path of points x(p) that runs through both distributions. Both functions
// rise, so between two points neither can lead by more than its later value less the other's
// earlier one.
class GapSearch {
 public:
  // If only one is continuous, it must be the first.
  GapSearch(const Estimate& first, const Estimate& second)
      : first_(first), second_(second), continuous_(first.is_continuous()) {}

  CdfGap run() {
    std::vector<std::array<Point, 2>> stretches = {{visit(0), visit(1)}};
    for (size_t k = 0; k < stretches.size(); ++k) {
      const auto [low, high] = stretches[k];
      const double bound = std::max(high.first - low.second, high.second - low.first);
      if (!(bound > best_.size + kCdfPrecision) || high.p - low.p < kShortestStretch) continue;
      const Point middle = visit((low.p + high.p) / 2);
      stretches.push_back({low, middle});
      stretches.push_back({middle, high});
    }
    return best_;
  }

 private:
  static constexpr double kShortestStretch = kCdfPrecision / 16;

  struct Point {
    double p, first, second;
  };

  // A marginal's quantiles are far cheaper than its distribution function.
  Point visit(double p) {
    const double x =
        continuous_ ? first_.quantile(p) : (first_.quantile(p) + second_.quantile(p)) / 2;
    const Point point{p, continuous_ ? p : first_.cdf(x), second_.cdf(x)};
    const double size = std::abs(point.first - point.second);
    if (!(size <= best_.size)) best_ = {size, x};
    return point;
  }

  const Estimate& first_;
  const Estimate& second_;
  bool continuous_;
  CdfGap best_;
};

ComparedRow compare_row(const Estimate& a, const Estimate& b, std::span<const double> probabilities,
                        std::span<const double> thresholds) {
  ComparedRow row{{a.summary(probabilities), b.summary(probabilities)}, {}, cdf_gap(a, b)};
  row.differences.push_back(difference(row.sides[0], row.sides[1]));
  const auto is_settled = [](const Estimate& e) { return e.is_binary() || std::isnan(e.cdf(0)); };
  if ((a.is_binary() || b.is_binary()) && is_settled(a) && is_settled(b)) return row;

  const double spread = std::hypot(row.sides[0].sd, row.sides[1].sd);
  const auto add = [&](Kind kind, double at, std::array<double, 2> sides, auto mcse) {
    if (std::isnan(sides[0] - sides[1])) return;
    row.differences.push_back(make_difference(kind, at, sides, combined_mcse(mcse(a), mcse(b)),
                                              kind == Kind::probability ? kUndefined : spread));
  };
  const auto add_quantile = [&](double p) {
    add(Kind::quantile, p, {a.quantile(p), b.quantile(p)},
        [p](const Estimate& e) { return e.mcse_quantile(p); });
  };
  add(Kind::sd, 0, {row.sides[0].sd, row.sides[1].sd}, std::mem_fn(&Estimate::mcse_sd));
  add_quantile(0.5);
  for (const double p : probabilities) {
    if (p != 0.5) add_quantile(p);
  }
  for (const double t : thresholds) {
    add(Kind::probability, t, {1 - a.cdf(t), 1 - b.cdf(t)},
        [t](const Estimate& e) { return e.mcse_probability(t); });
  }
  return row;
}

}  // namespace

std::string Difference::statistic() const {
  if (kind == Kind::probability) return fmt::format("P(>{})", at);
  if (kind == Kind::quantile) return at == 0.5 ? "median" : quantile_name(at);
  if (kind == Kind::correlation) return "correlation";
  return kind == Kind::mean ? "mean" : "sd";
}

double combined_mcse(double first, double second) {
  return std::isnan(first + second) ? std::fmax(first, second) : std::hypot(first, second);
}

Difference difference(const Summary& first, const Summary& second) {
  return make_difference(Kind::mean, 0, {first.mean, second.mean},
                         combined_mcse(first.mcse_mean, second.mcse_mean),
                         std::hypot(first.sd, second.sd));
}

CdfGap cdf_gap(const Estimate& first, const Estimate& second) {
  if (std::isnan(first.cdf(0) + second.cdf(0))) return {};
  CdfGap gap =
      second.is_continuous() ? GapSearch(second, first).run() : GapSearch(first, second).run();
  gap.mcse = combined_mcse(first.mcse_probability(gap.at), second.mcse_probability(gap.at));
  return gap;
}

double ComparedRow::sd_ratio() const {
  const bool has_sd = differences.size() > 1 && differences[1].kind == Kind::sd;
  return has_sd ? ratio(sides[0].sd, sides[1].sd) : kUndefined;
}

std::string_view ComparedRow::failure() const {
  if (!std::isfinite(mean().value)) return "not finite";
  const std::string_view reference = failed_diagnostic(sides[1]);
  return reference.empty() ? failed_diagnostic(sides[0]) : reference;
}

std::vector<ComparedRow> compare_rows(const Comparison& comparison, const Pairing& pairing,
                                      std::span<const double> probabilities) {
  const auto count = static_cast<int>(pairing.pairs.size());
  std::vector<ComparedRow> rows(count);
  const int threads = threads_for_summaries(*comparison.fit(comparison.lead()), 2 * rows.size());
  parallel_for(count, threads, [&](int k, int /*thread*/) {
    rows[k] = compare_row(Estimate(*comparison.fit(0), pairing.pairs[k][0]),
                          Estimate(*comparison.fit(1), pairing.pairs[k][1]), probabilities,
                          comparison.options().thresholds);
  });
  return rows;
}

std::vector<Summary> side_of(std::span<const ComparedRow> rows, int side) {
  std::vector<Summary> summaries;
  summaries.reserve(rows.size());
  for (const ComparedRow& row : rows) summaries.push_back(row.sides[side]);
  return summaries;
}

}  // namespace tenon
