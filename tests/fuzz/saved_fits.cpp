// An input is a saved fit. Mutations are sealed again, so that they get past the checksum.
#include <algorithm>
#include <array>

#include "fuzz.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/saved/envelope.hpp"
#include "posterior/saved_fit.hpp"
#include "posterior/summary.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace {

// The document's maps and arrays count what they hold, so few edits of another length would parse.
void mutate(std::string& section, size_t place) {
  constexpr size_t kWindow = 8;
  if (section.size() <= kWindow) return;
  place %= section.size() - kWindow;
  LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(&section[place]), kWindow, kWindow);
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t, unsigned seed) try {
  const auto sections = tenon::saved::unseal({reinterpret_cast<char*>(data), size}, "input");
  std::string document(sections.document), numbers(sections.numbers);
  mutate(seed % 4 == 0 ? numbers : document, seed / 4);
  std::ranges::copy(tenon::saved::seal({document, numbers}), data);
  return size;
} catch (const tenon::Error&) {
  return size;
}

void tenon::fuzz::try_input(std::string_view input) {
  const Fit fit = load_fit(input, "input");
  const Catalogue catalogue(fit);
  summarise(fit, catalogue.reported({}), std::array{0.5});
  for (const Quantity& twin : catalogue.twins()) twin.draws(fit);
  for (const Quantity& effect : catalogue.effects()) effect.draws(fit);
}
