#include "report/figures/figure_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/model.hpp"
#include "report/figures/curve_figures.hpp"
#include "report/figures/panel_limit.hpp"
#include "report/figures/population.hpp"
#include "report/outcomes_table.hpp"

namespace tenon {
namespace {

constexpr size_t kTroubling = 8;  // rows that the first page takes from anywhere in the table

using Pages = std::vector<std::vector<int>>;
using SharedFits = std::shared_ptr<const std::vector<ShownFit>>;

// Larger for a row that has fewer effective draws or whose fits differ more; a 0.1 sd difference
// counts as much as an effective sample of 100, whose Monte Carlo error that is.
double trouble(ShownFits fits, int row) {
  const Summary& first = fits.front().summaries[row];
  const Summary& last = fits.back().summaries[row];
  if (first.stuck || last.stuck) return HUGE_VAL;
  const double noise = 1 / std::sqrt(std::fmin(first.ess_bulk, last.ess_bulk));
  return std::fmax(std::fmax(noise, std::abs(first.mean - last.mean) / last.sd), 0);
}

// The rows that vary. Where they need several pages, the first has the most troubling of them, and
// then the quantities that the user defined, before the parameters.
Pages pages_of(ShownFits fits) {
  const ShownFit& shown = fits.front();
  std::vector<int> rows;
  for (int row = 0; row < static_cast<int>(shown.quantities.size()); ++row) {
    const auto is_fixed = [row](const ShownFit& one) {
      return one.quantities[row].is_fixed(*one.fit);
    };
    if (std::none_of(fits.begin(), fits.end(), is_fixed)) rows.push_back(row);
  }
  std::stable_partition(rows.begin(), rows.end(),
                        [&](int row) { return !shown.quantities[row].is_plain(); });
  if (rows.size() > kMostPanels) {
    const auto rest = rows.begin() + (kMostPanels - kTroubling);
    std::stable_sort(rest, rows.end(),
                     [&](int a, int b) { return trouble(fits, a) > trouble(fits, b); });
    std::sort(rest + kTroubling, rows.end());
  }
  Pages pages;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i % kMostPanels == 0) pages.emplace_back();
    pages.back().push_back(rows[i]);
  }
  for (std::vector<int>& page : pages) std::sort(page.begin(), page.end());
  return pages;
}

// Pages after the first are NAME[2], NAME[3], ..., and are shown on request.
void add_pages(const std::string& name, const std::string& title, const Pages& pages,
               const std::function<Figure(RowList)>& draw, std::vector<Part>& parts) {
  for (size_t page = 0; page < pages.size(); ++page) {
    const auto figure = [draw, name, page, count = pages.size(), rows = pages[page]] {
      Figure drawn = draw(rows);
      if (page == 0 && count > 1) {
        drawn.caption += fmt::format(
            " These are the table's first rows and its most troubling ones; the others are in "
            "{}[2]{}.",
            name, count > 2 ? fmt::format(" to {}[{}]", name, count) : "");
      }
      return drawn;
    };
    parts.push_back(page == 0 ? figure_part(name, title, figure)
                              : figure_part(fmt::format("{}[{}]", name, page + 1),
                                            fmt::format("{}, page {}", title, page + 1), figure,
                                            Part::Shown::on_request));
  }
}

SharedFits fits_that(ShownFits fits, bool (*suits)(const Fit&)) {
  std::vector<ShownFit> chosen;
  std::copy_if(fits.begin(), fits.end(), std::back_inserter(chosen),
               [&](const ShownFit& shown) { return suits(*shown.fit); });
  return std::make_shared<const std::vector<ShownFit>>(std::move(chosen));
}

bool has_outcome(const Spec& spec, bool of_events) {
  return std::any_of(spec.outcomes.begin(), spec.outcomes.end(),
                     [&](const OutcomeSpec& outcome) { return outcome.is_event() == of_events; });
}

