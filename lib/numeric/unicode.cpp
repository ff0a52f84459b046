#include "numeric/unicode.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace tenon {

// No character below U+0300 changes, or joins the one before it.
bool may_need_composing(std::string_view text) {
  constexpr unsigned char kLeadOfU0300 = 0xCC;
  unsigned char highest = 0;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  const size_t size = text.size();
#pragma omp simd reduction(max : highest)
  for (size_t i = 0; i < size; ++i) highest = bytes[i] > highest ? bytes[i] : highest;
  return highest >= kLeadOfU0300;
}

std::string composed(std::string_view text) {
  if (!may_need_composing(text)) return std::string(text);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

bool same_text(std::string_view a, std::string_view b) { return composed(a) == composed(b); }

}  // namespace tenon
