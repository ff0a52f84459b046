#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "compare/elsewhere/readers.hpp"
#include "compare/elsewhere/stan.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

using Column = NumberTable::Column;
using Columns = std::vector<const Column*>;

struct OutsideChain {
  size_t table;
  std::vector<int> rows;
};

const Column* chain_column(const NumberTable& table) {
  return table.find_numbers({"chain", ".chain", "chain__"});
}

const Column* draw_column(const NumberTable& table) {
  return table.find_numbers({"draw", ".draw", "iteration", ".iteration", "iter__"});
}

Columns parameter_columns(const NumberTable& table) {
  const Columns counters = {chain_column(table), draw_column(table), table.find({".iteration"}),
                            table.find({""})};
  Columns columns;
  for (const Column& column : table.columns) {
    if (is_sampler_column(column.name) || std::count(counters.begin(), counters.end(), &column)) {
      continue;
    }
    if (column.first_text) throw Error(*column.first_text);
    columns.push_back(&column);
  }
  if (columns.empty()) throw table.error("it has no column of a parameter's draws.");
  return columns;
}

// The table's columns in the order of the first table's.
Columns matching_columns(const NumberTable& table, const NumberTable& first,
                         const Columns& wanted) {
  const auto mismatch = [&](const std::string& name) {
    return table.error(
        fmt::format("only one of it and {} has the column {}. The files must hold "
                    "chains of one model.",
                    first.origin.table, in_quotes(name)));
  };
  std::unordered_map<std::string_view, const Column*> by_name;
  for (const Column* column : parameter_columns(table)) {
    if (!by_name.emplace(column->name, column).second) {
      throw table.error(fmt::format("two columns are headed {}.", in_quotes(column->name)));
    }
  }
  Columns columns;
  for (const Column* column : wanted) {
    const auto found = by_name.extract(column->name);
    if (found.empty()) throw mismatch(column->name);
    columns.push_back(found.mapped());
  }
  if (!by_name.empty()) throw mismatch(by_name.begin()->second->name);
  return columns;
}

double counter(const NumberTable& table, const Column& column, int row) {
  if (std::isfinite(column.values[row])) return column.values[row];
  throw table.origin.error(row, column.name, "the number is missing.");
}

void put_in_order(const NumberTable& table, const Column& draw, std::vector<int>& rows) {
  const auto number = [&](int row) { return counter(table, draw, row); };
  std::stable_sort(rows.begin(), rows.end(), [&](int a, int b) { return number(a) < number(b); });
  const auto repeat = std::adjacent_find(rows.begin(), rows.end(),
                                         [&](int a, int b) { return number(a) == number(b); });
  if (repeat == rows.end()) return;
  throw table.origin.error(repeat[1], draw.name,
                           fmt::format("draw {} comes twice in one chain. Tell chains apart with a "
                                       "column headed \"chain\".",
                                       number(*repeat)));
}

// Chains of different tables are different chains, whatever their numbers.
std::vector<OutsideChain> find_chains(std::span<const NumberTable> tables, Fit& fit) {
  std::vector<OutsideChain> chains;
  int64_t skipped = 0;
  for (size_t t = 0; t < tables.size(); ++t) {
    const NumberTable& table = tables[t];
    const Column* chain = chain_column(table);
    const int warmup = warmup_rows(table);
    if (warmup == table.rows()) throw table.error("it has no draws after its warm-up.");
    skipped += warmup;
    std::map<double, std::vector<int>> by_chain;
    for (int row = warmup; row < table.rows(); ++row) {
      by_chain[chain != nullptr ? counter(table, *chain, row) : 1].push_back(row);
    }
    const Column* draw = draw_column(table);
    for (auto& entry : by_chain) {
      if (draw != nullptr) put_in_order(table, *draw, entry.second);
      chains.push_back({t, std::move(entry.second)});
    }
  }
  if (skipped > 0) {
    fit.notes.push_back(fmt::format("Left out {} of warm-up.", count_of(skipped, "row")));
  }
  return chains;
}

