#include "model/event/pieces.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "model/event/time_rule.hpp"

namespace tenon {
namespace {

using Course = ProportionalHazards::Course;

// A cubic needs as many nodes as a much steeper line. These lines match cubics whose rises and
// falls add up to about 5 over a subject's follow-up, and to 6 between two knots.
constexpr double kCurvedChange = 20;
constexpr double kKnotChange = 30;

TimeCourse baseline_course(const EventPredictor& predictor) {
  const Course course = predictor.family().proportional->course;
  TimeCourse result{.degree = course == Course::curved ? 3 : 0,
                    .singular = course == Course::logarithmic,
                    .breaks = {predictor.baseline().cuts, {}}};
  if (course == Course::curved) result.breaks.common.push_back(predictor.baseline().last_time);
  return result;
}

// How fast the log hazard may change, and where it may be singular.
class Roughness {
 public:
  explicit Roughness(const EventPredictor& predictor) : last_time_(predictor.baseline().last_time) {
    include(baseline_course(predictor), 0);
    include(predictor.course(), 0);
    curved_ = predictor.design_degree() > 1;
    for (const EventPredictor::Term& term : predictor.terms()) {
      curved_ = curved_ || term.degree > 1;
      for (const Marker& marker : term.markers) include(marker.trajectory(), marker.lag());
    }
  }

  double steepness(double time, double follow_up) const {
    double result = (curved_ ? kCurvedChange : kStraightChange) / std::min(follow_up, last_time_);
    for (const std::vector<double>& knots : splines_) {
      const auto next = std::ranges::upper_bound(knots, time);
      if (next == knots.begin() || next == knots.end()) continue;
      result = std::max(result, kKnotChange / (next[0] - next[-1]));
    }
    return result;
  }

  // The latest time of a singularity, up to the given one.
  std::optional<double> singularity_before(double time) const {
    std::optional<double> latest;
    for (const double origin : singularities_) {
      if (origin <= time) latest = std::max(origin, latest.value_or(0));
    }
    return latest;
  }

 private:
  void include(const TimeCourse& course, double lag) {
    if (course.singular) singularities_.push_back(lag);
    if (course.degree < 2) return;
    std::vector<double> knots;
    for (const double knot : course.breaks.common) knots.push_back(knot + lag);
    make_edges(lag, last_time_ + lag, knots);
    splines_.push_back(std::move(knots));
  }

  double last_time_;
  bool curved_ = false;                       // whether the predictor is
  std::vector<std::vector<double>> splines_;  // the knots of each
  std::vector<double> singularities_;
};

// The first pieces, as far as they are one subject's.
std::span<const Piece> first_subject(const EventPredictor& predictor,
                                     std::span<const Piece> pieces) {
  const int32_t subject = predictor.subject(pieces.front().row);
  size_t count = 1;
  while (count < pieces.size() && predictor.subject(pieces[count].row) == subject) ++count;
  return pieces.first(count);
}

}  // namespace

std::vector<Piece> split_stretches(const EventPredictor& predictor,
                                   std::span<const Stretch> stretches) {
  const TimeCourse baseline = baseline_course(predictor);
  std::vector<Piece> pieces;
  std::vector<double> edges;
  for (size_t s = 0; s < stretches.size(); ++s) {
    const auto [row, from, to] = stretches[s];
    if (to <= from) continue;
    edges.clear();
    baseline.add_breaks(row, 0, from, to, edges);
    predictor.course().add_breaks(row, 0, from, to, edges);
    for (const EventPredictor::Term& term : predictor.terms()) {
      for (const Marker& marker : term.markers) {
        marker.add_breaks(predictor.subject(row), from, to, edges);
      }
    }
    make_edges(from, to, edges);
    for (size_t k = 1; k < edges.size(); ++k) {
      pieces.push_back({static_cast<int32_t>(s), row, edges[k - 1], edges[k]});
    }
  }
  return pieces;
}

HazardNodes place_nodes(const EventPredictor& predictor, std::span<const Piece> pieces) {
  const Roughness roughness(predictor);
  TimeRule rule;
  HazardNodes result;
  std::vector<TimeNode> nodes;
  while (!pieces.empty()) {
    const std::span<const Piece> own = first_subject(predictor, pieces);
    pieces = pieces.subspan(own.size());
    const double follow_up =
        std::ranges::max(own, {}, &Piece::to).to - std::ranges::min(own, {}, &Piece::from).from;
    for (const Piece& piece : own) {
      const double steepness = roughness.steepness(piece.middle(), follow_up);
      const std::optional<double> singularity = roughness.singularity_before(piece.from);
      const double origin = singularity.value_or(0);
      nodes.clear();
      if (singularity) {
        rule.graded(piece.from - origin, piece.to - origin, steepness, nodes);
      } else {
        rule.plain(piece.from, piece.to, steepness, nodes);
      }
      for (const TimeNode& node : nodes) {
        // Rounding must not put a node on the singularity.
        result.at.add(piece.row,
                      std::max(origin + node.time, std::nextafter(piece.from, piece.to)));
        result.weight.push_back(node.weight);
        result.stretch.push_back(piece.stretch);
      }
    }
  }
  return result;
}

}  // namespace tenon
