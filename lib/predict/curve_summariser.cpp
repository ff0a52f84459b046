#include "predict/curve_summariser.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "numeric/selection.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/curve_summariser.cpp"
#include <hwy/foreach_target.h>

#include "predict/per_draw-inl.hpp"

#ifndef TENON_PREDICT_CANDIDATES
#define TENON_PREDICT_CANDIDATES
namespace tenon {

// The draws within a window.
struct Candidates {
  static constexpr int kMost = 64;

  int below;
  int count;
  std::array<int, kMost> sorted;  // if they are not too many, and the window has a width
};

}  // namespace tenon
#endif

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

using Counts = hn::RebindToSigned<Tag>;
using Count = hn::Vec<Counts>;

HWY_INLINE Count count_if(Mask mask, Count count) {
  return hn::IfThenElse(hn::RebindMask(Counts(), mask), count + hn::Set(Counts(), 1), count);
}

// Each pack's marks fill a byte. Returns the number below.
HWY_INLINE int mark_window(const Pack* values, int packs, double low, double high, uint8_t* marks) {
  const auto mark = [=](int pack, Count below) HWY_ATTR {
    unsigned byte = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; lane += kWidth) {
      const Vec x = load_draws(values + pack, lane);
      const Mask reached = x >= splat(low);
      below = count_if(reached, below);
      uint8_t bits[8];
      hn::StoreMaskBits(Tag(), hn::And(reached, x <= splat(high)), bits);
      byte |= unsigned{bits[0]} << lane;
    }
    marks[pack] = static_cast<uint8_t>(byte);
    return below;
  };
  Count a = hn::Zero(Counts()), b = a, c = a, d = a;
  int pack = 0;
  for (; pack + 4 <= packs; pack += 4) {
    a = mark(pack, a);
    b = mark(pack + 1, b);
    c = mark(pack + 2, c);
    d = mark(pack + 3, d);
  }
  for (; pack < packs; ++pack) a = mark(pack, a);
  return packs * kLanes - static_cast<int>(hn::GetLane(hn::SumOfLanes(Counts(), a + b + c + d)));
}

// Writes a few places past the last. Most words have few marks, so those take no branch.
HWY_INLINE void list_marks(std::span<const uint64_t> marks, int* draws) {
  constexpr int kUsual = 3;
  static_assert(std::endian::native == std::endian::little);
  int first = 0;
  for (uint64_t word : marks) {
    const int count = static_cast<int>(hwy::PopCount(word));
#pragma GCC unroll 4
    for (int k = 0; k < kUsual; ++k, word &= word - 1) draws[k] = first + std::countr_zero(word);
    for (int k = kUsual; word != 0; ++k, word &= word - 1)
      draws[k] = first + std::countr_zero(word);
    draws += count;
    first += 64;
  }
}

// By counting the smaller ones, which takes no branch. Draws that tie stand in for each other.
HWY_INLINE void sort_draws(const double* values, const int* draws, Candidates& found) {
  constexpr int kStep = 2 * kWidth, kRoom = Candidates::kMost;
  static_assert(kRoom % kStep == 0);
  const int count = found.count;
  alignas(Pack) double own[kRoom + kStep];
  alignas(Pack) int64_t ranks[kRoom];
  for (int k = 0; k < count; ++k) own[k] = values[draws[k]];
  std::fill_n(own + count, kStep, 0);
  for (int i = 0; i < count; i += kStep) {
    const Vec x = hn::Load(Tag(), own + i), y = hn::Load(Tag(), own + i + kWidth);
    Count under_x = hn::Zero(Counts()), under_y = under_x;
    for (int k = 0; k < count; ++k) {
      under_x = count_if(x > own[k], under_x);
      under_y = count_if(y > own[k], under_y);
    }
    hn::Store(under_x, Counts(), ranks + i);
    hn::Store(under_y, Counts(), ranks + i + kWidth);
  }
  std::fill_n(found.sorted.begin(), count, -1);
  for (int k = 0; k < count; ++k) found.sorted[ranks[k]] = draws[k];
  for (int k = 1; k < count; ++k) {
    if (found.sorted[k] < 0) found.sorted[k] = found.sorted[k - 1];
  }
}

