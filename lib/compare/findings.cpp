#include "compare/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "numeric/normal.hpp"
#include "numeric/wording.hpp"
#include "posterior/chain_warnings.hpp"

namespace tenon {
namespace {

using Kind = Difference::Kind;
using Sentences = std::vector<std::string>;

constexpr size_t kNamesShown = 4;
constexpr double kSmallestProbability = 1e-4;  // that a sentence shows

// The chance of exceeding what the largest of so many independent errors exceeds half of the time.
double tail_of_largest(size_t count) { return 1 - std::pow(0.5, 1 / static_cast<double>(count)); }

// The median of the largest of so many standard normal sizes.
double typical_largest(size_t count) { return -normal_quantile(tail_of_largest(count) / 2); }

// The same for gaps times the root of their ESS, whose tail is Kolmogorov's, 2 exp(-2 x^2).
double typical_gap(size_t count) { return std::sqrt(-std::log(tail_of_largest(count) / 2) / 2); }

// ", or 2.1 MCSEs"
std::string or_in_mcse(double in_mcse) {
  return std::isfinite(in_mcse) ? fmt::format(", or {:.1f} MCSEs", std::abs(in_mcse)) : "";
}

int64_t count_with_mcse(std::span<const ComparedRow> rows) {
  int64_t count = 0;
  for (const ComparedRow& row : rows) {
    for (const Difference& it : row.differences) count += std::isfinite(it.in_mcse) ? 1 : 0;
  }
  return count;
}

class Finder {
 public:
  Finder(const Comparison& comparison, std::span<const ComparedRow> rows, Sentences& sentences)
      : labels_{comparison.label(0), comparison.label(1)}, rows_(rows), sentences_(sentences) {}

  void means() {
    const auto found = largest(Kind::mean, [](const Difference& d) { return d.scaled; });
    if (!found) return;
    say("Means differ most for {}: by {:.3f} of the combined posterior sd (the scaled "
        "difference){}.",
        both(*found), found->it.scaled, or_in_mcse(found->it.in_mcse));
  }

  void spreads() {
    const auto found = largest(
        Kind::sd, [](const Difference& d) { return std::abs(std::log(d.sides[0] / d.sides[1])); });
    if (!found) return;
    say("Standard deviations differ most for {}: by {:.1f}%{}.", both(*found),
        100 * std::abs(found->row.sd_ratio() - 1), or_in_mcse(found->it.in_mcse));
  }

  void quantiles() {
    const auto found = largest(Kind::quantile, [](const Difference& d) { return d.scaled; });
    if (!found) return;
    say("Quantiles differ most at the {} of {}: by {:.3f} of the combined sd{}.",
        found->it.statistic(), both(*found), found->it.scaled, or_in_mcse(found->it.in_mcse));
  }

  void tails() {
    const auto found =
        largest(Kind::probability, [](const Difference& d) { return std::abs(d.value); });
    if (!found || std::abs(found->it.value) < kSmallestProbability) return;
    const Difference& it = found->it;
    say("Tail probabilities differ most for {} above {} ({}): by {:.4f}{}.", marked(found->row),
        it.at, by_each(it.sides, 100 * kSmallestProbability), std::abs(it.value),
        or_in_mcse(it.in_mcse));
  }

  void noise() {
    const auto found = largest({}, [](const Difference& d) { return std::abs(d.in_mcse); });
    if (!found) return;
    const int64_t count = count_with_mcse(rows_);
    say("In Monte Carlo standard errors (MCSEs), the largest difference is {:.1f}, for the {} of "
        "{}. Among {}, noise alone would typically reach {:.1f}.",
        std::abs(found->it.in_mcse), found->it.statistic(), marked(found->row),
        count_of(count, "statistic"), typical_largest(count));
  }

  void gaps() {
    const ComparedRow* worst = nullptr;
    for (const ComparedRow& row : rows_) {
      if (row.gap.size > (worst != nullptr ? worst->gap.size : 0)) worst = &row;
    }
    if (worst == nullptr) return;
    say("The largest gap between the CDFs is {:.3f}, for {} at {}.", worst->gap.size,
        marked(*worst), to_scale(worst->gap.at, worst->sides[1].sd));
    const double noise = combined_mcse(1 / std::sqrt(worst->sides[0].least_ess()),
                                       1 / std::sqrt(worst->sides[1].least_ess()));
    if (std::isnan(noise) || std::isnan(worst->sd_ratio())) return;
    const auto count = std::count_if(rows_.begin(), rows_.end(),
                                     [](const ComparedRow& row) { return row.sd_ratio() > 0; });
    sentences_.back() += fmt::format(" Among {}, noise alone would typically reach {:.3f}.",
                                     count_of(count, "distribution"), typical_gap(count) * noise);
  }

  void correlations(const Dependence& dependence) {
    if (dependence.largest().empty()) return;
    const Dependence::Pair& pair = dependence.largest().front();
    const std::vector<std::string>& names = dependence.names();
    const auto pairs = static_cast<int64_t>(names.size() * (names.size() - 1) / 2);
    const Difference it = pair.as_difference();
    say("Posterior correlations differ most between {} and {} ({}): by {:.3f}{}.",
        marked(names[pair.row]), marked(names[pair.column]), by_each(it.sides, 0.1),
        std::abs(it.value), or_in_mcse(it.in_mcse));
    if (std::isfinite(it.in_mcse)) {
      sentences_.back() += fmt::format(" Among {}, noise alone would typically reach {:.1f} MCSEs.",
                                       count_of(pairs, "pair"), typical_largest(pairs));
    }
    if (dependence.left_out() == 0) return;
    sentences_.back() += fmt::format(" Only the first {} parameters are covered, of {}.",
                                     names.size(), names.size() + dependence.left_out());
  }

