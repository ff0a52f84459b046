// Fits from elsewhere, made from text or from columns of draws.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "compare/elsewhere.hpp"
#include "numeric/random.hpp"

namespace tenon::test {

inline std::shared_ptr<const Fit> outside(const std::vector<std::string>& texts,
                                          const std::vector<std::string>& renamings = {}) {
  std::vector<Table> tables;
  for (const std::string& text : texts) {
    tables.push_back(Table::from_csv("file" + std::to_string(tables.size() + 1), text));
  }
  return std::make_shared<const Fit>(read_elsewhere(tables, renamings));
}

using NamedDraws = std::vector<std::pair<std::string, std::vector<double>>>;

// In four chains.
inline std::shared_ptr<const Fit> outside_chains(const NamedDraws& columns) {
  const size_t count = columns.front().second.size();
  std::vector<double> chain;
  for (size_t k = 0; k < count; ++k) chain.push_back(static_cast<int>(4 * k / count));
  Table table("draws");
  table.add_numbers("chain", chain);
  for (const auto& column : columns) table.add_numbers(column.first, column.second);
  return std::make_shared<const Fit>(read_elsewhere(std::span(&table, 1), {}));
}

inline std::vector<double> normals(uint64_t seed, double mean = 0, double sd = 1) {
  Random random(seed, 0);
  std::vector<double> draws(4000);
  for (double& x : draws) x = mean + sd * random.normal();
  return draws;
}

inline bool says(const std::string& text, const std::string& fragment) {
  return text.find(fragment) != std::string::npos;
}

}  // namespace tenon::test
