#include "family/family.hpp"

namespace tenon {

// Each is defined by its file in distribution/.
extern const Family kGaussian, kStudent, kLognormal, kPoisson, kNegativeBinomial, kBinomial,
    kBetaBinomial, kGamma, kBeta, kOrdinal;

std::span<const Family* const> all_families() {
  static constexpr const Family* kRegistry[] = {
      &kGaussian, &kStudent,      &kLognormal, &kPoisson, &kNegativeBinomial,
      &kBinomial, &kBetaBinomial, &kGamma,     &kBeta,    &kOrdinal};
  return kRegistry;
}

const Family* find_family(std::string_view name) {
  for (const Family* family : all_families()) {
    if (family->name == name) return family;
  }
  return nullptr;
}

}  // namespace tenon
