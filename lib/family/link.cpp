#include "family/link.hpp"

#include <array>
#include <cmath>

#include "numeric/normal.hpp"

namespace tenon {
namespace {

constexpr std::array<std::string_view, 5> kNames = {"identity", "log", "logit", "probit",
                                                    "cloglog"};

}  // namespace

std::string_view link_name(Link link) { return kNames.at(static_cast<size_t>(link)); }

std::optional<Link> find_link(std::string_view name) {
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == name) return static_cast<Link>(i);
  }
  return std::nullopt;
}

double apply_link(Link link, double mean) {
  switch (link) {
    case Link::identity:
      break;
    case Link::log:
      return std::log(mean);
    case Link::logit:
      return std::log(mean) - std::log1p(-mean);
    case Link::probit:
      return normal_quantile(mean);
    case Link::cloglog:
      return std::log(-std::log1p(-mean));
  }
  return mean;
}

}  // namespace tenon
