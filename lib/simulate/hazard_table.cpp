#include "simulate/hazard_table.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "model/event/pieces.hpp"

namespace tenon {
namespace {

constexpr int kMostPairsPerPiece = 16;  // more would be slower than Newton's method
constexpr size_t kManyRows = 500'000;   // of a sheet that is not made finer

// The share of a pair's cumulative hazard that is reached at a share of its width.
class PairShape {
 public:
  PairShape(double first, double second, bool is_power)
      : ratio_(second / first), is_power_(is_power) {
    constexpr double kSteepest = 1e100, kLevel = 1e-6;
    ratio_ = std::isnan(ratio_) ? 1 : std::clamp(ratio_, 1 / kSteepest, kSteepest);
    if (std::abs(ratio_ - 1) < kLevel) ratio_ = 1 + kLevel;
  }

  double share_at(double x) const {
    return is_power_ ? std::pow(x, power()) : (std::pow(ratio_, 2 * x) - 1) / rise();
  }
  double width_at(double share) const {
    if (is_power_) return std::pow(share, 1 / power());
    return std::log(1 + share * rise()) / (2 * std::log(ratio_));
  }

 private:
  double power() const { return std::log1p(ratio_) / std::numbers::ln2; }
  double rise() const { return ratio_ * ratio_ - 1; }

  double ratio_;
  bool is_power_;
};

std::vector<Piece> smooth_pieces(const Hazard& hazard, std::span<const Stretch> rows) {
  if (hazard.predictor().family().proportional) return split_stretches(hazard.predictor(), rows);
  std::vector<Piece> pieces;
  for (const auto [row, from, to] : rows) {
    if (from < to) pieces.push_back({row, row, from, to});
  }
  return pieces;
}

}  // namespace

// Pairs crowd toward a singular time 0.
HazardTable::HazardTable(const Hazard& hazard, std::span<const Stretch> rows, int pairs_per_piece)
    : singular_(!hazard.predictor().family().has_density_at_zero()),
      running_(hazard.predictor().family().accelerated != nullptr),
      first_pair_(rows.size() + 1) {
  std::vector<Stretch> cells;
  for (const Piece& piece : smooth_pieces(hazard, rows)) {
    double from = piece.from;
    for (int k = 1; k <= pairs_per_piece; ++k) {
      const double x = double(k) / pairs_per_piece;
      const double to = std::lerp(piece.from, piece.to, singular_ && piece.from == 0 ? x * x : x);
      pairs_.push_back({from, to});
      const double middle = std::midpoint(from, to);
      cells.push_back({piece.row, running_ ? piece.from : from, middle});
      cells.push_back({piece.row, running_ ? piece.from : middle, to});
      from = to;
    }
    first_pair_[piece.row + 1] += pairs_per_piece;
  }
  std::partial_sum(first_pair_.begin(), first_pair_.end(), first_pair_.begin());
  exposure_ = hazard.exposure(cells);
}

std::optional<HazardTable> HazardTable::accurate_at(const Hazard& hazard,
                                                    std::span<const Stretch> rows,
                                                    const Unknowns& unknowns) {
  const double tolerance = 0.005 / std::sqrt(rows.size());
  for (int pairs = 1; pairs <= kMostPairsPerPiece; pairs *= 2) {
    HazardTable table(hazard, rows, pairs);
    if (table.mean_error(hazard, rows, unknowns) < tolerance) return table;
    if (size_t(table.exposure_.sheet.rows()) > std::max(kManyRows, 16 * rows.size())) break;
  }
  return std::nullopt;
}

// Each row is tried at one level that it reaches.
double HazardTable::mean_error(const Hazard& hazard, std::span<const Stretch> rows,
                               const Unknowns& unknowns) const {
  const std::vector<double> values = cells(unknowns);
  std::vector<double> risks, tried;
  std::vector<Stretch> reached;
  for (const Stretch& row : rows) {
    const auto cell = [&](int32_t r) { return values.data() + 2 * first_pair_[r]; };
    risks.push_back(-std::expm1(-std::reduce(cell(row.row), cell(row.row + 1))));
    tried.push_back(risks.back() * std::fmod((row.row + 1) * std::numbers::phi, 1.0));
    const double time = time_of(values, row, -std::log1p(-tried.back()));
    reached.push_back({row.row, row.from, std::min(time, row.to)});
  }
  const std::vector<double> exact = evaluate_terms(hazard.cumulative(reached), unknowns);
  double sum = 0;
  for (size_t k = 0; k < rows.size(); ++k) sum += std::abs(tried[k] + std::expm1(-exact[k]));
  return sum / static_cast<double>(rows.size());
}

std::vector<double> HazardTable::cells(const Unknowns& unknowns) const {
  const std::vector<double> terms = evaluate_terms(exposure_.sheet, unknowns);
  std::vector<double> sums(2 * pairs_.size());
  for (size_t row = 0; row < terms.size(); ++row) sums[exposure_.stretch[row]] += terms[row];
  for (size_t row = 0; running_ && row + 1 < first_pair_.size(); ++row) {
    for (size_t end = 2 * first_pair_[row + 1]; end > 2 * first_pair_[row] + 1; --end)
      sums[end - 1] -= sums[end - 2];
  }
  return sums;
}

double HazardTable::time_of(std::span<const double> cells, const Stretch& stretch,
                            double level) const {
  for (size_t p = first_pair_[stretch.row]; p < first_pair_[stretch.row + 1]; ++p) {
    const auto [from, to] = pairs_[p];
    if (to <= stretch.from) continue;
    const double total = cells[2 * p] + cells[2 * p + 1];
    const auto shape = [&, at_zero = from == 0] {
      return PairShape(cells[2 * p], cells[2 * p + 1], singular_ && at_zero);
    };
    if (from < stretch.from) level += total * shape().share_at((stretch.from - from) / (to - from));
    if (total < level) {
      level -= total;
      continue;
    }
    // An overflow is past the level.
    const double share = level / total > 0 ? level / total : 0;
    const double time = from + (to - from) * std::min(1.0, shape().width_at(share));
    return time > stretch.from ? time : std::nextafter(stretch.from, to);
  }
  return HUGE_VAL;
}

std::vector<double> HazardTable::invert(std::span<const double> cells,
                                        std::span<const Stretch> stretches,
                                        std::span<const double> levels) const {
  std::vector<double> times(stretches.size());
  for (size_t s = 0; s < times.size(); ++s) times[s] = time_of(cells, stretches[s], levels[s]);
  return times;
}

}  // namespace tenon