// One fit is enough here: the curves of two would differ by little more than their few draws'
// noise.
void add_data_figures(const ShownFit& shown, std::vector<Part>& parts) {
  const std::shared_ptr<const Fit> fit = shown.fit;
  const Series series = shown.series;
  const Spec& spec = fit->structure->spec;
  const auto population = std::make_shared<ShownPopulation>(fit);
  parts.push_back({"outcomes", "Outcomes", [fit] { return outcomes_table(*fit->model); },
                   Part::Shape::table, Part::Shown::in_html});
  if (has_outcome(spec, false)) {
    parts.push_back(figure_part("trajectory_plot", "Fitted means over the data", [=] {
      return trajectory_figure(*fit, series, population->trajectories());
    }));
  }
  if (has_outcome(spec, false) && !spec.subject.empty() && !spec.time.empty()) {
    parts.push_back(figure_part(
        "subject_plot", "Trajectories of some subjects",
        [=] { return subject_figure(*fit, series); }, Part::Shown::on_request));
  }
  if (has_outcome(spec, true)) {
    parts.push_back(figure_part("survival_plot", "Survival beside Kaplan-Meier", [=] {
      return survival_figure(*fit, series, population->predictions());
    }));
  }
}

void add_model_figures(const SharedFits& fits, std::vector<Part>& parts) {
  if (fits->empty()) return;
  const Structure& structure = *fits->back().fit->structure;
  if (structure.layout.baskets) {
    parts.push_back(figure_part("basket_plot", "Shrinkage of baskets",
                                [fits] { return basket_figure(*fits); }));
  }
  const auto with_data = std::find_if(fits->rbegin(), fits->rend(),
                                      [](const ShownFit& shown) { return shown.fit->model; });
  if (with_data != fits->rend()) add_data_figures(*with_data, parts);
  if (has_outcome(structure.spec, true)) {
    parts.push_back(
        figure_part("hazard_plot", "Baseline hazard", [fits] { return hazard_figure(*fits); }));
  }
}

// Those of the reference, if it has chains, have the plain names.
void add_chain_figures(const SharedFits& fits, const Pages& pages, std::vector<Part>& parts) {
  for (size_t side = fits->size(); side-- > 0;) {
    const std::string suffix = side + 1 < fits->size() ? "[fit]" : "";
    const std::string whose = fits->size() > 1 ? " of " + (*fits)[side].series.label : "";
    const auto add = [&](const char* name, const char* title, auto* draw) {
      add_pages(
          name + suffix, title + whose, pages,
          [fits, side, draw](RowList rows) { return draw((*fits)[side], rows); }, parts);
    };
    add("trace_plot", "Traces", trace_figure);
    add("running_mean_plot", "Running means", running_mean_figure);
    add("rank_plot", "Ranks", rank_figure);
    add("autocorrelation_plot", "Autocorrelations", autocorrelation_figure);
    parts.push_back(figure_part("energy_plot" + suffix, "Energy" + whose,
                                [fit = (*fits)[side].fit] { return energy_figure(*fit); }));
  }
}

}  // namespace

void add_figures(const std::vector<ShownFit>& fits, std::vector<Part>& parts) {
  const Pages pages = pages_of(fits);
  const auto add = [&](const char* name, const char* title, const SharedFits& from, auto* draw) {
    add_pages(
        name, title, pages, [from, draw](RowList rows) { return draw(*from, rows); }, parts);
  };
  if (fits.size() == 2) {
    add("difference_plot", "Differences", fits_that(fits, [](const Fit&) { return true; }),
        difference_figure);
  }
  const SharedFits drawn = fits_that(fits, [](const Fit& fit) { return fit.has_draws(); });
  if (drawn->empty()) return;
  add("density_plot", "Densities", drawn, density_figure);
  add("cdf_plot", "Distribution functions", drawn, cdf_figure);
  add("pair_plot", "Pairs", drawn, pair_figure);
  add_model_figures(fits_that(*drawn, [](const Fit& fit) { return bool(fit.structure); }), parts);
  add_chain_figures(fits_that(*drawn, is_sampled), pages, parts);
}

}  // namespace tenon
