#include "report/figures/kaplan_meier.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/sort.hpp"
#include "posterior/sample_statistics.hpp"
#include "report/result_table.hpp"

namespace tenon {
namespace {

constexpr double kNormalQuantile = 1.959963984540054;

// Takes in the spells' exits in order of time.
class ProductLimit {
 public:
  ProductLimit(std::span<const AtRisk> spells, int causes)
      : spells_(spells),
        entries_(sort_with_indices(cells<double>(spells, &AtRisk::entry))),
        exits_(sort_with_indices(cells<double>(spells, &AtRisk::exit))),
        incidence_(causes) {}

  void advance_to(double time) {
    while (left_ < exits_.size() && exits_[left_].value <= time) take_next_time();
  }

  void record(double time, ObservedCurves& curves) const {
    const double known = !exits_.empty() && time <= exits_.back().value ? 1 : kUndefined;
    const bool is_inside = survival_ > 0 && survival_ < 1;
    const double power =
        is_inside ? std::exp(-kNormalQuantile * std::sqrt(greenwood_) / std::log(survival_)) : 1;
    curves.survival.push_back(known * survival_);
    curves.low.push_back(known * std::pow(survival_, power));
    curves.high.push_back(known * std::pow(survival_, 1 / power));
    for (size_t k = 0; k < incidence_.size(); ++k) {
      curves.incidence[k].push_back(known * incidence_[k]);
    }
  }

 private:
  // Those who start at 0 are at risk of an event at 0.
  void take_next_time() {
    const double time = exits_[left_].value;
    while (entered_ < entries_.size() &&
           (entries_[entered_].value < time || entries_[entered_].value == 0)) {
      ++entered_;
    }
    const double at_risk = static_cast<double>(entered_) - static_cast<double>(left_);
    double events = 0;
    for (; left_ < exits_.size() && exits_[left_].value == time; ++left_) {
      const AtRisk& spell = spells_[exits_[left_].index];
      if (spell.cause < 0 || (spell.entry == time && time > 0)) continue;
      incidence_[spell.cause] += survival_ / at_risk;
      ++events;
    }
    if (events == 0) return;
    survival_ *= 1 - events / at_risk;
    greenwood_ += events / (at_risk * (at_risk - events));
  }

  std::span<const AtRisk> spells_;
  std::vector<IndexedValue> entries_;
  std::vector<IndexedValue> exits_;
  size_t entered_ = 0;
  size_t left_ = 0;
  double survival_ = 1;
  double greenwood_ = 0;
  std::vector<double> incidence_;
};

}  // namespace

ObservedCurves observed_curves(std::span<const AtRisk> spells, int causes,
                               std::span<const double> times) {
  ObservedCurves curves{{}, {}, {}, std::vector<std::vector<double>>(causes)};
  ProductLimit estimator(spells, causes);
  for (const double time : times) {
    estimator.advance_to(time);
    estimator.record(time, curves);
  }
  return curves;
}

}  // namespace tenon