void find_candidates(const PerDraw& values, double low, double high, std::span<uint64_t> marks,
                     Candidates& found) {
  found.below = mark_window(values.packs(), values.size() / kLanes, low, high,
                            reinterpret_cast<uint8_t*>(marks.data()));
  size_t count = 0;
  for (const uint64_t word : marks) count += hwy::PopCount(word);
  found.count = static_cast<int>(count);
  if (found.count > Candidates::kMost || low == high) return;
  int draws[Candidates::kMost + 4];
  list_marks(marks, draws);
  sort_draws(values.begin(), draws, found);
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(find_candidates);

CurveSummariser::CurveSummariser(std::span<const double> probabilities, int draws)
    : probabilities_(probabilities), marks_((draws + 63) / 64) {
  for (const double probability : probabilities) {
    const double place = probability * (draws - 1);
    const int rank = std::min(static_cast<int>(place), draws - 2);
    windows_.push_back({rank, place - rank});
  }
}

double CurveSummariser::search(const PerDraw& values, double low, double high, Window& window) {
  constexpr int kTries = 4;
  Candidates found;
  for (int tries = 0; tries < kTries; ++tries) {
    HWY_DYNAMIC_DISPATCH(find_candidates)(values, low, high, marks_, found);
    const int place = window.rank - found.below;
    const int outside = std::max({0, -place, place + 2 - found.count});
    if (low == high) return outside == 0 ? low : kUndefined;
    if (outside == 0 && found.count <= Candidates::kMost) {
      for (int k = 0; k < kTracers; ++k) {
        window.tracers[k] =
            found.sorted[std::clamp(place + 1 - kTracers / 2 + k, 0, found.count - 1)];
      }
      return std::lerp(values[found.sorted[place]], values[found.sorted[place + 1]],
                       window.fraction);
    }
    const double spacing = (high - low) / std::max(found.count, 1);
    const double reach = (kTracers + std::sqrt(found.count) / 2 + outside / 2.0) * spacing;
    const double centre = low + (place + 1) * spacing;
    low = centre - reach;
    high = centre + reach;
  }
  return kUndefined;
}

double CurveSummariser::step_from(double tie, const PerDraw& values, Window& window) {
  constexpr int kSteps = 8;
  Candidates found;
  const auto place_among = [&](double value) {
    HWY_DYNAMIC_DISPATCH(find_candidates)(values, value, value, marks_, found);
    return window.rank - found.below;
  };
  for (int steps = 0; steps < kSteps; ++steps) {
    const int place = place_among(tie);
    if (place < 0 || place >= found.count) {
      tie += place < 0 ? -1 : 1;
      continue;
    }
    window.tie = tie;
    if (place + 1 < found.count) return tie;
    const bool is_next = place_among(tie + 1) == -1 && found.count > 0;
    return is_next ? std::lerp(tie, tie + 1, window.fraction) : kUndefined;
  }
  return kUndefined;
}

double CurveSummariser::follow(const PerDraw& values, Window& window) {
  if (window.tie) return step_from(*window.tie, values, window);
  if (!window.traced) return kUndefined;
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const int draw : window.tracers) {
    low = std::min(low, values[draw]);
    high = std::max(high, values[draw]);
  }
  return search(values, low, high, window);
}

void CurveSummariser::select_missing(const PerDraw& values, std::span<double> quantiles) {
  const auto place = [&](const Window& window, int by) {
    return std::clamp(window.rank + by, 0, values.size() - 1);
  };
  std::vector<size_t> wanted;
  for (size_t k = 0; k < windows_.size(); ++k) {
    if (!std::isnan(quantiles[k])) continue;
    for (const int by : {1 - kTracers / 2, 0, 1, kTracers / 2})
      wanted.push_back(place(windows_[k], by));
  }
  if (wanted.empty()) return;
  PerDraw order = values;
  settle_places({order.begin(), order.end()}, std::move(wanted));
  for (size_t k = 0; k < windows_.size(); ++k) {
    if (!std::isnan(quantiles[k])) continue;
    Window& window = windows_[k];
    quantiles[k] = std::lerp(order[window.rank], order[window.rank + 1], window.fraction);
    window.traced = true;
    const double low = order[place(window, 1 - kTracers / 2)];
    const double high = order[place(window, kTracers / 2)];
    window.tie.reset();
    if (low == std::floor(low) && high == std::floor(high) && high - low <= 2) {
      window.tie = order[window.rank];
      continue;
    }
    if (low < high && !std::isnan(search(values, low, high, window))) continue;
    // Among many ties, one of them is followed.
    window.tracers.fill(
        static_cast<int>(std::ranges::find(values, order[window.rank]) - values.begin()));
  }
}

void CurveSummariser::summarise(const PerDraw& values, std::span<double> row) {
  const Spread spread = spread_of(values);
  const std::span<double> quantiles = row.subspan(2);
  if (!std::isfinite(spread.sd)) {
    const Summary summary = summarise_per_draw(values, probabilities_);
    row[0] = summary.mean;
    row[1] = summary.sd;
    std::ranges::copy(summary.quantiles, quantiles.begin());
    return;
  }
  row[0] = spread.mean;
  row[1] = spread.sd;
  if (spread.sd == 0 && spread.mean == values[0]) {
    std::ranges::fill(quantiles, values[0]);
    return;
  }
  for (size_t k = 0; k < windows_.size(); ++k) quantiles[k] = follow(values, windows_[k]);
  select_missing(values, quantiles);
}

}  // namespace tenon
#endif
