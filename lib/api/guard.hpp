// The boundary between C and C++: exceptions stop here, and arguments are checked here.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "numeric/standard_arithmetic.hpp"
#include "tenon.h"

namespace tenon::api {

// Turns the exception being handled into a status and, if `error` is not null, a handle.
tenon_status report_failure(tenon_error** error) noexcept;

template <typename Body>
tenon_status guard(tenon_error** error, Body body) noexcept {
  if (error != nullptr) *error = nullptr;
  const StandardArithmetic arithmetic;
  try {
    body();
    return TENON_OK;
  } catch (...) {
    return report_failure(error);
  }
}

[[noreturn]] void refuse(std::string_view message);
[[noreturn]] void refuse_null(const char* argument);
void require_count(int64_t count, const char* argument);

template <typename T>
T& required(T* pointer, const char* argument) {
  if (pointer == nullptr) refuse_null(argument);
  return *pointer;
}

inline const char* required_text(const char* text, const char* argument) {
  return &required(text, argument);
}

// An array of no elements may be NULL.
template <typename T>
std::span<T> required_array(T* values, int64_t count, const char* argument) {
  require_count(count, argument);
  if (count > 0) required(values, argument);
  return {values, static_cast<size_t>(count)};
}

// Guards a call that gives the caller a new handle, of which `make` returns the contents.
template <typename Handle, typename Make>
tenon_status create(Handle** handle, tenon_error** error, Make make) noexcept {
  return guard(error, [&] {
    required(handle, "the place for the new handle") = nullptr;
    *handle = new Handle(make());
  });
}

}  // namespace tenon::api
