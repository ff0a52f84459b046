#include "model/event/exposure.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "family/design.hpp"
#include "model/event/design_arithmetic.hpp"
#include "model/event/pieces.hpp"

namespace tenon {
namespace {

using Course = ProportionalHazards::Course;
using Term = EventPredictor::Term;

// One row per piece, weighted by its width.
Exposure start_exposure(const EventPredictor& predictor, std::span<const Piece> pieces) {
  Exposure exposure;
  for (const Piece& piece : pieces) {
    exposure.sheet.owner.push_back(predictor.subject(piece.row));
    exposure.sheet.weight.push_back(piece.width());
    exposure.stretch.push_back(piece.stretch);
  }
  return exposure;
}

Instants middles(std::span<const Piece> pieces) {
  Instants at;
  for (const Piece& piece : pieces) at.add(piece.row, piece.middle());
  return at;
}

// Finds straight lines from two points inside each piece, since at its ends they may jump.
class Lines {
 public:
  struct Line {
    Design middle;
    Design rise;  // from the middle to the end
  };

  explicit Lines(std::span<const Piece> pieces) {
    for (const Piece& piece : pieces) {
      first_.push_back(static_cast<int32_t>(at_.row.size()));
      second_.push_back(first_.back() + 1);
      at_.add(piece.row, piece.middle());
      at_.add(piece.row, piece.middle() + piece.width() / 4);
    }
  }

  const Instants& at() const { return at_; }

  Line through(const Design& points) const {
    Line line{take_rows(points, first_), {}};
    line.rise = scaled_difference(take_rows(points, second_), line.middle, 2);
    return line;
  }

 private:
  Instants at_;
  std::vector<int32_t> first_;
  std::vector<int32_t> second_;
};

// Drops the pieces that rounding has left between two breaks that are meant to be one. They have no
// two points inside them, and a share of their stretch that a double cannot hold.
void drop_slivers(std::vector<Piece>& pieces, std::span<const Stretch> stretches) {
  std::erase_if(pieces, [&](const Piece& piece) {
    const Stretch& whole = stretches[piece.stretch];
    return piece.width() < 1e-15 * piece.to && piece.width() < whole.to - whole.from;
  });
}

Exposure straight_exposure(const EventPredictor& predictor, std::span<const Piece> pieces) {
  Exposure exposure = start_exposure(predictor, pieces);
  Sheet& sheet = exposure.sheet;
  const Instants middle = middles(pieces);
  const Lines lines(pieces);

  const bool level =
      predictor.design_degree() == 0 && predictor.family().proportional->course == Course::constant;
  Lines::Line base = level ? Lines::Line{log_hazard_design(predictor, middle), {}}
                           : lines.through(log_hazard_design(predictor, lines.at()));
  const Expression base_middle = add_design(sheet, std::move(base.middle));
  std::optional<Expression> base_rise;
  if (!is_zero(base.rise)) base_rise = add_design(sheet, std::move(base.rise));

  std::vector<Pull> steady;
  std::vector<RisingPull> rising;
  for (const Term& term : predictor.terms()) {
    if (term.degree == 0) {
      steady.push_back(predictor.add_pull(term, middle, sheet));
      continue;
    }
    Lines::Line line = lines.through(predictor.design(term, lines.at()));
    rising.push_back({coefficient(sheet, term.alpha), add_design(sheet, std::move(line.middle)),
                      add_design(sheet, std::move(line.rise))});
  }
  add_term(!base_rise && rising.empty()
               ? exp_linked(base_middle, steady)
               : segment_mean(linked(base_middle, steady), base_rise, rising));
  return exposure;
}

// The design plus the baseline's log cumulative hazard at the given times.
Design with_log_cumulative(const EventPredictor& predictor, const std::vector<int32_t>& strata,
                           const std::vector<double>& time, Design design) {
  predictor.family().proportional->add_log_cumulative(predictor.baseline(), {strata, time}, design);
  return design;
}

// exp(eta) (H0(to) - H0(from)), where eta is constant on each piece.
Exposure stepped_exposure(const EventPredictor& predictor, std::span<const Piece> pieces) {
  constexpr double kLogOfZero = -1e3;  // its exponential is zero in a double
  Exposure exposure = start_exposure(predictor, pieces);
  Sheet& sheet = exposure.sheet;
  sheet.weight.assign(pieces.size(), 1.0);
  const Instants middle = middles(pieces);
  const std::vector<int32_t> strata = predictor.strata(middle);
  std::vector<double> from, to, at_zero;
  for (const Piece& piece : pieces) {
    from.push_back(piece.from > 0 ? piece.from : piece.to);
    to.push_back(piece.to);
    at_zero.push_back(piece.from > 0 ? 0 : kLogOfZero);
  }
  const Expression top =
      add_design(sheet, with_log_cumulative(predictor, strata, to, predictor.design(middle)));
  const std::vector<Pull> pulls = predictor.add_pulls(middle, sheet);
  if (from == to) {
    add_term(exp_linked(top, pulls));
    return exposure;
  }
  Design gap = scaled_difference(with_log_cumulative(predictor, strata, from, {}),
                                 with_log_cumulative(predictor, strata, to, {}), 1);
  gap.offset = std::move(at_zero);
  add_term(exp_difference(linked(top, pulls), add_design(sheet, std::move(gap))));
  return exposure;
}

Exposure quadrature_exposure(const EventPredictor& predictor, std::span<const Piece> pieces) {
  HazardNodes nodes = place_nodes(predictor, pieces);
  Exposure exposure{predictor.start_sheet(nodes.at), std::move(nodes.stretch)};
  Sheet& sheet = exposure.sheet;
  sheet.weight = std::move(nodes.weight);
  const Expression base = add_design(sheet, log_hazard_design(predictor, nodes.at));
  add_term(exp_linked(base, predictor.add_pulls(nodes.at, sheet)));
  return exposure;
}

}  // namespace

int predictor_degree(const EventPredictor& predictor) {
  int degree = predictor.design_degree();
  for (const Term& term : predictor.terms()) {
    degree = std::max(degree, term.is_linear() ? term.degree : 2 * term.degree);
  }
  return degree;
}

ExposureRule exposure_rule(const EventPredictor& predictor) {
  const ProportionalHazards& hazards = *predictor.family().proportional;
  const int degree = predictor_degree(predictor);
  if (degree <= 1 && (hazards.course == Course::constant || hazards.course == Course::linear)) {
    return ExposureRule::straight;
  }
  return degree == 0 && hazards.add_log_cumulative ? ExposureRule::stepped
                                                   : ExposureRule::quadrature;
}

Design log_hazard_design(const EventPredictor& predictor, const Instants& at) {
  Design design = predictor.design(at);
  predictor.family().proportional->add_log_hazard(predictor.baseline(),
                                                  {predictor.strata(at), at.time}, design);
  return design;
}

Exposure proportional_exposure(const EventPredictor& predictor,
                               std::span<const Stretch> stretches) {
  std::vector<Piece> pieces = split_stretches(predictor, stretches);
  drop_slivers(pieces, stretches);
  if (pieces.empty()) return {};
  const ExposureRule rule = exposure_rule(predictor);
  if (rule == ExposureRule::straight) return straight_exposure(predictor, pieces);
  if (rule == ExposureRule::stepped) return stepped_exposure(predictor, pieces);
  return quadrature_exposure(predictor, pieces);
}

}  // namespace tenon
