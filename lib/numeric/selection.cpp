// Quickselect for several places at once. Partitions have no branch on the values, which a
// processor could not foresee.
#include "numeric/selection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/selection.cpp"
#include <hwy/foreach_target.h>

#include "numeric/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Moves the values below the pivot to the front, and counts them. `rest` has room for all.
size_t partition_below(double pivot, std::span<double> values, double* rest) {
  size_t i = 0, below = 0;
#if HWY_TARGET == HWY_AVX3  // Highway 1.0's Compress() copies a table at each call, which is slower
  const auto take = [&](Vec x) HWY_ATTR {
    const Mask is_below = x < pivot;
    _mm512_storeu_pd(rest + (i - below), _mm512_maskz_compress_pd(hn::Not(is_below).raw, x.raw));
    _mm512_storeu_pd(&values[below], _mm512_maskz_compress_pd(is_below.raw, x.raw));
    below += hn::CountTrue(Tag(), is_below);
    i += kWidth;
  };
  const auto ahead = [&](size_t k) HWY_ATTR { return hn::LoadU(Tag(), &values[i + k * kWidth]); };
  // Loads wait for the addresses of earlier stores, so several go first.
  while (i + size_t{4} * kWidth <= values.size()) {
    const Vec a = ahead(0), b = ahead(1), c = ahead(2), d = ahead(3);
    take(a);
    take(b);
    take(c);
    take(d);
  }
  while (i + kWidth <= values.size()) take(ahead(0));
#endif
  for (; i < values.size(); ++i) {
    const double x = rest[i - below] = values[i];
    values[below] = x;
    below += x < pivot;
  }
  std::copy_n(rest, values.size() - below, values.data() + below);
  return below;
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

HWY_EXPORT(partition_below);

constexpr size_t kShortRun = 8;

// The places ascend, and lie in [first, last). A run of bad pivots ends in a sort.
void settle(double* values, size_t first, size_t last, std::span<const size_t> places,
            double* scratch, int tries) {
  while (!places.empty() && last - first > kShortRun && tries-- > 0) {
    const std::span run(values + first, values + last);
    const double a = run.front(), b = run[run.size() / 2], c = run.back();
    const double pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    size_t count = HWY_DYNAMIC_DISPATCH(partition_below)(pivot, run, scratch);
    const bool is_least = count == 0;
    if (is_least)
      count = std::partition(run.begin(), run.end(), [&](double x) { return x == pivot; }) -
              run.begin();
    const size_t before = std::ranges::lower_bound(places, first + count) - places.begin();
    if (!is_least) settle(values, first, first + count, places.first(before), scratch, tries);
    first += count;
    places = places.subspan(before);
  }
  if (!places.empty()) std::sort(values + first, values + last);
}

void split_at(double* values, size_t first, size_t last, std::span<const double> thresholds,
              size_t* counts, double* scratch) {
  if (thresholds.empty()) return;
  const size_t middle = thresholds.size() / 2;
  const double pivot = std::nextafter(thresholds[middle], HUGE_VAL);
  const std::span run(values + first, values + last);
  const size_t count = thresholds[middle] == HUGE_VAL
                           ? last
                           : first + HWY_DYNAMIC_DISPATCH(partition_below)(pivot, run, scratch);
  counts[middle] = count;
  split_at(values, first, count, thresholds.first(middle), counts, scratch);
  split_at(values, count, last, thresholds.subspan(middle + 1), counts + middle + 1, scratch);
}

}  // namespace

std::vector<size_t> settle_and_count(std::span<double> values, std::vector<size_t> places,
                                     std::span<const double> thresholds) {
  std::ranges::sort(places);
  const auto scratch = std::make_unique_for_overwrite<double[]>(values.size());
  std::vector<size_t> counts(thresholds.size());
  split_at(values.data(), 0, values.size(), thresholds, counts.data(), scratch.get());
  const int tries = 3 * static_cast<int>(std::bit_width(values.size()));
  for (auto place = places.begin(); place != places.end();) {
    const auto next = std::ranges::upper_bound(counts, *place);
    const size_t last = next == counts.end() ? values.size() : *next;
    const auto end = std::lower_bound(place, places.end(), last);
    settle(values.data(), next == counts.begin() ? 0 : next[-1], last, {place, end}, scratch.get(),
           tries);
    place = end;
  }
  return counts;
}

void settle_places(std::span<double> values, std::vector<size_t> places) {
  settle_and_count(values, std::move(places), {});
}

}  // namespace tenon
#endif
