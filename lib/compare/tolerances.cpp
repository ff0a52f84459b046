#include "compare/tolerances.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/assignments.hpp"
#include "compare/difference.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

constexpr size_t kBreachesShown = 6;

struct Limit {
  const char* key;
  double Tolerances::*value;
  const char* subject;
  double (*measure)(const ComparedRow&);
};

using Row = const ComparedRow&;

constexpr Limit kLimits[] = {
    {"scaled", &Tolerances::scaled, "the scaled difference of means",
     [](Row row) {
       // Two different constants have no spread to be scaled by.
       const bool constant = row.sides[0].sd == 0 && row.sides[1].sd == 0;
       return constant && row.mean().value != 0 ? INFINITY : row.mean().scaled;
     }},
    {"mcse", &Tolerances::mcse, "the difference of means in MCSEs",
     [](Row row) { return std::abs(row.mean().in_mcse); }},
    {"sd", &Tolerances::sd, "the relative difference of sds",
     [](Row row) { return std::abs(row.sd_ratio() - 1); }},
    {"cdf", &Tolerances::cdf, "the gap between the CDFs", [](Row row) { return row.gap.size; }},
};

const Limit& find_limit(const std::string& key) {
  std::vector<std::string> keys;
  for (const Limit& limit : kLimits) {
    if (key == limit.key) return limit;
    keys.emplace_back(limit.key);
  }
  throw Error(Status::invalid_argument,
              fmt::format("a tolerance is on {}, not on {}.", list_of(keys), in_quotes(key)));
}

double positive_number(std::string_view text) {
  const double value = parse_number(trim(text)).value_or(0);
  if (value > 0 && std::isfinite(value)) return value;
  throw Error(Status::invalid_argument,
              fmt::format("a tolerance must be a number above 0, not {}.", in_quotes(text)));
}

// The largest first.
std::vector<std::pair<double, std::string>> measured(const Limit& limit,
                                                     std::span<const ComparedRow> rows) {
  std::vector<std::pair<double, std::string>> values;
  for (const ComparedRow& row : rows) {
    if (!std::isnan(limit.measure(row))) values.emplace_back(limit.measure(row), row.name());
  }
  std::sort(values.rbegin(), values.rend());
  return values;
}

}  // namespace

Tolerances Tolerances::parse(std::string_view text) {
  if (text.find('=') == std::string_view::npos) return {.scaled = positive_number(text)};
  Tolerances tolerances;
  for (const Assignment& pair : read_assignments(text, "scaled=0.1")) {
    tolerances.*find_limit(pair.left).value = positive_number(pair.right);
  }
  return tolerances;
}

Verdict judge(const Tolerances& tolerances, std::span<const ComparedRow> rows, bool chains_failed) {
  Verdict verdict;
  bool exceeded = false;
  bool unmeasured = false;
  for (const Limit& limit : kLimits) {
    const double most = tolerances.*limit.value;
    if (most == 0) continue;
    const auto values = measured(limit, rows);
    std::vector<std::string> beyond;
    for (const auto& [value, name] : values) {
      if (value > most) beyond.push_back(fmt::format("{} ({:.3f})", name, value));
    }
    exceeded = exceeded || !beyond.empty();
    unmeasured = unmeasured || values.empty();
    const std::string result =
        values.empty() ? "cannot be checked, as these fits do not give it"
        : beyond.empty()
            ? fmt::format("is met in {}; the largest is {:.3f}",
                          count_of(std::ssize(values), "row"), values.front().first)
            : fmt::format("is exceeded in {} of {}: {}", beyond.size(),
                          count_of(std::ssize(values), "row"), list_of(beyond, kBreachesShown));
    verdict.sentences.push_back(
        fmt::format("Your tolerance of {} on {} {}.", most, limit.subject, result));
  }
  if (verdict.sentences.empty()) return verdict;
  if (chains_failed) {
    verdict.sentences.insert(verdict.sentences.begin(),
                             "Inconclusive: chains that fail their diagnostics can neither confirm "
                             "nor refute agreement.");
  }
  verdict.outcome = chains_failed ? "inconclusive"
                    : exceeded    ? "exceeded"
                    : unmeasured  ? "inconclusive"
                                  : "within";
  return verdict;
}

}  // namespace tenon
