#include "model/weak_effects.hpp"

#include <fmt/core.h>

#include <cmath>

#include "family/family.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

constexpr double kDistant = 10;  // standard deviations of the column

}  // namespace

std::optional<std::string> distant_slope_warning(const Grouping& grouping, int effect, double mean,
                                                 double sd) {
  if (sd == 0 || std::abs(mean) < kDistant * sd) return std::nullopt;
  const Grouping::Effect& slope = grouping.effects[effect];
  return fmt::format(
      "In {0}, the random intercept of {1} is at {2} = 0, far from its values (mean {3:.4g}, sd "
      "{4:.2g}), so the priors can overrule the data on the slopes' spread. Centre the column, as "
      "in I({2} {5} {6:.4g}).",
      in_quotes(slope.predictor), grouping.name, slope.column, mean, sd, mean > 0 ? '-' : '+',
      std::abs(mean));
}

std::optional<std::string> single_rows_warning(const Structure& structure, int outcome,
                                               const Grouping& grouping) {
  const OutcomeSpec& spec = structure.spec.outcomes[outcome];
  if (spec.is_event() || structure.subjects == Subjects::baskets) return std::nullopt;
  const Family& family = *find_family(spec.family);
  const bool counts =
      family.domain == Domain::count || spec.response.kind == Response::Kind::trials;
  if (counts || spec.find(PredictorSpec::Role::sigma)) return std::nullopt;
  return fmt::format(
      "In {0}, no level of {1} has more than one row, so only the priors can tell the spread of "
      "its effects from the response's own noise. Remove the terms on {1}, or check the column.",
      in_quotes(spec.name), grouping.name);
}

}  // namespace tenon
