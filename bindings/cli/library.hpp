// tenon.h with owning handles, and exceptions in place of statuses.
#pragma once

#include <tenon.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace cli {

struct Free {
  void operator()(tenon_error* handle) const { tenon_error_free(handle); }
  void operator()(tenon_options* handle) const { tenon_options_free(handle); }
  void operator()(tenon_table* handle) const { tenon_table_free(handle); }
  void operator()(tenon_model* handle) const { tenon_model_free(handle); }
  void operator()(tenon_fit* handle) const { tenon_fit_free(handle); }
  void operator()(tenon_comparison* handle) const { tenon_comparison_free(handle); }
  void operator()(tenon_simulator* handle) const { tenon_simulator_free(handle); }
  void operator()(tenon_design* handle) const { tenon_design_free(handle); }
  void operator()(tenon_report* handle) const { tenon_report_free(handle); }
};

template <typename Handle>
using Owned = std::unique_ptr<Handle, Free>;

// Throws the Failure that the error amounts to.
[[noreturn]] void fail(Owned<tenon_error> error);

// Calls a function of tenon.h, supplying its last argument.
template <typename Function, typename... Inputs>
void call(Function function, Inputs... inputs) {
  tenon_error* error = nullptr;
  if (function(inputs..., &error) != TENON_OK) fail(Owned<tenon_error>(error));
}

// Calls a function of tenon.h that returns a handle.
template <typename Handle, typename Function, typename... Inputs>
Owned<Handle> make(Function function, Inputs... inputs) {
  Handle* handle = nullptr;
  call(function, inputs..., &handle);
  return Owned<Handle>(handle);
}

// The arrays that tenon.h takes.
template <typename Handle>
std::vector<const Handle*> pointers(const std::vector<Owned<Handle>>& handles) {
  std::vector<const Handle*> plain;
  plain.reserve(handles.size());
  for (const Owned<Handle>& handle : handles) plain.push_back(handle.get());
  return plain;
}
std::vector<const char*> pointers(std::span<const std::string> texts);

std::vector<std::string> text_column(const tenon_report* report, const char* part,
                                     const char* column);

}  // namespace cli
