// Short ways to simulate from a model and a study that are given as text.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "numeric/random.hpp"
#include "simulate/data_table.hpp"
#include "simulate/simulator.hpp"

namespace tenon::test {

inline std::string outcome(const std::string& name, const std::string& data,
                           const std::string& formula, const std::string& family,
                           const std::string& keys = "") {
  return "[[outcome]]\nname = '" + name + "'\ndata = '" + data + "'\nformula = \"" + formula +
         "\"\nfamily = '" + family + "'\n" + keys + "\n";
}

struct Simulated {
  Spec spec;
  Simulator simulator;
  Simulation simulation;
  Observed observed;

  Simulated(const std::string& model, const std::string& study, std::span<const Table> tables = {},
            std::shared_ptr<const Fit> fit = nullptr)
      : spec(Spec::from_text(model)),
        simulator(spec, Study::from_text(study), tables, std::move(fit)) {
    Random random(1, 0);
    simulation = simulator.simulate(random);
    observed = simulator.observe(simulation);
  }

  const std::vector<double>& numbers(const std::string& column, size_t table = 0) const {
    return observed.tables[table].column(column).numbers;
  }
  std::vector<std::string> labels(const std::string& name, size_t table = 0) const {
    const Column& column = observed.tables[table].column(name);
    return gather(column.labels, column.codes);
  }
  // As they would be read back from files.
  std::vector<Table> files() const {
    std::vector<Table> tables;
    for (const Frame& frame : observed.tables) {
      tables.push_back(Table::from_csv(frame.origin.table, to_csv(frame, !spec.encoding.empty())));
    }
    return tables;
  }
  std::shared_ptr<const Model> model() const { return std::make_shared<Model>(spec, files()); }
};

inline double average(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum / static_cast<double>(values.size());
}

}  // namespace tenon::test
