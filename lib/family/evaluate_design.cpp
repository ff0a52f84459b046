// A design's values, in one pass over a vector of rows at a time.
#include "family/evaluate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/evaluate_design.cpp"
#include <hwy/foreach_target.h>

#include "numeric/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// As many rows as the tag has lanes.
template <class D>
HWY_INLINE void evaluate_rows(D d, const Design& design, const int32_t* subject,
                              const Unknowns& unknowns, size_t row, double* sums) {
  const hn::Rebind<int32_t, D> narrow;
  const hn::RebindToSigned<D> wide;
  auto sum = design.offset.empty() ? hn::Zero(d) : hn::LoadU(d, &design.offset[row]);
  const auto add = [&](const std::vector<double>& values, hn::Vec<D> factor)
                       HWY_ATTR { sum = hn::MulAdd(hn::LoadU(d, &values[row]), factor, sum); };
  const auto look_up = [&](const Design::Lookup& lookup, std::span<const double> table) HWY_ATTR {
    const auto index = hn::PromoteTo(wide, hn::LoadU(narrow, &lookup.index[row]));
    add(lookup.values, hn::GatherIndex(d, table.data(), index));
  };
  for (const Design::Column& column : design.fixed)
    add(column.values, hn::Set(d, unknowns.coefficients[column.index]));
  for (const Design::Lookup& lookup : design.lookup) look_up(lookup, unknowns.coefficients);
  for (const Design::Lookup& lookup : design.cluster) look_up(lookup, unknowns.shared_effects);
  if (!unknowns.subject_effects.empty()) {
    const auto first = hn::PromoteTo(
        wide, hn::LoadU(narrow, subject + row) * hn::Set(narrow, unknowns.effects_per_subject));
    for (const Design::Column& column : design.subject)
      add(column.values, hn::GatherIndex(d, &unknowns.subject_effects[column.index], first));
  }
  hn::StoreU(sum, d, sums + row);
}

void evaluate_design(const Design& design, std::span<const int32_t> subject,
                     const Unknowns& unknowns, double* sums) {
  size_t row = 0;
  for (; row + kWidth <= subject.size(); row += kWidth)
    evaluate_rows(Tag(), design, subject.data(), unknowns, row, sums);
  for (; row < subject.size(); ++row)
    evaluate_rows(hn::CappedTag<double, 1>(), design, subject.data(), unknowns, row, sums);
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(evaluate_design);

std::vector<double> evaluate(const Design& design, std::span<const int32_t> subject,
                             const Unknowns& unknowns) {
  std::vector<double> sums(subject.size());
  HWY_DYNAMIC_DISPATCH(evaluate_design)(design, subject, unknowns, sums.data());
  return sums;
}

}  // namespace tenon
#endif
