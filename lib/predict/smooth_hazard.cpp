#include "predict/smooth_hazard.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "predict/thinning.hpp"

namespace tenon {
namespace {

using HazardCourse = ProportionalHazards::Course;

constexpr int kMostHazardDegree = 6;
using Shares = std::array<double, kMostHazardDegree + 2>;

int hazard_degree(const EventPredictor& predictor) {
  const HazardCourse course = predictor.family().proportional->course;
  const int baseline = course == HazardCourse::curved ? 3 : course == HazardCourse::linear ? 1 : 0;
  return std::max(baseline, predictor_degree(predictor));
}

bool has_log_time(const EventPredictor& predictor) {
  return predictor.family().proportional->course == HazardCourse::logarithmic;
}

// Chebyshev's points, which lie inside a piece: at its ends the hazard may jump.
Instants points_in(std::span<const Piece> pieces, int count) {
  Instants at;
  at.row.resize(pieces.size() * count);
  at.time.resize(at.row.size());
  for (int k = 0; k < count; ++k) {
    const double share = (1 + std::cos(std::numbers::pi * (k + 0.5) / count)) / 2;
    for (size_t p = 0; p < pieces.size(); ++p) {
      at.row[p * count + k] = pieces[p].row;
      at.time[p * count + k] = pieces[p].from + share * pieces[p].width();
    }
  }
  return at;
}

Shares polynomial_shares(std::span<const double> points, double time) {
  Shares shares{};
  polynomial_weights(points, time, shares);
  return shares;
}

// Exact for a polynomial of one degree less plus a multiple of log time. The last point tells that
// multiple, by how far the polynomial through the others misses it.
Shares shares_with_log_time(std::span<const double> points, std::span<const double> logarithms,
                            double time) {
  const size_t last = points.size() - 1;
  const auto log_missed = [&](const Shares& shares, double logarithm) {
    for (size_t j = 0; j < last; ++j) logarithm -= shares[j] * logarithms[j];
    return logarithm;
  };
  Shares shares = polynomial_shares(points.first(last), time);
  const Shares of_last = polynomial_shares(points.first(last), points[last]);
  const double unit = log_missed(of_last, logarithms[last]);
  if (std::abs(unit) < 1e-10) return shares;  // the polynomial is as good
  shares[last] = log_missed(shares, std::log(time)) / unit;
  for (size_t j = 0; j < last; ++j) shares[j] -= shares[last] * of_last[j];
  return shares;
}

// Appends scale * (the row - the reference row, unless they are one).
void add_summand(int factor, const LinearRows& rows, int row, int reference, ProductSums& sums) {
  constexpr double kScale = std::numbers::log2e;
  std::vector<WeightedInput>& terms = sums.terms;
  const auto first = std::ssize(terms);
  double offset = 0;
  const auto add = [&](int from, double scale) {
    offset += scale * rows.offset(from);
    for (const WeightedInput& term : rows.terms(from)) {
      const auto same =
          std::ranges::find(terms.begin() + first, terms.end(), term.input, &WeightedInput::input);
      (same == terms.end() ? terms.emplace_back(WeightedInput{term.input, 0}) : *same).weight +=
          scale * term.weight;
    }
  };
  add(row, 1);
  if (reference != row) add(reference, -1);
  terms.erase(std::remove_if(terms.begin() + first, terms.end(),
                             [](const WeightedInput& term) { return term.weight == 0; }),
              terms.end());
  for (WeightedInput& term : std::span(terms).subspan(first)) term.weight *= kScale;
  sums.all.push_back({factor, kScale * offset, static_cast<size_t>(first), terms.size()});
}

}  // namespace

bool SmoothHazard::applies(const EventPredictor& predictor) {
  return predictor.family().proportional && hazard_degree(predictor) <= kMostHazardDegree &&
         std::ranges::all_of(predictor.terms(), &EventPredictor::Term::is_linear);
}

SmoothHazard::SmoothHazard(const EventPredictor& predictor, std::span<const Stretch> stretches,
                           std::span<const double> edges, SubjectInputs& inputs)
    : draws_(inputs.sample().count()),
      stride_(float_stride(draws_)),
      rule_(exposure_rule(predictor)),
      total_(PerDraw::unset(static_cast<int>(stride_ / 2))) {
  std::vector<Piece> pieces = split_stretches(predictor, stretches);
  // Rounding leaves slivers, whose points could not be told apart.
  std::erase_if(pieces, [](const Piece& piece) { return piece.width() < 1e-13 * piece.to; });
  if (pieces.empty()) return;
  if (rule_ == ExposureRule::quadrature)
    points_per_piece_ = hazard_degree(predictor) + (has_log_time(predictor) ? 2 : 1);
  const Instants at = points_in(pieces, points_per_piece_);
  add_points(predictor, at, inputs);

  std::vector<Piece> cuts;  // by the edges; each has its step for a stretch
  std::vector<int> owners;
  cuts.reserve(edges.size() + pieces.size());
  owners.reserve(cuts.capacity());
  int32_t step = 0;
  for (int p = 0; p < std::ssize(pieces); ++p) {
    for (double from = pieces[p].from; from < pieces[p].to; from = cuts.back().to) {
      while (edges[step + 1] <= from) ++step;
      cuts.push_back({step, pieces[p].row, from, std::min(pieces[p].to, edges[step + 1])});
      owners.push_back(p * points_per_piece_);
    }
  }
  if (rule_ == ExposureRule::quadrature) {
    add_nodes(predictor, cuts, owners, at);
  } else {
    add_lines(cuts, owners, at);
  }
  const auto size = static_cast<int>(points_.rows * stride_ / 2);
  values_ = draws_ % kFloatLanes == 0 ? PerDraw::unset(size) : PerDraw(size);
}

void SmoothHazard::add_points(const EventPredictor& predictor, const Instants& at,
                              SubjectInputs& inputs) {
  const int count = points_.rows = static_cast<int>(at.row.size());
  Design base = log_hazard_design(predictor, at);
  if (rule_ == ExposureRule::stepped) {  // the hazard per unit of log time, a straight line in that
    base.offset.resize(count);
    for (int k = 0; k < count; ++k) base.offset[k] += std::log(at.time[k]);
  }
  std::vector<std::pair<int, LinearRows>> summands;
  summands.emplace_back(-1, LinearRows(base, count, inputs));
  for (const EventPredictor::Term& term : predictor.terms()) {
    const int alpha = inputs.coefficient(term.alpha);
    summands.emplace_back(alpha, LinearRows(predictor.design(term, at), count, inputs));
  }
  points_.summands = static_cast<int>(summands.size());
  points_.terms.reserve(count * size_t{kLanes});
  points_.all.reserve(count * summands.size());
  for (int k = 0; k < count; ++k) {
    for (const auto& [factor, rows] : summands)
      add_summand(factor, rows, k, k - k % points_per_piece_, points_);
  }
}

void SmoothHazard::add_lines(std::span<const Piece> cuts, std::span<const int> owners,
                             const Instants& at) {
  constexpr double kLongAgo = -1e4;  // stands for the logarithm of 0
  const auto axis = [&](double time) {
    return rule_ == ExposureRule::straight ? time : time > 0 ? std::log(time) : kLongAgo;
  };
  parts_.reserve(cuts.size());
  shares_.reserve(2 * cuts.size());
  last_term_ = PerDraw::unset(total_.size());
  ratio_ = PerDraw::unset(total_.size());
  double last_width = 0;
  for (size_t k = 0; k < cuts.size(); ++k) {
    const double origin = axis(at.time[owners[k]]), unit = axis(at.time[owners[k] + 1]) - origin;
    const double end = axis(cuts[k].to), width = end - axis(cuts[k].from);
    const bool repeats =
        k > 0 && owners[k] == owners[k - 1] && std::abs(width - last_width) < 1e-9 * width;
    last_width = width;
    parts_.push_back({cuts[k].stretch, owners[k], std::log2(static_cast<float>(width)),
                      repeats ? parts_.back().repeats + 1 : 0});
    shares_.push_back(static_cast<float>((end - origin) / unit));
    shares_.push_back(static_cast<float>(width / unit));
  }
}

void SmoothHazard::add_nodes(const EventPredictor& predictor, std::span<const Piece> cuts,
                             std::span<const int> owners, const Instants& at) {
  std::vector<Piece> numbered(cuts.begin(), cuts.end());
  for (int32_t k = 0; k < std::ssize(numbered); ++k) numbered[k].stretch = k;
  const HazardNodes nodes = place_nodes(predictor, numbered);
  std::vector<double> logarithms = at.time;
  for (double& time : logarithms) time = std::log(time);
  for (size_t k = 0; k < nodes.weight.size(); ++k) {
    const int point = owners[nodes.stretch[k]];
    parts_.push_back({cuts[nodes.stretch[k]].stretch, point,
                      static_cast<float>(std::log2(std::max(nodes.weight[k], 0.0)))});
    const auto own = [&](const std::vector<double>& all) {
      return std::span(all).subspan(point, points_per_piece_);
    };
    const Shares shares =
        has_log_time(predictor)
            ? shares_with_log_time(own(at.time), own(logarithms), nodes.at.time[k])
            : polynomial_shares(own(at.time), nodes.at.time[k]);
    for (int j = 1; j < points_per_piece_; ++j) shares_.push_back(static_cast<float>(shares[j]));
  }
}

void SmoothHazard::start(const InputTable& table) {
  evaluate_as_floats(points_, table.data(), draws_, floats_in(values_), stride_);
  fill(0, total_);
  next_part_ = 0;
}

void SmoothHazard::advance(int edge) {
  for (; next_part_ < parts_.size() && parts_[next_part_].step < edge; ++next_part_) {
    const Part& part = parts_[next_part_];
    const FloatRows rows{floats_in(values_) + part.point * stride_, stride_};
    const size_t count = shares_.size() / parts_.size();
    const std::span shares = std::span(shares_).subspan(next_part_ * count, count);
    if (rule_ == ExposureRule::quadrature) {
      add_node(rows, part.log_weight, shares, floats_in(total_));
      continue;
    }
    if (part.repeats == 1) has_ratio_ = find_ratio(rows, shares[1], floats_in(ratio_));
    if (has_ratio_ && part.repeats % kLongestSeries != 0) {
      add_next_term(floats_in(ratio_), floats_in(last_term_), {floats_in(total_), stride_});
    } else {
      add_line(rows, part.log_weight, shares[0], shares[1], floats_in(last_term_),
               floats_in(total_));
    }
  }
}

FloatHazard SmoothHazard::total() const {
  return {reinterpret_cast<const float*>(total_.packs()), draws_};
}

void SmoothHazard::take_total(PerDraw& step) { take_floats(floats_in(total_), step); }

}  // namespace tenon
