#include "report/common_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "model/model.hpp"
#include "numeric/lists.hpp"
#include "numeric/wording.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/chain_warnings.hpp"

namespace tenon {
namespace {

constexpr size_t kFilesShown = 4;

ResultTable draws_table(const Fit& fit, std::span<const Quantity> quantities) {
  const Draws& draws = fit.draws().values;
  ResultTable table = numbered_draws(draws);
  std::unordered_set<std::string> names;  // a quantity may be asked for twice
  for (const Quantity& quantity : quantities) {
    if (!names.insert(quantity.name()).second) continue;
    table.add_numbers(quantity.name(), Style::estimate, quantity.draws(fit));
  }
  return table;
}

void add_distinct(const std::vector<std::string>& more, std::vector<std::string>& warnings) {
  for (const std::string& text : more) {
    if (!contains(warnings, text)) warnings.push_back(text);
  }
}

}  // namespace

ResultTable numbered_draws(const Draws& draws) {
  std::vector<double> chain_numbers;
  std::vector<double> draw_numbers;
  for (int chain = 1; chain <= draws.chains(); ++chain) {
    chain_numbers.insert(chain_numbers.end(), draws.length(), chain);
    for (int draw = 1; draw <= draws.length(); ++draw) draw_numbers.push_back(draw);
  }
  ResultTable table;
  table.add_numbers("chain", Style::count, std::move(chain_numbers));
  table.add_numbers("draw", Style::count, std::move(draw_numbers));
  return table;
}

ResultTable named_rows(std::span<const Summary> rows) {
  ResultTable table;
  table.add_text("name", cells<std::string>(rows, &Summary::name));
  table.scale = cells<double>(rows, &Summary::sd);
  return table;
}

void add_statistics(ResultTable& table, std::span<const Summary> rows,
                    std::span<const double> probabilities, const std::string& group) {
  const auto add = [&](const std::string& name, auto field) {
    table.add_numbers(name, Style::estimate, cells<double>(rows, field)).group = group;
  };
  add("mean", &Summary::mean);
  add("sd", &Summary::sd);
  for (size_t k = 0; k < probabilities.size(); ++k) {
    add(quantile_name(probabilities[k]), [k](const Summary& row) { return row.quantiles[k]; });
  }
}

void add_summaries(ResultTable& table, const Fit& fit, std::span<const Summary> rows,
                   std::span<const double> probabilities, const std::string& group) {
  add_statistics(table, rows, probabilities, group);
  const auto add = [&](const char* name, Style style, double Summary::*field) {
    ResultTable::Column& column = table.add_numbers(name, style, cells<double>(rows, field));
    column.group = group;
    column.detail = !group.empty();  // side by side, text shows only what both engines have
  };
  if (!is_sampled(fit)) {
    add("mode", Style::estimate, &Summary::mode);
    add("inla_error", Style::thousandths, &Summary::inla_error);
    return;
  }
  add("mcse_mean", Style::estimate, &Summary::mcse_mean);
  add("ess_bulk", Style::count, &Summary::ess_bulk);
  add("ess_tail", Style::count, &Summary::ess_tail);
  add("rhat", Style::thousandths, &Summary::rhat);
}

void add_settings(ResultTable& table, const Fit& fit, const std::string& group) {
  const auto add = [&](std::string name, Style style, double value) {
    table.add_numbers(std::move(name), style, {value}).group = group;
  };
  const FitOptions& options = fit.options;
  table.add_text("method", {kind_of(fit)}).group = group;
  if (fit.is_from_elsewhere()) {
    const std::vector<std::string>& files = fit.elsewhere.files;
    table.add_text("source", {list_of(files, files.size())}).group = group;
    add("chains", Style::count, fit.has_draws() ? options.chains : 0);
    add("draws", Style::count, fit.has_draws() ? options.draws : 0);
    return;
  }
  add("seconds", Style::thousandths, fit.seconds);
  if (is_sampled(fit)) {
    add("chains", Style::count, options.chains);
    add("draws", Style::count, options.draws);
    add("warmup", Style::count, options.warmup);
    add("seed", Style::count, static_cast<double>(options.seed));
    add("target_accept", Style::estimate, options.target_accept);
    add("max_depth", Style::count, options.max_depth);
    if (options.until.ess > 0) add("until_ess", Style::estimate, options.until.ess);
    if (options.until.mcse > 0) add("until_mcse", Style::estimate, options.until.mcse);
    return;
  }
  add("inla_tolerance", Style::estimate, options.tolerance);
  add("optimiser_steps", Style::count, fit.integration.optimiser_steps);
  add("subject_nodes", Style::count, fit.integration.subject_nodes);
  add("points", Style::count, fit.integration.points);
  add("effective_points", Style::hundredths, fit.integration.effective_points);
  add("log_marginal_likelihood", Style::hundredths, fit.integration.log_marginal_likelihood);
}

void add_fingerprint(ResultTable& table, const Structure& structure) {
  const Fingerprints& of = structure.fingerprints;
  table.add_text("fingerprint",
                 {fmt::format("{:016x}-{:016x}-{:016x}", of.data, of.likelihood, of.priors)});
}

std::string describe(const Fit& fit) {
  const FitOptions& options = fit.options;
  if (fit.is_from_elsewhere()) {
    const std::string files = list_of(fit.elsewhere.files, kFilesShown);
    if (!fit.has_draws()) return fmt::format("another program (summaries in {})", files);
    return fmt::format("MCMC ({} of {} in {})", count_of(options.chains, "chain"),
                       count_of(options.draws, "draw"), files);
  }
  if (!is_sampled(fit)) return fmt::format("INLA ({:.3f} s)", fit.seconds);
  return fmt::format("MCMC ({} of {} after {} of warm-up, seed {}, {:.3f} s)",
                     count_of(options.chains, "chain"), count_of(options.draws, "draw"),
                     options.warmup, options.seed, fit.seconds);
}

std::vector<std::string> all_warnings(const Fit& fit, std::span<const Summary> rows) {
  std::vector<std::string> warnings;
  if (fit.model) add_distinct(fit.model->warnings(), warnings);
  add_distinct(fit.warnings, warnings);
  add_distinct(chain_warnings(fit, rows), warnings);
  return warnings;
}

std::vector<std::string> with_fit_warnings(std::vector<std::string> warnings, const Fit& fit) {
  std::vector<Summary> rows;
  if (is_sampled(fit)) {
    const std::vector<Quantity> reported = Catalogue(fit).reported({});
    rows = summarise(fit, std::span(reported).first(fit.parameters.size()), {});
  }
  add_distinct(all_warnings(fit, rows), warnings);
  return warnings;
}

void add_new_warnings(const std::string& label, const std::vector<std::string>& more,
                      std::vector<std::string>& warnings) {
  for (const std::string& text : more) {
    if (!contains(warnings, text)) warnings.push_back(label + ": " + text);
  }
}

Part priors_part(const Structure& structure) {
  ResultTable table;
  table.add_text("parameter", cells<std::string>(structure.priors, &PriorUsed::parameter));
  table.add_text("source", cells<std::string>(structure.priors, [](const PriorUsed& used) {
                   return used.is_default ? "default" : "model file";
                 }));
  table.add_text("prior", cells<std::string>(structure.priors, &PriorUsed::prior));
  return ready_part("priors", "Priors", std::move(table));
}

Part notes_part(std::vector<std::string> notes) {
  return list_part("notes", "Notes", "note", std::move(notes));
}

Part warnings_part(std::vector<std::string> warnings) {
  return list_part("warnings", "Warnings", "warning", std::move(warnings));
}

Part draws_part(std::shared_ptr<const Fit> fit, std::vector<Quantity> quantities) {
  return optional_part("draws", "Draws from the joint posterior",
                       [fit = std::move(fit), quantities = std::move(quantities)] {
                         return draws_table(*fit, quantities);
                       });
}

}  // namespace tenon
