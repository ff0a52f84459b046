// What the figures of a report are drawn from.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posterior/summary.hpp"
#include "report/plot/figure.hpp"

namespace tenon {

// Drawn when a prior without a formula is first asked for.
struct PriorSample {
  std::mutex mutex;
  std::optional<Fit> fit;
};

struct ShownFit {
  std::shared_ptr<const Fit> fit;
  Series series;
  // Row by row of the report's table, and so alike for all the fits of one report.
  std::vector<Quantity> quantities;
  std::vector<Summary> summaries;
  std::shared_ptr<PriorSample> prior = std::make_shared<PriorSample>();
};

// One fit, or a fit and then its reference.
using ShownFits = std::span<const ShownFit>;
// Rows of the report's table.
using RowList = std::span<const int>;

// A panel for each row; the columns suit their number.
Figure density_figure(ShownFits fits, RowList rows);
Figure cdf_figure(ShownFits fits, RowList rows);
Figure trace_figure(const ShownFit& shown, RowList rows);
Figure running_mean_figure(const ShownFit& shown, RowList rows);
Figure rank_figure(const ShownFit& shown, RowList rows);
Figure autocorrelation_figure(const ShownFit& shown, RowList rows);

Figure difference_figure(ShownFits fits, RowList rows);  // of two fits
Figure pair_figure(ShownFits fits, RowList rows);        // of the few most correlated
Figure energy_figure(const Fit& fit);
// These take fits that have a structure.
Figure hazard_figure(ShownFits fits);
Figure basket_figure(ShownFits fits);

// Places among the joint draws, evenly thinned if there are more.
std::vector<size_t> divergent_draws(const Fit& fit, size_t at_most);

}  // namespace tenon
