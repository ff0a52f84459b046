// One model fitted under several seeds: do its means scatter as their MCSEs say that they should?
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "compare/refit.hpp"
#include "model/model.hpp"
#include "numeric/stopwatch.hpp"
#include "numeric/wording.hpp"
#include "posterior/catalogue.hpp"
#include "report/common_parts.hpp"
#include "report/reports.hpp"

namespace tenon {
namespace {

constexpr size_t kMaxSeeds = 1000;

// One quantity over the seeds.
struct Scatter {
  std::string name;
  std::vector<double> means{}, sds{}, mcses{};

  double mean() const { return mean_of(means); }
  double sd() const { return mean_of(sds); }
  double least() const { return *std::min_element(means.begin(), means.end()); }
  double most() const { return *std::max_element(means.begin(), means.end()); }
  double spread() const { return least() < most() ? sd_of(means) : 0; }
  double mcse() const {
    return std::sqrt(mean_of(mcses, [](double x) { return x * x; }));
  }
  double in_mcse() const { return spread() / mcse(); }
  double in_sd() const { return spread() / sd(); }
};

void check_seeds(std::span<const uint64_t> seeds) {
  const std::set<uint64_t> distinct(seeds.begin(), seeds.end());
  if (seeds.size() >= 2 && seeds.size() <= kMaxSeeds && distinct.size() == seeds.size()) return;
  throw Error(seeds.size() > kMaxSeeds ? Status::limit : Status::invalid_argument,
              fmt::format("repeating a fit takes from 2 to {} seeds, all different", kMaxSeeds));
}

ResultTable scatter_table(const std::vector<Scatter>& rows) {
  ResultTable table;
  table.add_text("name", cells<std::string>(rows, &Scatter::name));
  table.scale = cells<double>(rows, &Scatter::sd);
  const auto add = [&](const char* name, Style style, double (Scatter::*field)() const) {
    table.add_numbers(name, style, cells<double>(rows, field));
  };
  add("mean", Style::estimate, &Scatter::mean);
  add("sd", Style::estimate, &Scatter::sd);
  add("least_mean", Style::estimate, &Scatter::least);
  add("most_mean", Style::estimate, &Scatter::most);
  add("spread", Style::estimate, &Scatter::spread);
  add("mcse_mean", Style::estimate, &Scatter::mcse);
  add("spread_in_mcse", Style::hundredths, &Scatter::in_mcse);
  add("spread_in_sd", Style::thousandths, &Scatter::in_sd);
  return table;
}

ResultTable mean_table(const std::vector<Scatter>& rows, std::span<const uint64_t> seeds) {
  ResultTable table;
  table.add_text("name", cells<std::string>(rows, &Scatter::name));
  table.scale = cells<double>(rows, &Scatter::sd);
  for (size_t k = 0; k < seeds.size(); ++k) {
    table.add_numbers(fmt::format("seed{}", seeds[k]), Style::estimate,
                      cells<double>(rows, [k](const Scatter& row) { return row.means[k]; }));
  }
  return table;
}

std::vector<std::string> scatter_findings(std::vector<Scatter> rows) {
  std::erase_if(rows, [](const Scatter& row) { return !std::isfinite(row.in_mcse()); });
  if (rows.empty()) return {};
  const Scatter& widest = std::ranges::max(rows, {}, &Scatter::in_sd);
  const Scatter& worst = std::ranges::max(rows, {}, &Scatter::in_mcse);
  const std::vector<double> ratios = cells<double>(rows, &Scatter::in_mcse);
  const auto seeds = static_cast<double>(widest.means.size());
  return {
      fmt::format("The spread (sd) of the means over seeds is at most {:.3f} posterior sd, for {}.",
                  widest.in_sd(), widest.name),
      fmt::format("Where MCSEs are right, a spread is about one MCSE, give or take {:.2f} with {} "
                  "seeds. Here it is {:.2f} over all rows, and at most {:.2f}, for {}.",
                  1 / std::sqrt(2 * (seeds - 1)), seeds,
                  std::sqrt(mean_of(ratios, [](double x) { return x * x; })), worst.in_mcse(),
                  worst.name)};
}

}  // namespace

Report seeds_report(const std::shared_ptr<const Model>& model, const FitOptions& fitting,
                    std::span<const uint64_t> seeds, const ReportOptions& options,
                    const Progress& progress) {
  check_seeds(seeds);
  const Stopwatch stopwatch;
  const std::vector<Quantity> quantities = Catalogue(*model).reported(options.quantities);
  auto rows = cells<Scatter>(quantities, [](const Quantity& q) { return Scatter{q.name()}; });
  std::vector<std::string> warnings = model->warnings();
  FitOptions each = fitting;
  each.method = Method::mcmc;
  each.keep_effects = needs_effects(*model, options);
  for (const uint64_t seed : seeds) {
    each.seed = seed;
    const std::shared_ptr<const Fit> fit = run_fit(model, each, progress);
    const std::vector<Summary> summaries = summarise(*fit, quantities, {});
    for (size_t k = 0; k < rows.size(); ++k) {
      rows[k].means.push_back(summaries[k].mean);
      rows[k].sds.push_back(summaries[k].sd);
      rows[k].mcses.push_back(summaries[k].mcse_mean);
    }
    add_new_warnings(fmt::format("seed {}", seed), all_warnings(*fit, summaries), warnings);
  }

  Fit settings = start_fit(model, each);
  settings.options.seed = seeds.front();
  settings.seconds = stopwatch.seconds();
  ResultTable fields;
  add_settings(fields, settings);
  fields.add_numbers("seeds", Style::count, {static_cast<double>(seeds.size())});
  add_fingerprint(fields, *model->structure());
  return {
      fmt::format("MCMC under {} seeds (each {} of {}; {:.3f} s in all)", seeds.size(),
                  count_of(each.chains, "chain"), count_of(each.draws, "draw"), settings.seconds),
      {run_part(std::move(fields)),
       list_part("findings", "Findings", "finding", scatter_findings(rows)),
       ready_part("parameters", "Means over seeds", scatter_table(rows)),
       ready_part("means", "Each seed's means", mean_table(rows, seeds), Part::Shown::in_json),
       priors_part(*model->structure()), notes_part(model->notes()),
       warnings_part(std::move(warnings))},
      options};
}

}  // namespace tenon
