// One model under other priors. Each is another posterior, so a shift is never an error.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/difference.hpp"
#include "compare/findings.hpp"
#include "compare/refit.hpp"
#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "posterior/catalogue.hpp"
#include "report/common_parts.hpp"
#include "report/reports.hpp"

namespace tenon {
namespace {

constexpr size_t kMaxAlternatives = 100;

// One set of priors, and the posterior under it. The first is the model's own.
struct Variant {
  std::string label;
  std::string priors;  // as the user wrote them
  std::shared_ptr<const Structure> structure;
  std::vector<Summary> rows;
};

struct Shift {
  double value, in_sd, mcse, sd_ratio;
};

// In the sds of the model's own posterior.
Shift shift_of(const Summary& row, const Summary& own) {
  const Difference moved = difference(row, own);
  const double sd = own.sd > 0 ? own.sd : kUndefined;
  return {moved.value, moved.value / sd, moved.mcse, row.sd / sd};
}

std::vector<Shift> shifts_of(const Variant& variant, const Variant& own) {
  std::vector<Shift> shifts(own.rows.size());
  std::transform(variant.rows.begin(), variant.rows.end(), own.rows.begin(), shifts.begin(),
                 shift_of);
  return shifts;
}

ResultTable shift_table(const Fit& fit, std::span<const Variant> variants,
                        std::span<const double> probabilities) {
  const Variant& own = variants.front();
  ResultTable table = named_rows(own.rows);
  add_statistics(table, own.rows, probabilities, own.label);
  for (const Variant& variant : variants.subspan(1)) {
    add_statistics(table, variant.rows, probabilities, variant.label);
    const std::vector<Shift> shifts = shifts_of(variant, own);
    const auto add = [&](const char* name, Style style, double Shift::*field) {
      table.add_numbers(name, style, cells<double>(shifts, field)).group = variant.label;
    };
    add("shift", Style::estimate, &Shift::value);
    if (is_sampled(fit)) add("mcse", Style::estimate, &Shift::mcse);
    add("shift_in_sd", Style::hundredths, &Shift::in_sd);
    add("sd_ratio", Style::hundredths, &Shift::sd_ratio);
  }
  return table;
}

// The priors of each alternative that the model's own list does not hold.
Part changes_part(std::span<const Variant> variants) {
  const std::vector<PriorUsed>& own = variants.front().structure->priors;
  std::vector<std::string> labels, parameters, priors;
  for (const Variant& variant : variants.subspan(1)) {
    for (const PriorUsed& used : variant.structure->priors) {
      const auto same = [&](const PriorUsed& ours) {
        return ours.parameter == used.parameter && ours.prior == used.prior;
      };
      if (std::any_of(own.begin(), own.end(), same)) continue;
      labels.push_back(variant.label);
      parameters.push_back(used.parameter);
      priors.push_back(used.prior);
    }
  }
  ResultTable table;
  table.add_text("alternative", std::move(labels));
  table.add_text("parameter", std::move(parameters));
  table.add_text("prior", std::move(priors));
  return ready_part("alternatives", "The priors that change", std::move(table));
}

std::string largest_shifts(const Variant& variant, const Variant& own) {
  const std::vector<Shift> shifts = shifts_of(variant, own);
  const auto largest = [&](auto measure) {
    const auto defined = [&](const Shift& s) {
      return std::isfinite(measure(s)) ? measure(s) : -1;
    };
    return std::ranges::max_element(shifts, {}, defined) - shifts.begin();
  };
  const auto k = largest([](const Shift& s) { return std::abs(s.in_sd); });
  const auto j = largest([](const Shift& s) { return std::abs(std::log(s.sd_ratio)); });
  const std::string opening = fmt::format("Under {} ({})", variant.label, variant.priors);
  if (std::isnan(shifts[k].in_sd))
    return opening + ", no shift has a posterior sd to measure it by.";
  const double sd = own.rows[k].sd;
  const std::string noise =
      shifts[k].mcse > 0 ? fmt::format(" (MCSE {:.2f})", shifts[k].mcse / sd) : "";
  return fmt::format(
      "{}, the mean that moves most is that of {}: from {} to {}, or {:.2f} posterior sd{}. The sd "
      "that changes most is that of {}, by a factor of {:.2f}.",
      opening, own.rows[k].name, to_scale(own.rows[k].mean, sd), to_scale(variant.rows[k].mean, sd),
      std::abs(shifts[k].in_sd), noise, own.rows[j].name, shifts[j].sd_ratio);
}

std::vector<std::string> shift_findings(std::span<const Variant> variants) {
  std::vector<std::string> sentences = {
      "Other priors give a different target. These shifts show what the priors do to the "
      "posterior; they are not errors of approximation."};
  for (const Variant& variant : variants.subspan(1)) {
    sentences.push_back(largest_shifts(variant, variants.front()));
  }
  return sentences;
}

Part settings_part(const Fit& fit, std::span<const Variant> variants) {
  ResultTable fields;
  add_settings(fields, fit);
  fields.add_text("target", {"different"});
  for (const Variant& variant : variants) {
    add_fingerprint(fields, *variant.structure);
    fields.columns.back().group = variant.label;
  }
  return run_part(std::move(fields));
}

}  // namespace

Report sensitivity_report(const std::shared_ptr<const Fit>& fit,
                          std::span<const std::string> alternatives, const ReportOptions& options,
                          const Progress& progress) {
  if (alternatives.empty() || alternatives.size() > kMaxAlternatives) {
    throw Error(alternatives.empty() ? Status::invalid_argument : Status::limit,
                fmt::format("prior sensitivity takes from 1 to {} alternatives, such as \"beta = "
                            "normal(0, 1)\"",
                            kMaxAlternatives));
  }
  // All are checked before any is fitted.
  const auto models = cells<std::shared_ptr<const Model>>(
      alternatives, [&](const std::string& priors) { return with_priors(*fit, priors); });
  const auto summaries = [&](const Fit& of) {
    return summarise(of, Catalogue(of).reported(options.quantities), options.probabilities);
  };
  std::vector<Variant> variants = {{"base", "", fit->structure, summaries(*fit)}};
  std::vector<std::string> warnings = all_warnings(*fit, variants.front().rows);
  for (size_t k = 0; k < models.size(); ++k) {
    FitOptions fitting = fit->options;
    fitting.seed += k + 1;  // the MCSE of a shift is that of independent chains
    const std::shared_ptr<const Fit> other = run_fit(models[k], fitting, progress);
    variants.push_back(
        {fmt::format("prior{}", k + 1), alternatives[k], other->structure, summaries(*other)});
    add_new_warnings(variants.back().label, all_warnings(*other, variants.back().rows), warnings);
  }
  return {fmt::format("Prior sensitivity of {}, under {}", describe(*fit),
                      count_of(std::ssize(alternatives), "alternative")),
          {settings_part(*fit, variants),
           list_part("findings", "Findings", "finding", shift_findings(variants)),
           ready_part("parameters", "Posteriors under different priors",
                      shift_table(*fit, variants, options.probabilities)),
           changes_part(variants), priors_part(*fit->structure), notes_part(fit->notes),
           warnings_part(std::move(warnings))},
          options};
}

}  // namespace tenon
