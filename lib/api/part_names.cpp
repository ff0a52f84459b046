#include "api/part_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "api/guard.hpp"
#include "numeric/wording.hpp"

namespace tenon::api {
namespace {

// A test holds this list against the contents of every kind of report.
constexpr std::string_view kPartNames[] = {"alternatives",
                                           "autocorrelation_plot",
                                           "autocorrelations",
                                           "basket_plot",
                                           "calibration",
                                           "calibration_plot",
                                           "cdf_plot",
                                           "columns",
                                           "contents",
                                           "contrasts",
                                           "correlations",
                                           "counts",
                                           "criteria",
                                           "data",
                                           "decisions",
                                           "density_plot",
                                           "dependence",
                                           "diagnostics",
                                           "difference_plot",
                                           "differences",
                                           "differences_plot",
                                           "distribution_plot",
                                           "draws",
                                           "effects",
                                           "energy_plot",
                                           "estimates",
                                           "failures",
                                           "findings",
                                           "fitted",
                                           "groups",
                                           "hazard_plot",
                                           "judgement",
                                           "largest",
                                           "means",
                                           "measures",
                                           "measures_plot",
                                           "notes",
                                           "outcomes",
                                           "overall",
                                           "pair_plot",
                                           "parameters",
                                           "pareto_plot",
                                           "pointwise",
                                           "power_plot",
                                           "predictions",
                                           "predictions_plot",
                                           "priors",
                                           "rank_plot",
                                           "ranks",
                                           "risks",
                                           "rules",
                                           "run",
                                           "running_mean_plot",
                                           "running_means",
                                           "sampler",
                                           "scores",
                                           "stability",
                                           "statistics",
                                           "subject_plot",
                                           "survival_plot",
                                           "tables",
                                           "tails",
                                           "thresholds",
                                           "trace_plot",
                                           "trajectory_plot",
                                           "transitions",
                                           "trend_plot",
                                           "trials",
                                           "truth",
                                           "variances",
                                           "warnings"};

}  // namespace

void require_part_name(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('['));
  if (std::count(std::begin(kPartNames), std::end(kPartNames), stem) > 0) return;
  const std::vector<std::string> names(std::begin(kPartNames), std::end(kPartNames));
  refuse(fmt::format("no report has a part {}; the part \"contents\" lists those of each.{}",
                     in_quotes(name), did_you_mean(stem, names)));
}

}  // namespace tenon::api
