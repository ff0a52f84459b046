#include "simulate/cohort.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "model/data/needs.hpp"
#include "numeric/random.hpp"
#include "numeric/shuffle.hpp"
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "simulate/data_table.hpp"
#include "table/cell_text.hpp"
#include "table/interpret.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

// Each level as many times as its weight holds `unit`.
std::vector<int32_t> repeated_levels(const WeightedLevels& factor, int unit) {
  std::vector<int32_t> codes;
  for (int32_t level = 0; level < std::ssize(factor.levels); ++level) {
    codes.insert(codes.end(), static_cast<size_t>(factor.weights[level] / unit), level);
  }
  return codes;
}

// Levels that are all numbers, as doses are, may be used in arithmetic too.
Column factor_column(const WeightedLevels& factor, std::vector<int32_t> codes) {
  Column column{factor.column, true, {}, std::move(codes), factor.levels};
  std::vector<double> numbers;
  for (const std::string& level : factor.levels) {
    const std::optional<double> number = parse_number(level);
    if (!number) return column;
    numbers.push_back(*number);
  }
  column.numbers = gather(numbers, column.codes);
  return column;
}

void arrive_by_basket(const Study& study, Random& random, Cohort& cohort) {
  std::vector<double> clock(study.accrual.rates.size());
  std::vector<std::pair<double, int32_t>> arrivals;
  for (const int32_t basket : cohort.basket) {
    clock[basket] += random.exponential() / study.accrual.rates[basket];
    arrivals.emplace_back(clock[basket], basket);
  }
  std::ranges::sort(arrivals);
  for (size_t s = 0; s < arrivals.size(); ++s) {
    std::tie(cohort.entry[s], cohort.basket[s]) = arrivals[s];
  }
}

void arrive(const Study& study, int subjects, Random& random, Cohort& cohort) {
  cohort.basket = repeated_levels(study.baskets, 1);
  shuffle(cohort.basket, random);
  cohort.basket.resize(subjects);
  cohort.entry.resize(subjects);
  const Accrual& accrual = study.accrual;
  if (accrual.is_instant()) return;
  if (accrual.rates.size() > 1) return arrive_by_basket(study, random, cohort);
  double clock = 0;
  for (double& entry : cohort.entry) {
    entry = accrual.rates.empty() ? accrual.duration * random.uniform()
                                  : clock += random.exponential() / accrual.rates.front();
  }
  std::ranges::sort(cohort.entry);
}

// In permuted blocks of the smallest size that has the ratios, within each basket.
std::vector<int32_t> randomise(const Study& study, const Cohort& cohort, Random& random) {
  int unit = 0;
  for (const double weight : study.arms.weights) unit = std::gcd(unit, static_cast<int>(weight));
  const std::vector<int32_t> block = repeated_levels(study.arms, unit);
  std::vector<std::vector<int32_t>> waiting(std::max<size_t>(study.baskets.levels.size(), 1));
  std::vector<int32_t> arms;
  for (const int32_t basket : cohort.basket) {
    std::vector<int32_t>& rest = waiting[basket];
    if (rest.empty()) shuffle(rest = block, random);
    arms.push_back(rest.back());
    rest.pop_back();
  }
  return arms;
}

// With replacement, and from the subject's own basket if the table has that column.
std::vector<int32_t> sample_rows(const Study& study, const Frame& table, const Cohort& cohort,
                                 Random& random) {
  std::vector<int32_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  if (study.subjects == 0) return rows;
  std::vector<std::vector<int32_t>> pools{std::move(rows)};
  const Column* baskets = study.baskets.empty() ? nullptr : table.find(study.baskets.column);
  if (baskets) {
    const std::vector<int32_t> places = places_among(baskets->labels, study.baskets.levels);
    pools.assign(study.baskets.levels.size(), {});
    for (int32_t row = 0; row < table.rows(); ++row) {
      if (const int32_t place = places[baskets->codes[row]]; place >= 0)
        pools[place].push_back(row);
    }
  }
  std::vector<int32_t> picked;
  for (const int32_t basket : cohort.basket) {
    const std::vector<int32_t>& pool = pools[baskets ? basket : 0];
    if (pool.empty()) {
      throw key_error("covariate_table",
                      fmt::format("{} has no row of the basket {}.", table.origin.table,
                                  in_quotes(study.baskets.levels[basket])));
    }
    picked.push_back(pool[random.below(pool.size())]);
  }
  return picked;
}

Column draw_covariate(const StudyCovariate& covariate, const Frame& earlier, Random& random) {
  if (covariate.formula) {
    Column column{covariate.factor.column, false, covariate.formula->draw(earlier, random)};
    if (std::ranges::any_of(column.numbers, [](double x) { return std::isinf(x); })) {
      throw covariate.formula->error("this is infinite for some subject.");
    }
    return column;
  }
  std::vector<double> cumulative = covariate.factor.weights;
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
  std::vector<int32_t> codes(earlier.rows());
  for (int32_t& code : codes) {
    const double at = random.uniform() * cumulative.back();
    code = static_cast<int32_t>(std::ranges::lower_bound(cumulative, at) - cumulative.begin());
  }
  return factor_column(covariate.factor, std::move(codes));
}

