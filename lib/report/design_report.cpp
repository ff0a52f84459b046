#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "numeric/wording.hpp"
#include "report/common_parts.hpp"
#include "report/design_figures.hpp"
#include "report/simulation_reports.hpp"

namespace tenon {
namespace {

// Fills a table row by row; the first row makes the columns.
class RowWriter {
 public:
  void start() { next_ = 0; }
  void start(const TrialDesign& design, int scenario, int analysis) {
    start();
    text("scenario", design.scenarios[scenario].name);
    text("analysis", design.analyses[analysis].name);
  }

  void text(const std::string& name, std::string cell) {
    column(name, Style::text).text.push_back(std::move(cell));
  }
  ResultTable::Column& number(const std::string& name, Style style, double cell) {
    ResultTable::Column& written = column(name, style);
    written.numbers.push_back(cell);
    return written;
  }
  // With its Monte Carlo error. Text leaves out those that are not `shown`.
  void estimate(const std::string& name, Style style, double value, double mcse,
                bool shown = true) {
    number(name, style, value).detail = !shown;
    ResultTable::Column& error = number(name + "_mcse", style, mcse);
    error.heading = "mcse";
    error.detail = !shown;
  }
  void mean(const std::string& name, Style style, const TrialMean& mean, bool shown = true) {
    estimate(name, style, mean.value(), mean.mcse(), shown);
  }
  void rate(const std::string& name, const TrialMean& share, bool shown = true) {
    mean(name, Style::thousandths, share, shown);
  }

  ResultTable table;

 private:
  ResultTable::Column& column(const std::string& name, Style style) {
    if (next_ == table.columns.size()) table.columns.push_back({name, style});
    return table.columns[next_++];
  }