void require_equal_lengths(std::span<const NumberTable> tables,
                           const std::vector<OutsideChain>& chains) {
  for (size_t k = 1; k < chains.size(); ++k) {
    if (chains[k].rows.size() == chains[0].rows.size()) continue;
    throw tables[chains[k].table].error(
        fmt::format("chain {} has {}, and chain 1 has {}. Chains must be equally long: cut the "
                    "longer ones, or leave out one that was interrupted.",
                    k + 1, count_of(std::ssize(chains[k].rows), "draw"), chains[0].rows.size()));
  }
}

void read_records(std::span<const NumberTable> tables, const std::vector<OutsideChain>& chains,
                  Fit& fit) {
  bool any = false;
  for (const OutsideChain& chain : chains) {
    const auto record = sampler_record(tables[chain.table], chain.rows);
    any = any || record;
    fit.chains.push_back(record.value_or(ChainRecord()));
  }
  if (!any) fit.chains.clear();
  std::vector<std::string> names;
  for (const Column& column : tables.front().columns) {
    if (is_sampler_column(column.name)) names.push_back(column.name);
  }
  if (names.empty()) return;
  fit.notes.push_back(
      fmt::format("These columns describe the sampler, not the posterior: {}.", list_of(names)));
}

// One value throughout is a fixed parameter, unless nothing at all moves.
void review_values(const Draws& draws, Fit& fit) {
  std::vector<std::string> constant;
  std::vector<std::string> not_finite;
  for (int v = 0; v < draws.variables(); ++v) {
    const std::span<const double> x = draws.of(v);
    if (!std::all_of(x.begin(), x.end(), [](double value) { return std::isfinite(value); })) {
      not_finite.push_back(fit.parameters[v].name);
    } else if (std::equal(x.begin() + 1, x.end(), x.begin())) {
      constant.push_back(fit.parameters[v].name);
      fit.parameters[v].fixed = true;
    }
  }
  if (!not_finite.empty()) {
    fit.warnings.push_back(fmt::format(
        "Some draws are missing or infinite, so nothing can be said of {}.", list_of(not_finite)));
  }
  if (constant.size() == fit.parameters.size()) {
    for (Parameter& parameter : fit.parameters) parameter.fixed = false;
  } else if (!constant.empty()) {
    fit.notes.push_back(fmt::format(
        "Taken to be fixed, as every draw is the same: {}. If not, the chains are stuck.",
        list_of(constant)));
  }
}

}  // namespace

void read_draws(std::span<const NumberTable> tables, Fit& fit) {
  const NumberTable& first = tables.front();
  const std::vector<OutsideChain> chains = find_chains(tables, fit);
  require_equal_lengths(tables, chains);
  const Columns wanted = parameter_columns(first);
  std::vector<Columns> columns;
  for (const NumberTable& table : tables) columns.push_back(matching_columns(table, first, wanted));

  fit.options.chains = static_cast<int>(chains.size());
  fit.options.draws = static_cast<int>(chains.front().rows.size());
  read_stan_settings(first, fit.options);
  const bool from_stan = first.find({"lp__"}) != nullptr;
  const auto joint = std::make_shared<JointDraws>();
  joint->values = Draws(static_cast<int>(wanted.size()), fit.options.chains, fit.options.draws);
  for (int v = 0; v < std::ssize(wanted); ++v) {
    fit.parameters.push_back({from_stan ? with_brackets(wanted[v]->name) : wanted[v]->name});
    double* out = joint->values.of(v).data();
    for (const OutsideChain& chain : chains) {
      for (const int row : chain.rows) *out++ = columns[chain.table][v]->values[row];
    }
  }
  read_records(tables, chains, fit);
  review_values(joint->values, fit);
  fit.draws = [joint]() -> const JointDraws& { return *joint; };
}

}  // namespace tenon