void follow(const Study& study, Random& random, Cohort& cohort) {
  cohort.exit = study.dropout ? study.dropout->draw(cohort.covariates, random)
                              : std::vector<double>(cohort.size(), HUGE_VAL);
  const VisitSchedule& visits = study.visits;
  for (int s = 0; s < cohort.size(); ++s) {
    if (cohort.exit[s] < 0) throw study.dropout->error("a time of dropout cannot be negative.");
    cohort.exit[s] = std::min({cohort.exit[s], study.follow_up.value_or(HUGE_VAL),
                               study.end.value_or(HUGE_VAL) - cohort.entry[s]});
    for (double time : visits.times) {
      if (time != 0 && visits.jitter > 0) time += visits.jitter * (2 * random.uniform() - 1);
      if (time != 0 && visits.missed > 0 && random.uniform() < visits.missed) time = HUGE_VAL;
      cohort.visits.push_back(time);
    }
  }
}

// A column's uses in all the models. Subjects, visit times and responses are not taken.
std::map<std::string, ColumnUse> wanted_columns(const Study& study, std::span<const Spec> models) {
  std::map<std::string, ColumnUse> wanted;
  for (const Spec& spec : models) {
    for (const OutcomeNeeds& needs : find_needs(spec)) {
      for (const ColumnNeed& need : needs.columns) {
        const bool is_subject = need.name == spec.subject || need.name == study.subject_column;
        if (is_subject || need.name == spec.time || (need.response && need.own)) continue;
        ColumnUse& use = wanted[need.name];
        use.labels |= need.use.labels || need.use.levels || need.use.declared;
        use.alone = !use.labels;
      }
    }
  }
  const auto want_inputs = [&](const std::optional<RandomFormula>& formula) {
    if (!formula) return;
    for (const std::string& name : formula->inputs())
      wanted.emplace(name, ColumnUse{.alone = true});
  };
  for (const StudyCovariate& covariate : study.covariates) want_inputs(covariate.formula);
  want_inputs(study.dropout);
  if (!study.baskets.empty()) wanted[study.baskets.column] = {.labels = true};
  wanted.erase(study.arms.column);
  return wanted;
}

Table find_covariate_table(const Study& study, std::span<const Table> tables) {
  const std::string& name = study.covariate_table;
  if (tables.empty()) return Table::from_file(name, std::filesystem::path(study.directory) / name);
  for (const Table& table : tables) {
    if (same_text(table.name(), name)) return table;
  }
  throw key_error("covariate_table", fmt::format("no table is named {}.", in_quotes(name)));
}

}  // namespace

Frame read_covariate_table(const Study& study, std::span<const Spec> models,
                           std::span<const Table> tables) {
  if (study.covariate_table.empty()) return {};
  const std::map<std::string, ColumnUse> wanted = wanted_columns(study, models);
  ReadRequest request{.encoding = models.front().encoding, .na = models.front().na};
  for (const auto& entry : wanted) request.optional.push_back(entry.first);
  const Cells cells = find_covariate_table(study, tables).read(request);
  if (cells.rows() == 0 || cells.columns.empty()) {
    throw key_error("covariate_table",
                    fmt::format("{} has no rows, or none of the columns {}.", study.covariate_table,
                                quoted_list(request.optional)));
  }
  Frame frame{*cells.origin};
  std::vector<Cell> column_cells(cells.rows());
  for (const CellColumn& column : cells.columns) {
    for (int32_t row = 0; row < cells.rows(); ++row) {
      column_cells[row] = {&column, row};
      if (!column_cells[row].missing()) continue;
      throw column_cells[row].error("a covariate is missing. Fill it in, or remove the row.");
    }
    frame.columns.push_back(interpret(column.name, column_cells, wanted.at(column.name)));
  }
  return frame;
}

Cohort enrol(const Study& study, const Frame& covariate_table, Random& random) {
  const int subjects = study.subjects > 0 ? study.subjects : covariate_table.rows();
  const int64_t rows =
      int64_t{subjects} * std::max<int64_t>(std::ssize(study.visits.times), study.spells);
  if (rows > kMaxSimulatedRows) {
    throw Error(Status::limit, fmt::format("The study has {} rows, and the limit is {}.", rows,
                                           kMaxSimulatedRows));
  }
  Cohort cohort;
  arrive(study, subjects, random, cohort);
  Frame& frame = cohort.covariates = numbered_frame("the study", subjects);
  if (!covariate_table.columns.empty()) {
    frame.columns =
        covariate_table.gather(sample_rows(study, covariate_table, cohort, random)).columns;
  }
  if (!study.baskets.empty()) set_column(frame, factor_column(study.baskets, cohort.basket));
  if (!study.arms.empty()) {
    set_column(frame, factor_column(study.arms, randomise(study, cohort, random)));
  }
  for (const StudyCovariate& covariate : study.covariates) {
    set_column(frame, draw_covariate(covariate, frame, random));
  }
  follow(study, random, cohort);
  return cohort;
}

}  // namespace tenon