  size_t next_ = 0;
};

std::string basket_of(const TrialDesign& design, int decision) {
  return design.per_basket ? design.study.baskets.levels[decision] : "all";
}

ResultTable overall_table(const TrialDesign& design, const DesignResults& results) {
  RowWriter out;
  for (const Characteristics& all : results.characteristics) {
    out.start(design, all.scenario, all.analysis);
    out.rate("family_wise_error", all.family_wise_error, design.per_basket);
    out.rate("power_any", all.power_any, design.per_basket);
    out.rate("power_all", all.power_all, design.per_basket);
    out.mean("subjects", Style::hundredths, all.subjects);
    out.mean("duration", Style::hundredths, all.duration, !design.study.accrual.is_instant());
    out.number("failed", Style::count, all.failed);
    out.number("warned", Style::count, all.warned);
  }
  return std::move(out.table);
}

ResultTable decisions_table(const TrialDesign& design, const DesignResults& results) {
  bool futility = false, success = false;
  for (const InterimLook& look : design.looks) {
    futility = futility || look.futility;
    success = success || look.success;
  }
  bool truth_varies = false;
  for (const Characteristics& all : results.characteristics) {
    for (const DecisionRates& rates : all.decisions) {
      truth_varies = truth_varies || (rates.power.count() > 0 && rates.type_one_error.count() > 0);
    }
  }
  RowWriter out;
  for (const Characteristics& all : results.characteristics) {
    for (int d = 0; d < design.decisions(); ++d) {
      const DecisionRates& rates = all.decisions[d];
      out.start(design, all.scenario, all.analysis);
      out.text("basket", basket_of(design, d));
      out.rate("type_one_error", rates.type_one_error);
      out.rate("power", rates.power);
      out.rate("success", rates.success, truth_varies);
      out.rate("early_futility", rates.early_futility, futility);
      out.rate("early_success", rates.early_success, success);
      out.mean("subjects", Style::hundredths, rates.subjects,
               design.per_basket && !design.looks.empty());
    }
  }
  return std::move(out.table);
}

ResultTable estimates_table(const TrialPlan& plan, const DesignResults& results) {
  RowWriter out;
  for (const Characteristics& all : results.characteristics) {
    for (size_t e = 0; e < all.estimates.size(); ++e) {
      const EstimateErrors& errors = all.estimates[e];
      const double rmse = std::sqrt(errors.squared_error.value());
      out.start(plan.design(), all.scenario, all.analysis);
      out.text("quantity", plan.estimates()[e].name);
      out.number("truth", Style::estimate, errors.truth.value());
      out.mean("bias", Style::estimate, errors.bias);
      out.estimate("rmse", Style::estimate, rmse, errors.squared_error.mcse() / (2 * rmse));
      out.rate("coverage", errors.coverage);
      out.mean("width", Style::estimate, errors.width, false);
      out.number("trials", Style::count, errors.bias.count()).detail = true;
      out.table.scale.push_back(rmse / 10);
    }
  }
  return std::move(out.table);
}

ResultTable thresholds_table(const TrialDesign& design, const DesignResults& results) {
  const bool each = design.calibration && design.calibration->per_basket;
  RowWriter out;
  for (size_t a = 0; a < design.analyses.size(); ++a) {
    for (int d = 0; d < (each ? design.decisions() : 1); ++d) {
      const FinalThreshold threshold = results.thresholds[a][d];
      out.start();
      out.text("analysis", design.analyses[a].name);
      out.text("basket", each ? basket_of(design, d) : "all");
      out.number("threshold", Style::estimate, threshold.value);
      out.number("threshold_mcse", Style::estimate, threshold.mcse).detail = !design.calibration;
      out.table.scale.push_back(design.calibration ? 1e-4 : kUndefined);
    }
  }
  return std::move(out.table);
}

ResultTable failures_table(const TrialDesign& design, const DesignResults& results) {
  RowWriter out;
  for (const char* name : {"scenario", "analysis", "kind"}) out.table.add_text(name, {});
  for (const char* name : {"trials", "first_trial"}) out.table.add_numbers(name, Style::count, {});
  out.table.add_text("message", {});
  for (const Characteristics& all : results.characteristics) {
    for (const TrialTrouble& trouble : all.troubles) {
      out.start(design, all.scenario, all.analysis);
      out.text("kind", trouble.failed ? "failed" : "warned");
      out.number("trials", Style::count, trouble.count);
      out.number("first_trial", Style::count, trouble.first_trial);
      out.text("message", trouble.message);
    }
  }
  return std::move(out.table);
}

ResultTable trials_table(const TrialDesign& design, const DesignResults& results,
                         const TrialRecords& records) {
  using At = RecordLayout;
  const RecordLayout& layout = records.layout;
  RowWriter out;
  for (const Characteristics& all : results.characteristics) {
    for (int k = 0; k < records.trials * layout.decisions; ++k) {
      const int trial = k / layout.decisions;
      const int d = k % layout.decisions;
      const auto cells =
          records.row(records.index(trial, all.scenario, all.analysis)).subspan(layout.decision(d));
      out.start(design, all.scenario, all.analysis);
      out.number("trial", Style::count, trial + 1);
      out.text("basket", basket_of(design, d));
      out.text("ending", has_ending(cells, Ending::final_look)       ? "final look"
                         : has_ending(cells, Ending::early_futility) ? "early futility"
                         : has_ending(cells, Ending::early_success)  ? "early success"
                                                                     : "failed fit");
      out.number("subjects", Style::count, cells[At::kSubjects]);
      out.number("statistic", Style::estimate, cells[At::kStatistic]);
      out.number("null", Style::count, cells[At::kNull]);
      out.number("success", Style::count,
                 is_success(cells, design.success, results.thresholds[all.analysis][d]));
    }
  }
  return std::move(out.table);
}

std::string rule_in_words(std::string_view verdict, const DecisionRule& rule,
                          const std::string& threshold) {
  return fmt::format("{} if the posterior mean of {} is {} {}", verdict, rule.quantity.text,
                     rule.above ? "above" : "below", threshold);
}

std::vector<std::string> rules_in_words(const TrialDesign& design) {
  constexpr const char* kWhen[] = {"{} subjects", "{} subjects per basket", "{} events", "time {}"};
  std::vector<std::string> sentences;
  for (const InterimLook& look : design.looks) {
    std::string when = fmt::format(fmt::runtime(kWhen[static_cast<int>(look.trigger)]), look.at);
    if (look.wait) when += fmt::format(", after waiting {}", *look.wait);
    const auto add = [&](std::string_view verdict, const std::optional<DecisionRule>& rule) {
      if (!rule) return;
      sentences.push_back(fmt::format(
          "At {}: {}.", when, rule_in_words(verdict, *rule, fmt::format("{}", rule->threshold))));
    };
    add("stop for futility", look.futility);
    add("stop for success", look.success);
  }
  sentences.push_back(fmt::format(
      "At the end: {}.", rule_in_words("success", design.success, "the analysis's threshold")));
  if (const auto& goal = design.calibration) {
    const auto names =
        cells<std::string>(goal->scenarios, [&](int s) { return design.scenarios[s].name; });
    sentences.push_back(fmt::format(
        "Thresholds are calibrated on these trials to a {}type I error of at most {} in {}.",
        !design.per_basket ? ""
        : goal->per_basket ? "per-basket "
                           : "family-wise ",
        goal->type_one_error, quoted_list(names)));
  }
  return sentences;
}

Part settings_part(const TrialPlan& plan) {
  ResultTable fields;
  fields.add_numbers("trials_per_scenario", Style::count, {1.0 * plan.design().trials});
  fields.add_numbers("seed", Style::count, {static_cast<double>(plan.design().seed)});
  fields.add_numbers("level", Style::thousandths, {plan.design().level});
  fields.add_text("fingerprint", {fmt::format("{:016x}", plan.fingerprint())});
  return run_part(std::move(fields));
}

}  // namespace

Report design_report(const std::shared_ptr<const TrialPlan>& plan, TrialRecords records,
                     const ReportOptions& options) {
  const TrialDesign& design = plan->design();
  if (records.trials != design.trials) {
    throw Error(Status::invalid_argument,
                "These are the trials of one shard. Merge all the shards for a report.");
  }
  const auto results = std::make_shared<const DesignResults>(summarise_trials(*plan, records));
  const auto kept = std::make_shared<const TrialRecords>(std::move(records));
  ResultTable failures = failures_table(design, *results);
  const Part::Shown failures_shown =
      failures.rows() > 0 ? Part::Shown::always : Part::Shown::in_json;
  std::vector<Part> parts = {
      settings_part(*plan),
      list_part("rules", "Decision rules", "rule", rules_in_words(design)),
      ready_part("thresholds", "Thresholds of final success", thresholds_table(design, *results)),
      ready_part("overall", "Whole trials", overall_table(design, *results)),
      figure_part("power_plot", "Power curves", [=] { return power_figure(*plan, *results); }),
      figure_part("basket_plot", "Success by basket",
                  [=] { return basket_figure(*plan, *results); }),
      ready_part("decisions", "Type I error and power", decisions_table(design, *results)),
      ready_part("estimates",
                 fmt::format("Posterior means and {:g}% intervals", 100 * design.level),
                 estimates_table(*plan, *results)),
      ready_part("failures", "Fits that failed or warned", std::move(failures), failures_shown),
      optional_part("trials", "Every trial's decisions",
                    [=] { return trials_table(plan->design(), *results, *kept); }),
      warnings_part(results->warnings),
  };
  return {fmt::format("{} in {}{}, seed {}", count_of(design.trials, "simulated trial"),
                      design.scenarios.size() > 1 ? "each of " : "",
                      count_of(std::ssize(design.scenarios), "scenario"), design.seed),
          std::move(parts), options};
}

}  // namespace tenon