 private:
  struct Found {
    const ComparedRow& row;
    const Difference& it;
  };

  template <class Measure>
  std::optional<Found> largest(std::optional<Kind> kind, Measure measure) const {
    std::optional<Found> best;
    for (const ComparedRow& row : rows_) {
      for (const Difference& it : row.differences) {
        if ((kind && it.kind != *kind) || !std::isfinite(measure(it))) continue;
        if (!best || measure(it) > measure(best->it)) best.emplace(Found{row, it});
      }
    }
    return best;
  }

  static std::string marked(const ComparedRow& row) {
    return row.failure().empty() ? row.name() : row.name() + " [FAIL]";
  }

  std::string marked(const std::string& name) const {
    return marked(*std::ranges::find(rows_, name, &ComparedRow::name));
  }

  std::string by_each(std::array<double, 2> sides, double scale) const {
    return fmt::format("{} {}, {} {}", labels_[0], to_scale(sides[0], scale), labels_[1],
                       to_scale(sides[1], scale));
  }

  std::string both(const Found& found) const {
    const double scale = std::fmax(found.row.sides[0].sd, found.row.sides[1].sd);
    return fmt::format("{} ({})", marked(found.row), by_each(found.it.sides, scale));
  }

  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    sentences_.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  std::array<std::string, 2> labels_;
  std::span<const ComparedRow> rows_;
  Sentences& sentences_;
};

void say_what_is_unverified(const Fit& fit, Sentences& sentences) {
  if (!fit.is_from_elsewhere()) return;
  sentences.push_back(fmt::format(
      "tenon cannot verify that the {} in {} have the same target (data, likelihood and priors), "
      "so a difference may be one of models rather than of computation.",
      fit.has_draws() ? "draws" : "summaries", list_of(fit.elsewhere.files, kNamesShown)));
  if (fit.has_draws()) return;
  sentences.back() +=
      " Without draws, their chains cannot be checked, nor their tails, CDFs or correlations "
      "compared.";
}

std::string count_fates(std::span<const Persistence> fates) {
  using Fate = Persistence::Fate;
  if (fates.empty()) return "None is, in either run.";
  const auto count = [&](Fate fate) { return std::ranges::count(fates, fate, &Persistence::fate); };
  return fmt::format(
      "Found: {} persisting, {} shrinking, {} only at first, and {} only in the "
      "rerun.",
      count(Fate::persists), count(Fate::shrinks), count(Fate::fades), count(Fate::emerges));
}

std::string clearest_persisting(std::span<const Persistence> fates) {
  const Persistence* clearest = nullptr;
  for (const Persistence& each : fates) {
    if (each.fate != Persistence::Fate::persists) continue;
    if (!clearest || std::abs(each.again.in_mcse) > std::abs(clearest->again.in_mcse))
      clearest = &each;
  }
  if (clearest == nullptr) return "";
  return fmt::format(
      " The clearest that persists is in the {} of {}: {:.3g} at first, and {:.3g} in the rerun{}.",
      clearest->again.statistic(), clearest->name, clearest->first.value, clearest->again.value,
      or_in_mcse(clearest->again.in_mcse));
}

}  // namespace

std::string to_scale(double value, double scale) {
  constexpr int kMostDecimals = 8;
  const double decimals = 2 - std::floor(std::log10(scale));
  if (!(std::abs(decimals) <= kMostDecimals)) return fmt::format("{:.6g}", value);
  return fmt::format("{:.{}f}", value, std::max(static_cast<int>(decimals), 0));
}

Sentences failed_chains(const Comparison& comparison, std::span<const ComparedRow> rows) {
  Sentences sentences;
  for (const int side : {1, 0}) {
    const std::vector<Summary> summaries = side_of(rows, side);
    Sentences reasons = chain_failures(*comparison.fit(side), summaries);
    if (std::any_of(summaries.begin(), summaries.end(),
                    [](const Summary& row) { return !std::isfinite(row.mean); })) {
      reasons.emplace_back("Some draws are not finite.");
    }
    if (reasons.empty()) continue;
    std::string text = fmt::format(
        "The {} chains fail their diagnostics, so they are no reference, and any difference below "
        "may be their fault.",
        comparison.label(side));
    for (const std::string& reason : reasons) text += " " + reason;
    sentences.push_back(std::move(text));
  }
  return sentences;
}

Sentences findings(const Comparison& comparison, std::span<const ComparedRow> rows,
                   const Dependence& dependence) {
  Sentences sentences = failed_chains(comparison, rows);
  for (const int side : {0, 1}) say_what_is_unverified(*comparison.fit(side), sentences);
  Finder finder(comparison, rows, sentences);
  finder.means();
  finder.spreads();
  finder.quantiles();
  finder.tails();
  finder.noise();
  finder.gaps();
  finder.correlations(dependence);
  return sentences;
}

Sentences stability_findings(const Comparison& rerun, std::span<const ComparedRow> rerun_rows,
                             std::span<const Persistence> fates) {
  Sentences sentences;
  for (const std::string& failure : failed_chains(rerun, rerun_rows)) {
    sentences.push_back("In the rerun: " + failure);
  }
  const int64_t measured = count_with_mcse(rerun_rows);
  if (measured == 0) {
    sentences.emplace_back("Stability: no difference has an MCSE to be held against.");
    return sentences;
  }
  sentences.push_back(fmt::format(
      "Stability: tenon's fits were run again with more effort. By noise alone, about {:.1f} of {} "
      "would be over {} MCSEs apart in a run. {}{}",
      2 * normal_cdf(-kStandsOut) * static_cast<double>(measured), count_of(measured, "statistic"),
      kStandsOut, count_fates(fates), clearest_persisting(fates)));
  return sentences;
}

}  // namespace tenon
