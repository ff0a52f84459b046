// Turns a function written once over dual numbers into a RowFunction for every Highway target:
//
//   struct Square : RowKernel<Square> {                  // in tenon::HWY_NAMESPACE
//     static HWY_INLINE auto evaluate(Variable<0> x, Vec y) { return (x - y) * (x - y); }
//   };
//   constexpr RowFunction kSquare = TENON_ROW_FUNCTION(Square);  // in tenon, under HWY_ONCE
//
// The arguments are Variable<0>, Variable<1>, ... and then a Vec for each constant.
#ifndef TENON_FAMILY_ROW_KERNEL_DISPATCH
#define TENON_FAMILY_ROW_KERNEL_DISPATCH

#include <hwy/highway.h>

#include <algorithm>
#include <utility>

#include "family/row_function.hpp"

namespace tenon {

// Slot 0 of Highway's order of targets means that none has been chosen yet.
template <void (*... kTargets)(const RowBatch&)>
void run_on_best_target(const RowBatch& batch) {
  static constexpr void (*kTable[])(const RowBatch&) = {nullptr, kTargets...};
  hwy::ChosenTarget& chosen = hwy::GetChosenTarget();
  if (!chosen.IsInitialized()) chosen.Update(hwy::SupportedTargets());
  kTable[chosen.GetIndex()](batch);
}

}  // namespace tenon

#define TENON_ROW_FUNCTION(Kernel)                                      \
  HWY_NAMESPACE::Kernel::describe(                                      \
      &::tenon::run_on_best_target<HWY_CHOOSE_TARGET_LIST(Kernel::run), \
                                   HWY_CHOOSE_FALLBACK(Kernel::run)>)

#endif

#if defined(TENON_FAMILY_ROW_KERNEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_FAMILY_ROW_KERNEL_INL
#undef TENON_FAMILY_ROW_KERNEL_INL
#else
#define TENON_FAMILY_ROW_KERNEL_INL
#endif

#include "numeric/dual-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

template <class Function>
struct Signature;

template <class Result, class... Inputs>
struct Signature<Result(Inputs...)> {
  static constexpr int kInputs = sizeof...(Inputs);
  static constexpr int kVariables = (int{kIsDual<Inputs>} + ...);
  static_assert(kInputs <= kMaxRowInputs);
  using EachInput = std::make_integer_sequence<int, kInputs>;

  template <class Input, int k>
  static HWY_INLINE Input load(const Pack* pack, int lane) {
    const Vec value = hn::Load(Tag(), pack->lane + lane);
    if constexpr (kIsDual<Input>) {
      Variable<k> variable = widen<1U << k>(value);
      variable.partial[k] = splat(1);
      return variable;
    } else {
      return value;
    }
  }

  // Rows [begin, end) in the lanes from `lane` on. `value_of` turns a result into what is stored.
  template <class Kernel, int... k, class ValueOf>
  static HWY_INLINE void run_rows(const RowBatch& batch, std::integer_sequence<int, k...>,
                                  std::ptrdiff_t begin, std::ptrdiff_t end, int lane,
                                  ValueOf& value_of) {
    // Copies, since a store to the output could otherwise be changing the batch.
    const Pack* input[] = {batch.input[k] + begin * batch.stride[k]...};
    const int stride[] = {batch.stride[k]...};
    const std::ptrdiff_t rows = batch.rows;
    for (Pack *output = batch.output + begin, *last = batch.output + end; output != last;
         ++output) {
      const Result result = Kernel::evaluate(load<Inputs, k>(input[k], lane)...);
      hn::Store(value_of(result), Tag(), output->lane + lane);
#pragma GCC unroll 16
      for (int v = 0; v < kVariables; ++v) {
        hn::Store(partial(result, v), Tag(), output[(v + 1) * rows].lane + lane);
      }
      ((input[k] += stride[k]), ...);
    }
  }

  struct Value {
    HWY_INLINE Vec operator()(const Result& result) const { return result.value; }
  };

  // Leaves out the logarithms, and multiplies their arguments.
  struct Rest {
    const Pack* summed;
    int stride;
    int lane;
    Vec product;

    HWY_INLINE Vec operator()(const Result& result) {
      product = select(hn::Load(Tag(), summed->lane + lane) == splat(0), product,
                       product * result.factor);
      summed += stride;
      return result.rest;
    }
  };

  template <class Kernel>
  static HWY_INLINE void run_summed(const RowBatch& batch, int lane) {
    constexpr int kFactorsPerLog = 32;  // few enough not to underflow
    Rest rest{batch.summed, batch.summed_stride, lane, splat(1)};
    for (int first = 0; first < batch.rows; first += kFactorsPerLog) {
      const int end = std::min(first + kFactorsPerLog, batch.rows);
      rest.product = splat(1);
      run_rows<Kernel>(batch, EachInput(), first, end, lane, rest);
      double* value = batch.output[first].lane + lane;
      hn::Store(hn::Load(Tag(), value) + Result::kLogWeight * log(rest.product), Tag(), value);
    }
  }

  template <class Kernel>
  static HWY_INLINE void run(const RowBatch& batch) {
    for (int lane = 0; lane < kLanes; lane += kWidth) {
      if constexpr (requires { Result::kLogWeight; }) {
        if (batch.summed != nullptr) {
          run_summed<Kernel>(batch, lane);
          continue;
        }
      }
      Value value;
      run_rows<Kernel>(batch, EachInput(), 0, batch.rows, lane, value);
    }
  }
};

template <class Kernel>
struct RowKernel {
  static void run(const RowBatch& batch) {
    Signature<decltype(Kernel::evaluate)>::template run<Kernel>(batch);
  }
  static constexpr RowFunction describe(void (*dispatch)(const RowBatch&)) {
    using Shape = Signature<decltype(Kernel::evaluate)>;
    return {Shape::kVariables, Shape::kInputs - Shape::kVariables, dispatch};
  }
};

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
